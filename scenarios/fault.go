package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// FaultKind is the key that names a fault in a scenario.
type FaultKind string

// The faults that a scenario can hold.
const (
	Kill              FaultKind = "kill"
	StopBroker        FaultKind = "stopBroker"
	RestartAutoscaler FaultKind = "restartAutoscaler"
	AddPartitions     FaultKind = "addPartitions"
	SlowConsumer      FaultKind = "slowConsumer"
	BlockPartition    FaultKind = "blockPartition"
	Quota             FaultKind = "quota"
)

// Fault is one thing that goes wrong on purpose. It has a time and exactly one of the keys after Topic.
type Fault struct {
	// At is when it happens, from the start of the profile.
	At time.Duration `yaml:"at"`
	// For is how long stopBroker, slowConsumer, blockPartition or quota lasts. The default is the rest of the run.
	For time.Duration `yaml:"for"`
	// Topic is the topic of addPartitions or blockPartition. It may be left out if there is only one.
	Topic string `yaml:"topic"`

	// Kill ends this many replicas, oldest first, with no chance to commit or to leave the group.
	Kill int `yaml:"kill"`
	// StopBroker makes the broker unreachable.
	StopBroker bool `yaml:"stopBroker"`
	// RestartAutoscaler kills the autoscaler, which then starts again.
	RestartAutoscaler bool `yaml:"restartAutoscaler"`
	// AddPartitions adds this many partitions to the topic.
	AddPartitions int `yaml:"addPartitions"`
	// SlowConsumer multiplies the time that each record takes.
	SlowConsumer float64 `yaml:"slowConsumer"`
	// BlockPartition stops all progress on this partition, as a record that always fails does.
	BlockPartition *int `yaml:"blockPartition"`
	// Quota is the most replicas that there is room for. Those that already run are left alone.
	Quota *int `yaml:"quota"`
}

// Kind says which fault it is.
func (f Fault) Kind() FaultKind {
	if kinds := f.kinds(); len(kinds) > 0 {
		return kinds[0]
	}
	return ""
}

// kinds lists the fault keys that are set.
func (f Fault) kinds() []FaultKind {
	var kinds []FaultKind
	note := func(kind FaultKind, set bool) {
		if set {
			kinds = append(kinds, kind)
		}
	}
	note(Kill, f.Kill != 0)
	note(StopBroker, f.StopBroker)
	note(RestartAutoscaler, f.RestartAutoscaler)
	note(AddPartitions, f.AddPartitions != 0)
	note(SlowConsumer, f.SlowConsumer != 0)
	note(BlockPartition, f.BlockPartition != nil)
	note(Quota, f.Quota != nil)
	return kinds
}

// Lasts reports whether the fault holds for a while, as opposed to happening once.
func (f Fault) Lasts() bool {
	kind := f.Kind()
	return kind == StopBroker || kind == SlowConsumer || kind == BlockPartition || kind == Quota
}

// HoldsAt reports whether a lasting fault is in force at t.
func (f Fault) HoldsAt(t time.Duration) bool { return f.At <= t && t < f.At+f.For }

func (f Fault) String() string {
	switch f.Kind() {
	case Kill:
		return fmt.Sprintf("%d of the replicas killed", f.Kill)
	case StopBroker:
		return "broker stopped"
	case RestartAutoscaler:
		return "autoscaler restarted"
	case AddPartitions:
		return fmt.Sprintf("partitions of %s raised by %d", f.Topic, f.AddPartitions)
	case SlowConsumer:
		return fmt.Sprintf("each record takes %g times as long", f.SlowConsumer)
	case BlockPartition:
		return fmt.Sprintf("partition %d of %s blocked", *f.BlockPartition, f.Topic)
	case Quota:
		return fmt.Sprintf("replicas limited to %d by a quota", *f.Quota)
	}
	return "no fault"
}

func (r *resolver) resolveFaults() {
	s := &r.scenario
	s.Faults = slices.Clone(r.file.Faults)
	for i := range s.Faults {
		r.resolveFault(fmt.Sprintf("faults[%d]", i), &s.Faults[i])
	}
	for i, fault := range s.Faults { // These limits depend on the partitions that other faults add.
		topic := s.topic(fault.Topic)
		if topic == nil {
			continue
		}
		switch key, partitions := fmt.Sprintf("faults[%d].%s", i, fault.Kind()), s.PartitionsAt(topic, fault.At); {
		case fault.Kind() == BlockPartition:
			within(r, key, *fault.BlockPartition, 0, partitions-1)
		case fault.Kind() == AddPartitions && partitions > MaxPartitions:
			r.problem(key, "gives the topic %d partitions, and the limit is %d", partitions, MaxPartitions)
		}
	}
	slices.SortStableFunc(s.Faults, func(a, b Fault) int { return cmp.Compare(a.At, b.At) })
}

func (r *resolver) resolveFault(path string, fault *Fault) {
	s := &r.scenario
	if len(fault.kinds()) != 1 {
		r.problem(path, "needs exactly one of %s, %s, %s, %s, %s, %s and %s",
			Kill, StopBroker, RestartAutoscaler, AddPartitions, SlowConsumer, BlockPartition, Quota)
		return
	}
	within(r, path+".at", fault.At, 0, s.Duration-time.Millisecond)
	switch rest := s.Duration - fault.At; {
	case fault.Lasts() && within(r, path+".for", fault.For, 0, MaxDuration):
		fault.For = min(cmp.Or(fault.For, rest), rest)
	case !fault.Lasts() && fault.For != 0:
		r.problem(path+".for", "has no meaning for %s, which happens at once", fault.Kind())
	}

	switch key := path + "." + string(fault.Kind()); fault.Kind() {
	case Kill:
		within(r, key, fault.Kill, 1, MaxReplicas)
	case SlowConsumer:
		within(r, key, fault.SlowConsumer, 0.001, 1000)
	case Quota:
		within(r, key, *fault.Quota, 0, MaxReplicas)
	case AddPartitions:
		within(r, key, fault.AddPartitions, 1, MaxPartitions)
		r.resolveFaultTopic(path, fault)
	case BlockPartition:
		r.resolveFaultTopic(path, fault)
	case StopBroker, RestartAutoscaler:
	}
}

func (r *resolver) resolveFaultTopic(path string, fault *Fault) {
	names := r.scenario.TopicNames()
	if fault.Topic == "" && len(names) == 1 {
		fault.Topic = names[0]
	}
	if !slices.Contains(names, fault.Topic) {
		r.problem(path+".topic", "%v", unknownName("topic", fault.Topic, names))
	}
}
