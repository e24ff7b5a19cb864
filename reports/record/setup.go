package record

// Setup is the scenario as it was resolved: defaults applied, files read, and no address or credential left in it.
type Setup struct {
	// Command repeats the run.
	Command string `json:"command"`
	// Seconds is how long the run was meant to last.
	Seconds  float64  `json:"seconds"`
	Topics   []Topic  `json:"topics"`
	Consumer Consumer `json:"consumer"`
	// Queue is set if the load went to a queue. The run then has no topics, partitions or assignments.
	Queue   *Queue  `json:"queue,omitempty"`
	Initial Initial `json:"initial"`
	Scaling Scaling `json:"scaling"`
	// Clocks is nil where the harness cannot set the phases, as under real KEDA.
	Clocks *Clocks       `json:"clocks"`
	Faults []Fault       `json:"faults"`
	Expect []Expectation `json:"expect"`
	// Tolerance is the scenario's baseline.tolerance, by figure. A figure that is not in it has its default.
	Tolerance map[string]Tolerance `json:"tolerance,omitempty"`
	// Baseline is set if the run is gated against an earlier one.
	Baseline *Baseline `json:"baseline,omitempty"`
}

// Topic is one topic and the load on it.
type Topic struct {
	Name       string `json:"name"`
	Partitions int    `json:"partitions"`
	// RetentionSeconds is zero when records are kept for the whole run.
	RetentionSeconds float64 `json:"retentionSeconds,omitempty"`
	// Rate is the profile in the form that --rate takes, with any trace written out.
	Rate string `json:"rate"`
	Keys string `json:"keys"`
	// Arrivals is even or poisson.
	Arrivals string `json:"arrivals"`
}

// Queue is the load on a queue, in the terms of a Topic.
type Queue struct {
	Rate     string `json:"rate"`
	Arrivals string `json:"arrivals"`
}

// Consumer describes one replica.
type Consumer struct {
	// Own is set when the replicas were the user's application, and not a model of it.
	Own bool `json:"own"`
	// WorkTimeSeconds is zero when it is not known.
	WorkTimeSeconds       float64 `json:"workTimeSeconds"`
	Threads               int     `json:"threads"`
	StartupSeconds        float64 `json:"startupSeconds"`
	CommitIntervalSeconds float64 `json:"commitIntervalSeconds"`
	// RebalanceStallSeconds is how long a member does no work after it is given partitions, where that is known.
	RebalanceStallSeconds float64 `json:"rebalanceStallSeconds,omitempty"`
	// SharedLimit is the records per second that all replicas share, or zero for no limit.
	SharedLimit float64 `json:"sharedLimit,omitempty"`
}

// Initial is the state at t = 0.
type Initial struct {
	Replicas  int   `json:"replicas"`
	Backlog   int64 `json:"backlog"`
	Committed bool  `json:"committed"`
}

// Scaling holds the settings that were in force.
type Scaling struct {
	// Requested is the autoscaler that was asked for. It differs from Run.Autoscaler when a model stood in for KEDA.
	Requested      string  `json:"requested"`
	MinReplicas    int     `json:"minReplicas"`
	MaxReplicas    int     `json:"maxReplicas"`
	PollingSeconds float64 `json:"pollingSeconds"`
	SyncSeconds    float64 `json:"syncSeconds"`
	// Manifest is the ScaledObject as YAML, with its addresses and credentials taken out.
	Manifest string `json:"manifest"`
}

// Clocks are the phases of the operator's and the HPA's loops: the time of the first tick of each at or after t = 0.
type Clocks struct {
	PollSeconds float64 `json:"pollSeconds"`
	SyncSeconds float64 `json:"syncSeconds"`
}

// Fault is something that the scenario broke on purpose.
type Fault struct {
	T float64 `json:"t"`
	// Seconds is how long it lasted. It is zero for a fault that happens at once.
	Seconds float64 `json:"seconds,omitempty"`
	// Kind is the fault's key in the scenario, such as stopBroker.
	Kind        string `json:"kind"`
	Description string `json:"description"`
}
