package decide

import (
	"errors"
	"time"
)

// Cause is why a decision is taken now.
type Cause string

const (
	// Poll is a tick of KEDA's operator, which moves the count between zero and one.
	Poll Cause = "poll"
	// Sync is a tick of the HPA, which moves it between one and the maximum.
	Sync Cause = "sync"
	// Look is a tick of a policy that has a single loop.
	Look Cause = "look"
)

// Tick says when to observe next, and with which cause.
type Tick struct {
	At    time.Time `json:"at"`
	Cause Cause     `json:"cause"`
}

// Observation is the world at one moment. Step neither changes nor keeps it, so its slices can be reused.
type Observation struct {
	// Time is when the last of the readings was in.
	Time     time.Time
	Cause    Cause
	Replicas Replicas
	// Triggers has a reading for each of the settings' triggers, in order. That of a cron trigger is empty.
	Triggers []Reading
}

// Replicas are the workload's counts.
type Replicas struct {
	Desired int `json:"desired"` // spec.replicas
	Current int `json:"current"` // status.replicas: pods that exist, ready or not
	Ready   int `json:"ready"`   // status.readyReplicas
}

// Steady returns the counts of a workload that has n replicas, all ready.
func Steady(n int) Replicas { return Replicas{n, n, n} }

// Reading is what one trigger's source showed: partitions, a scalar or an error.
type Reading struct {
	// Partitions are all those of the trigger's topics, in an order that is the same from one reading to the next.
	// The decision applies partitionLimitation itself.
	Partitions []Partition
	// Group is the consumer group's membership. It may be left out unless KafkaTrigger.NeedsMembers.
	Group Group
	// Value is a scalar trigger's figure. For cpu and memory it is the mean over the pods, in the target's unit.
	Value float64
	// Err is why the source could not be read. The other fields then mean nothing.
	Err error
}

// ErrUnreachable is wrapped in a Reading's error when no broker could be connected to. KEDA treats that
// differently from a request that fails: it cannot build the trigger, and its fallback does not engage.
var ErrUnreachable = errors.New("no broker can be reached")

// NoCommit is the committed offset of a partition on which the group has never committed.
const NoCommit = -1

// Partition holds one partition's offsets.
type Partition struct {
	Topic     string `json:"topic"`
	ID        int32  `json:"partition"`
	Start     int64  `json:"start"`     // The oldest record retained.
	End       int64  `json:"end"`       // The high watermark.
	Committed int64  `json:"committed"` // The group's position, or NoCommit.
}

// Group is a consumer group as its coordinator describes it.
type Group struct {
	// State is Kafka's name for it: Stable, Empty, PreparingRebalance and so on. It is "" if it was not read.
	State   string
	Members []Member
}

// GroupStable is the state of a group that has members and is not rebalancing.
const GroupStable = "Stable"

// Member is one consumer in a group. A replica may run several.
type Member struct {
	ID       string
	ClientID string
	Host     string
	// Partitions are those assigned to the member, as indexes into the Reading's.
	Partitions []int
}
