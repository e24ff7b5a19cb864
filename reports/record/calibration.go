package record

import "cmp"

// Calibration is what the broker showed of a consumer that is not a model. It is enough to make one.
type Calibration struct {
	// WorkTimeSeconds is the time that one member takes over a record. It is nil if no member was ever behind for
	// long enough, since one that keeps up shows only the rate that it is offered.
	WorkTimeSeconds *float64 `json:"workTimeSeconds"`
	// Threads is the number of group members in a replica.
	Threads int `json:"threads"`
	// StartupSeconds runs from the start of a replica's process until it asks to join the group.
	StartupSeconds        *float64 `json:"startupSeconds"`
	CommitIntervalSeconds *float64 `json:"commitIntervalSeconds"`
	// Rebalance is eager or cooperative.
	Rebalance string `json:"rebalance"`
}

// Adopt replaces what is assumed of a consumer with what was measured.
func (c *Consumer) Adopt(measured Calibration) {
	c.Threads = measured.Threads
	c.WorkTimeSeconds = *cmp.Or(measured.WorkTimeSeconds, &c.WorkTimeSeconds)
	c.StartupSeconds = *cmp.Or(measured.StartupSeconds, &c.StartupSeconds)
	c.CommitIntervalSeconds = *cmp.Or(measured.CommitIntervalSeconds, &c.CommitIntervalSeconds)
}
