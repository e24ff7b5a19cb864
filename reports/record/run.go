// Package record holds the record of a run: what was set up, what the harness saw, and what was concluded from it.
// Its JSON form is result.json. Every verdict, figure and view derives from a Run alone, so a stored run can be
// judged and drawn again.
//
// Times are seconds from the start of the load profile. A nil figure was not measured.
package record

import "time"

// FormatVersion is the version of result.json that this package reads and writes.
const FormatVersion = 1

// Run is the record of one scenario played once.
type Run struct {
	FormatVersion int `json:"formatVersion"`
	// Scenario is the scenario's name.
	Scenario string `json:"scenario"`
	// Env is where it ran: embedded, sim, kind or cluster.
	Env string `json:"env"`
	// Autoscaler is what really scaled: lag, rate, keda or none.
	Autoscaler string `json:"autoscaler"`
	Seed       uint64 `json:"seed"`

	Judgement

	Setup Setup `json:"setup"`
	Evidence
}

// Evidence is what the harness saw, on the broker and the workload. Only Decisions quotes the autoscaler.
type Evidence struct {
	// Started is the wall-clock time at t = 0. In the simulator it is the scenario's start time.
	Started time.Time `json:"started"`
	// Seconds is how long the run lasted: less than the scenario's duration if it was cut short.
	Seconds float64 `json:"seconds"`
	// CutShort says why the run ended early, and is empty if it did not. Such a run is inconclusive.
	CutShort string `json:"cutShort,omitempty"`
	// Facts describe the environment: versions, and settings that move the figures.
	Facts []Fact `json:"facts"`

	Delivery Delivery `json:"delivery"`
	Ledger   Ledger   `json:"ledger"`
	// Calibration is set when the consumer was the user's own.
	Calibration *Calibration `json:"calibration,omitempty"`

	Decisions   []Decision   `json:"decisions"`
	Replicas    Replicas     `json:"replicas"`
	Pods        []Pod        `json:"pods"`
	Assignments []Assignment `json:"assignments"`

	// Partitions gives the order of every per-partition list. A list made before partitions were added is shorter.
	Partitions []Partition `json:"partitions"`
	Intervals  []Interval  `json:"intervals"`
	// Unfinished holds the ages, at the end of the run, of the records that were still waiting.
	Unfinished Histogram `json:"unfinished"`
	Timeline   []Sample  `json:"timeline"`
}

// Fact is one thing worth knowing about the environment, such as the broker's version.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Fact returns the value of the fact with that name, or "".
func (e *Evidence) Fact(name string) string {
	for _, fact := range e.Facts {
		if fact.Name == name {
			return fact.Value
		}
	}
	return ""
}

// Delivery is the load generator's account of the profile.
type Delivery struct {
	Scheduled    int64 `json:"scheduled"`
	Acknowledged int64 `json:"acknowledged"`
	Failed       int64 `json:"failed"`
	// MaxBehindSeconds is the furthest that sending fell behind the timetable.
	MaxBehindSeconds float64 `json:"maxBehindSeconds"`
}

// Ledger accounts for every record: Produced = Consumed + Lost + Expired + Waiting.
type Ledger struct {
	// Produced is the growth of the end offsets, the initial backlog included.
	Produced int64 `json:"produced"`
	// Consumed counts the distinct (partition, offset) pairs that were processed.
	Consumed int64 `json:"consumed"`
	// Duplicates counts the further processings of those. It is nil if the consumer does not report its work.
	Duplicates *int64 `json:"duplicates"`
	// Lost counts records committed past but never processed. It is nil if the consumer does not report its work.
	Lost *int64 `json:"lost"`
	// Expired counts records that retention deleted unread.
	Expired int64 `json:"expired"`
	Waiting int64 `json:"waiting"`
}

// Decision is the autoscaler's own account of a step. One is kept whenever the count or the deciding rule changes.
type Decision struct {
	T       float64  `json:"t"`
	From    int      `json:"from"`
	To      int      `json:"to"`
	Rule    string   `json:"rule"`
	Reasons []string `json:"reasons"`
}

// Sample is the state of the run at one moment. There is at least one a second.
type Sample struct {
	T float64 `json:"t"`
	// Offered is the profile's rate, in records per second.
	Offered float64 `json:"offered"`
	// Produced and Consumed are running totals.
	Produced int64 `json:"produced"`
	Consumed int64 `json:"consumed"`
	// Lag is the sum of Offsets.Lag over all partitions, or a queue's messages that wait or are in flight.
	Lag int64 `json:"lag"`
	// Needed is nil while capacity is unknown or when no count keeps up.
	Needed   *int `json:"needed"`
	Desired  int  `json:"desired"`
	Ready    int  `json:"ready"`
	Assigned int  `json:"assigned"`
}
