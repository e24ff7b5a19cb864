package scenarios

import (
	"cmp"
	"time"
)

// The ways in which a group hands partitions over.
const (
	// Cooperative members give up only the partitions that move.
	Cooperative = "cooperative"
	// Eager members give up all their partitions at every change.
	Eager = "eager"
)

// Consumer describes one replica of the consumer.
type Consumer struct {
	// WorkTime is how long one record takes.
	WorkTime time.Duration `yaml:"workTime"`
	// Threads is the number of group members in a replica, each working on one record at a time. The default is 1.
	Threads int `yaml:"threads"`
	// Startup is how long a replica takes to become ready once its process has started.
	Startup time.Duration `yaml:"startup"`
	// CommitInterval is the time between commits. The default is 5s, as in Kafka's clients.
	CommitInterval time.Duration `yaml:"commitInterval"`
	// CommitFirst commits records when they are fetched, before they are processed, so that a kill loses them.
	CommitFirst bool `yaml:"commitFirst"`
	// SharedLimit is the records per second that all replicas share, as behind one database. By default there is none.
	SharedLimit float64 `yaml:"sharedLimit"`
	// Group is the consumer's group. By default it is whichever the ScaledObject watches.
	Group string `yaml:"group"`
	// Rebalance is cooperative, the default, or eager.
	Rebalance string `yaml:"rebalance"`
	// RebalanceStall is how long a member does no work after it is given partitions, as when it loads their state.
	RebalanceStall time.Duration `yaml:"rebalanceStall"`
	// SessionTimeout is how long a dead member keeps its partitions. The default is 45s, as in Kafka's clients.
	SessionTimeout time.Duration `yaml:"sessionTimeout"`
	// TerminationGrace is how long a stopping replica may take before it is killed. The default is 30s.
	TerminationGrace time.Duration `yaml:"terminationGrace"`
}

func (c Consumer) withDefaults() Consumer {
	c.Threads = cmp.Or(c.Threads, 1)
	c.CommitInterval = cmp.Or(c.CommitInterval, 5*time.Second)
	c.Rebalance = cmp.Or(c.Rebalance, Cooperative)
	c.SessionTimeout = cmp.Or(c.SessionTimeout, 45*time.Second)
	c.TerminationGrace = cmp.Or(c.TerminationGrace, 30*time.Second)
	return c
}
