package record

import "slices"

// Summary holds the figures of a whole run. One that could not be measured is null, and meets no expectation.
type Summary struct {
	// TimeToFirstReplicaSeconds runs from the start of the load until a replica is ready.
	TimeToFirstReplicaSeconds *float64 `json:"timeToFirstReplicaSeconds"`
	// TimeToCapacitySeconds, the scale-up latency, is the longest stretch with fewer replicas ready than needed.
	// It is null if one ended only because the load fell or the run ended, or if no count keeps up.
	TimeToCapacitySeconds *float64 `json:"timeToCapacitySeconds"`
	// TimeToAssignedSeconds is the same for replicas that hold partitions.
	TimeToAssignedSeconds *float64 `json:"timeToAssignedSeconds"`
	// DrainSeconds is the longest that a backlog took to clear, from its peak. It is null if one was left at the end.
	DrainSeconds *float64 `json:"drainSeconds"`

	// PeakReplicas and FinalReplicas count ready replicas.
	PeakReplicas  int `json:"peakReplicas"`
	FinalReplicas int `json:"finalReplicas"`
	// ReplicaSeconds is the cost: the time that pods took room on a node, starting and stopping included.
	ReplicaSeconds float64 `json:"replicaSeconds"`
	// IdealReplicaSeconds is the cost of running exactly the replicas needed.
	IdealReplicaSeconds *float64 `json:"idealReplicaSeconds"`
	// Reversals counts the changes of direction of the desired count.
	Reversals int `json:"reversals"`
	// Rebalances counts the times that the group moved from one assignment to another.
	Rebalances int `json:"rebalances"`

	PeakLag  *int64 `json:"peakLag"`
	FinalLag *int64 `json:"finalLag"`
	// A wait runs from a record's scheduled send time to the end of its processing, or else to the end of the run.
	WaitP50Seconds *float64 `json:"waitP50Seconds"`
	WaitP99Seconds *float64 `json:"waitP99Seconds"`
	WaitMaxSeconds *float64 `json:"waitMaxSeconds"`

	Ledger
}

// Unit is what a figure counts.
type Unit int

// The units of figures.
const (
	Seconds Unit = iota
	ReplicaCount
	ReplicaSeconds
	Records
	Times
)

// Figure describes one field of Summary.
type Figure struct {
	// Name is its key in result.json and in a scenario's expect list.
	Name  string
	Label string
	Unit  Unit
	// Of reads it from a summary, and returns nil if it was not measured.
	Of func(*Summary) *float64
}

// Figures lists every field of Summary, in the order that reports show them.
var Figures = []Figure{
	{"timeToCapacitySeconds", "time to capacity", Seconds, func(s *Summary) *float64 { return s.TimeToCapacitySeconds }},
	{"timeToFirstReplicaSeconds", "time to first replica", Seconds,
		func(s *Summary) *float64 { return s.TimeToFirstReplicaSeconds }},
	{"timeToAssignedSeconds", "time to assigned", Seconds, func(s *Summary) *float64 { return s.TimeToAssignedSeconds }},
	{"drainSeconds", "drain time", Seconds, func(s *Summary) *float64 { return s.DrainSeconds }},
	{"waitP50Seconds", "p50 wait", Seconds, func(s *Summary) *float64 { return s.WaitP50Seconds }},
	{"waitP99Seconds", "p99 wait", Seconds, func(s *Summary) *float64 { return s.WaitP99Seconds }},
	{"waitMaxSeconds", "longest wait", Seconds, func(s *Summary) *float64 { return s.WaitMaxSeconds }},
	{"peakLag", "peak lag", Records, func(s *Summary) *float64 { return float(s.PeakLag) }},
	{"finalLag", "final lag", Records, func(s *Summary) *float64 { return float(s.FinalLag) }},
	{"peakReplicas", "peak replicas", ReplicaCount, func(s *Summary) *float64 { return float(&s.PeakReplicas) }},
	{"finalReplicas", "final replicas", ReplicaCount, func(s *Summary) *float64 { return float(&s.FinalReplicas) }},
	{"replicaSeconds", "replica-seconds", ReplicaSeconds, func(s *Summary) *float64 { return new(s.ReplicaSeconds) }},
	{"idealReplicaSeconds", "ideal replica-seconds", ReplicaSeconds,
		func(s *Summary) *float64 { return s.IdealReplicaSeconds }},
	{"reversals", "reversals", Times, func(s *Summary) *float64 { return float(&s.Reversals) }},
	{"rebalances", "rebalances", Times, func(s *Summary) *float64 { return float(&s.Rebalances) }},
	{"produced", "records produced", Records, func(s *Summary) *float64 { return float(&s.Produced) }},
	{"consumed", "records consumed", Records, func(s *Summary) *float64 { return float(&s.Consumed) }},
	{"waiting", "records waiting", Records, func(s *Summary) *float64 { return float(&s.Waiting) }},
	{"lost", "records lost", Records, func(s *Summary) *float64 { return float(s.Lost) }},
	{"expired", "records expired", Records, func(s *Summary) *float64 { return float(&s.Expired) }},
	{"duplicates", "duplicates", Records, func(s *Summary) *float64 { return float(s.Duplicates) }},
}

// FigureNamed returns the figure with that key.
func FigureNamed(name string) (Figure, bool) {
	if i := slices.IndexFunc(Figures, func(f Figure) bool { return f.Name == name }); i >= 0 {
		return Figures[i], true
	}
	return Figure{}, false
}

// FigureNames returns the key of every figure.
func FigureNames() []string {
	names := make([]string, len(Figures))
	for i, figure := range Figures {
		names[i] = figure.Name
	}
	return names
}

func float[N int | int64](n *N) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}
