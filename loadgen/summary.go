package loadgen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/loadgen/latency"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// Cause is why a run fell behind its timetable.
type Cause string

// The causes.
const (
	CPU    Cause = "cpu"
	Broker Cause = "broker"
	Quota  Cause = "quota"
)

// Describe returns the cause in words.
func (c Cause) Describe() string {
	return map[Cause]string{
		CPU: "the generator had too little CPU", Broker: "the broker or the network was slow", Quota: "a broker quota throttled it",
	}[c]
}

// Figures are a run's counts and times at one moment.
type Figures struct {
	// Scheduled records have had their time come. Sent ones were handed to the client, and end up Acknowledged
	// or Failed.
	Scheduled    int64 `json:"scheduled"`
	Sent         int64 `json:"sent"`
	Acknowledged int64 `json:"acknowledged"`
	Failed       int64 `json:"failed"`
	// Failures counts the failed records by cause.
	Failures map[string]int64 `json:"failures,omitempty"`
	// Bytes is the size of the acknowledged values, before compression.
	Bytes int64 `json:"bytes"`
	// Seconds is the time since the profile's start, and CPUSeconds what the whole process used in it.
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpuSeconds"`
	// Latency runs from a record's scheduled time to its acknowledgement. It is nil before the first.
	Latency *latency.Percentiles `json:"latencyMs"`
	// BehindSeconds is how far acknowledgements trail the timetable now, and MaxBehindSeconds the most they have.
	BehindSeconds    float64 `json:"behindSeconds"`
	MaxBehindSeconds float64 `json:"maxBehindSeconds"`
	// BehindCause is empty while the run has never been a quarter of a second behind.
	BehindCause Cause `json:"behindCause,omitempty"`
	// ThrottledSeconds adds up the pauses that broker quotas asked for.
	ThrottledSeconds float64 `json:"throttledSeconds"`
}

// mainFailure returns the cause that failed most records. There must be one.
func (f Figures) mainFailure() string {
	causes := slices.Sorted(maps.Keys(f.Failures))
	return slices.MaxFunc(causes, func(a, b string) int { return cmp.Compare(f.Failures[a], f.Failures[b]) })
}

// Summary is the result of a run.
type Summary struct {
	Topic string `json:"topic"`
	// Rate is the profile, as text that needs no file.
	Rate  string          `json:"rate"`
	Seed  uint64          `json:"seed"`
	Start time.Time       `json:"start"`
	Shard timetable.Shard `json:"shard"`
	Figures
	Interrupted bool `json:"interrupted,omitempty"`
	// BehindLimitSeconds is the configuration's MaxBehind.
	BehindLimitSeconds float64 `json:"behindLimitSeconds"`
	// Histogram holds every latency, so that shards can be merged.
	Histogram *latency.Histogram `json:"latencyHistogram"`
}

// Verdict returns nil if every scheduled record was acknowledged in time, and otherwise an [exit.Failed] error.
func (s Summary) Verdict() error {
	var problems []error
	if len(s.Failures) > 0 {
		problems = append(problems, fmt.Errorf("%d of %d records failed: %s", s.Failed, s.Sent, s.mainFailure()))
	}
	if s.BehindLimitSeconds > 0 && s.MaxBehindSeconds > s.BehindLimitSeconds {
		problems = append(problems, fmt.Errorf("missed the rate: fell %.3gs behind, limit %gs; %s",
			s.MaxBehindSeconds, s.BehindLimitSeconds, cmp.Or(s.BehindCause.Describe(), "the limit is near the ordinary latency")))
	}
	if s.Interrupted {
		problems = append(problems, errors.New("the run was interrupted"))
	}
	if s.Sent < s.Scheduled {
		problems = append(problems, fmt.Errorf("%d of %d scheduled records were never sent", s.Scheduled-s.Sent, s.Scheduled))
	}
	return exit.Failed.Wrap(errors.Join(problems...))
}
