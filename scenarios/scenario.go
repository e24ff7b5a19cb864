// Package scenarios reads scenario files and runs them. Data flows one way:
//
//	File -> Scenario -> Plan -> Environment -> record.Run -> verdict
//
// A Scenario is a File that was checked and resolved. A Plan adds what varies between its runs: the environment, the
// autoscaler and the seed. An Environment plays the plan into a recorder, and Run judges the record.
package scenarios

import (
	"math"
	"slices"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/reports/record"
)

// Scenario is a checked File with its defaults applied and the files that it names read. Treat it as read-only:
// one value then serves any number of runs at once.
type Scenario struct {
	Name        string
	Description string
	// Source is the bundled name or the path that the scenario was loaded by.
	Source string
	// Env is where the scenario runs unless the caller chooses otherwise.
	Env      string
	Duration time.Duration
	// StartTime is zero unless the scenario sets one.
	StartTime time.Time

	Topics []Topic
	// Queue is set if the load goes to a queue. Topics then holds that load alone, with no partitions.
	Queue *Queue
	// Consumer has no WorkTime if it is left to App to show.
	Consumer Consumer
	App      *App
	// InitialReplicas is nil for what the autoscaler keeps while idle.
	InitialReplicas *int
	// Committed says whether the group starts with a commit on every partition.
	Committed bool

	// Object is the ScaledObject, sealed: it holds no address and no credential. It is nil for a fixed count.
	Object *api.ScaledObject
	// Manifest is that object as the user wrote it.
	Manifest *manifest.Scaled
	// Manifests are all the objects that it came with.
	Manifests *manifest.Set
	// Supplied holds, by index, the triggers whose value the scenario gives.
	Supplied map[int]Supplied

	// Faults are in order of time. Each has its Topic and, if it lasts, its For.
	Faults []Fault
	Expect []record.Expectation
	// Tolerance holds what the scenario changes of a baseline's default tolerances.
	Tolerance map[string]record.Tolerance
	// Needed is the fewest replicas that keep up with the load, over time. It is nil without a WorkTime.
	Needed record.Steps
}

// Topic is one topic and the load on it.
type Topic struct {
	TopicSpec
	// Spec is the load as it was written, and Load is what it compiles to.
	Spec loadgen.Spec
	*loadgen.Load
	// Backlog is this topic's share of the records that wait at the start.
	Backlog int64
}

// Supplied is a trigger whose value comes from the scenario.
type Supplied struct {
	decide.Scalar
	// Value gives the figure at a time as its rate.
	Value profile.Profile
}

// Offered returns the rate of all topics together at t, in records a second.
func (s *Scenario) Offered(t time.Duration) float64 {
	var rate float64
	for i := range s.Topics {
		rate += s.Topics[i].Profile.Rate(t)
	}
	return rate
}

// Partitions lists the partitions that exist at the start, in the order that the record keeps them.
func (s *Scenario) Partitions() []record.Partition {
	var partitions []record.Partition
	for _, topic := range s.Topics {
		for id := range topic.Partitions {
			partitions = append(partitions, record.Partition{Topic: topic.Name, Partition: id})
		}
	}
	return partitions
}

// Slowdown returns the factor by which faults multiply the work time at t.
func (s *Scenario) Slowdown(t time.Duration) float64 {
	factor := 1.0
	for _, fault := range s.Faults {
		if fault.SlowConsumer != 0 && fault.HoldsAt(t) {
			factor *= fault.SlowConsumer
		}
	}
	return factor
}

// PartitionsAt returns how many partitions a topic has at t.
func (s *Scenario) PartitionsAt(topic *Topic, t time.Duration) int {
	count := topic.Partitions
	for _, fault := range s.Faults {
		if fault.Topic == topic.Name && fault.At <= t {
			count += fault.AddPartitions
		}
	}
	return count
}

// BrokerStoppedAt reports whether a fault has the broker stopped at t.
func (s *Scenario) BrokerStoppedAt(t time.Duration) bool {
	return slices.ContainsFunc(s.Faults, func(fault Fault) bool { return fault.StopBroker && fault.HoldsAt(t) })
}

// QuotaAt returns how many replicas there is room for at t, which is math.MaxInt outside a quota fault.
func (s *Scenario) QuotaAt(t time.Duration) int {
	room := math.MaxInt
	for _, fault := range s.Faults {
		if fault.Quota != nil && fault.HoldsAt(t) {
			room = min(room, *fault.Quota)
		}
	}
	return room
}

// Has reports whether the scenario holds a fault of that kind.
func (s *Scenario) Has(kind FaultKind) bool {
	return slices.ContainsFunc(s.Faults, func(fault Fault) bool { return fault.Kind() == kind })
}
