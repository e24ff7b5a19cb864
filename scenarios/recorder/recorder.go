// Package recorder turns what an environment sees into the evidence of a run. Every environment, simulated or real,
// reports the same few events here, so their records mean the same.
package recorder

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/lagrig/lagrig/reports/record"
)

// Options describe the run to be recorded.
type Options struct {
	// Seconds is the planned length, which sets the length of an interval.
	Seconds float64
	// Partitions are those that exist at the start.
	Partitions []record.Partition
	// Queue says that there are no partitions to wait for, so a replica counts as assigned while it is ready.
	Queue bool
	// Past is the sum of the offsets at which the run takes the partitions up: zero for topics that start empty.
	Past int64
	// Offered returns the profile's rate at t.
	Offered func(t float64) float64
	// Needed is the demand for replicas, or nil if capacity is unknown.
	Needed record.Steps
	// OnSample, if set, is told of each sample as it is taken.
	OnSample func(record.Sample)
}

// Recorder collects the evidence of one run. Times are seconds from the start of the profile; what happens before
// that sets the state at zero. It is safe for concurrent use.
type Recorder struct {
	options  Options
	interval float64 // seconds

	mu       sync.Mutex
	evidence record.Evidence
	pods     map[string]*pod
	// needed is shared by the samples that have the same count.
	needed *int
	// assignments counts the calls of Assignment.
	assignments int
}

// New returns an empty Recorder.
func New(options Options) *Recorder {
	r := &Recorder{
		options:  options,
		interval: max(math.Ceil(options.Seconds/record.MaxIntervals), 1),
		pods:     map[string]*pod{},
	}
	r.evidence.Partitions = slices.Clone(options.Partitions)
	r.evidence.Timeline = make([]record.Sample, 0, int(options.Seconds)+2)
	r.evidence.Intervals = make([]record.Interval, 0, int(options.Seconds/r.interval)+1)
	replicas := &r.evidence.Replicas
	replicas.Needed = options.Needed
	for _, steps := range []*record.Steps{&replicas.Desired, &replicas.Running, &replicas.Ready, &replicas.Assigned} {
		steps.Set(0, 0)
	}
	return r
}

// IntervalSeconds is the resolution at which waits are kept. Intervals end at its multiples.
func (r *Recorder) IntervalSeconds() float64 { return r.interval }

// Start notes the wall-clock time of t = 0.
func (r *Recorder) Start(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.evidence.Started = at
}

// Fact notes a version or a setting of the environment.
func (r *Recorder) Fact(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.evidence.Facts = append(r.evidence.Facts, record.Fact{Name: name, Value: value})
}

// Decision keeps the autoscaler's account of a step, unless it repeats the count and the rule of the last.
func (r *Recorder) Decision(decision record.Decision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.evidence.Decisions); n > 0 && decision.From == decision.To {
		if last := r.evidence.Decisions[n-1]; last.To == decision.To && last.Rule == decision.Rule {
			return
		}
	}
	decision.T = round(decision.T)
	r.evidence.Decisions = append(r.evidence.Decisions, decision)
}

// Close settles the accounts of a run that has ended, in full or early.
func (r *Recorder) Close(delivery record.Delivery, ledger record.Ledger, unfinished record.Histogram) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.evidence.Delivery, r.evidence.Ledger, r.evidence.Unfinished = delivery, ledger, unfinished
}

// Calibrate notes what was measured of a consumer that is not a model.
func (r *Recorder) Calibrate(calibration record.Calibration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.evidence.Calibration = &calibration
}

// Relay passes on the progress of a run that another process records.
func (r *Recorder) Relay(sample record.Sample) {
	if r.options.OnSample != nil {
		r.options.OnSample(sample)
	}
}

// Adopt takes that process's evidence, and keeps the facts that were noted here.
func (r *Recorder) Adopt(evidence record.Evidence) {
	r.mu.Lock()
	defer r.mu.Unlock()
	evidence.Facts = append(r.evidence.Facts, evidence.Facts...)
	r.evidence = evidence
}

// Evidence returns what was recorded up to the last sample. The Recorder must not be used afterwards.
func (r *Recorder) Evidence() record.Evidence {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closeIntervals()
	return r.evidence
}

// round keeps milliseconds, which is finer than anything here is measured and keeps result.json readable.
func round(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
