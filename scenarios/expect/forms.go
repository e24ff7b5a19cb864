package expect

import (
	"cmp"
	"errors"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/reports/record"
)

// Form is what stands under an entry's key.
type Form interface {
	// resolve fills in the defaults for a run that lasts this many seconds.
	resolve(end float64) record.Expectation
}

// Window is a part of the run.
type Window struct {
	// From defaults to the start of the run.
	From time.Duration `yaml:"from"`
	// To defaults to the end of the run.
	To *time.Duration `yaml:"to"`
}

// Band keeps ready replicas, or lag, within limits over a window.
type Band struct {
	Window `yaml:",inline"`
	Min    *int64 `yaml:"min"`
	Max    *int64 `yaml:"max"`
}

// Reaches wants a number of replicas ready by a deadline.
type Reaches struct {
	Replicas int           `yaml:"replicas" jsonschema:"required"`
	By       time.Duration `yaml:"by" jsonschema:"required"`
	// From is when to start looking. It defaults to the start of the run.
	From time.Duration `yaml:"from"`
}

// Zero wants the workload scaled to zero by a deadline.
type Zero struct {
	By time.Duration `yaml:"by" jsonschema:"required"`
	// From lets zero at any time from then on count. Without it the workload must be at zero at the deadline.
	From *time.Duration `yaml:"from"`
}

// Drained wants the backlog gone by a deadline.
type Drained struct {
	By time.Duration `yaml:"by" jsonschema:"required"`
	// To is until when it must stay gone. It defaults to the end of the run.
	To *time.Duration `yaml:"to"`
}

// Wait limits how long the records that were finished in a window had waited.
type Wait struct {
	Window `yaml:",inline"`
	// Percentile defaults to 99. With 100, no record may wait longer.
	Percentile *float64       `yaml:"percentile"`
	Max        *time.Duration `yaml:"max" jsonschema:"required"`
}

// Limits keep a summary figure within bounds.
type Limits struct {
	Min *float64 `yaml:"min"`
	Max *float64 `yaml:"max"`
}

// TimeLimits keep a summary figure that is a time within bounds.
type TimeLimits struct {
	Min *Seconds `yaml:"min"`
	Max *Seconds `yaml:"max"`
}

// Seconds is written as a number or as a duration: 90 or 1m30s.
type Seconds float64

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Seconds) UnmarshalYAML(node *yaml.Node) error {
	for _, unit := range []string{"", "s"} {
		if duration, err := time.ParseDuration(node.Value + unit); err == nil {
			*s = Seconds(duration.Seconds())
			return nil
		}
	}
	return errors.New("must be a number of seconds or a duration, such as 90 or 1m30s")
}

// Kinds returns every key that an entry may have.
func Kinds() []string {
	return append([]string{
		record.ExpectReplicas, record.ExpectReaches, record.ExpectZero, record.ExpectDrained, record.ExpectLag,
		record.ExpectWait,
	}, record.FigureNames()...)
}

// FormOf returns an empty form for a kind, or nil if there is no such kind.
func FormOf(kind string) Form {
	switch kind {
	case record.ExpectReplicas, record.ExpectLag:
		return &Band{}
	case record.ExpectReaches:
		return &Reaches{}
	case record.ExpectZero:
		return &Zero{}
	case record.ExpectDrained:
		return &Drained{}
	case record.ExpectWait:
		return &Wait{}
	}
	switch figure, ok := record.FigureNamed(kind); {
	case !ok:
		return nil
	case figure.Unit == record.Seconds:
		return &TimeLimits{}
	}
	return &Limits{}
}

func (w Window) resolve(end float64) record.Expectation {
	return record.Expectation{From: w.From.Seconds(), To: secondsOr(w.To, end)}
}

func (b Band) resolve(end float64) record.Expectation {
	e := b.Window.resolve(end)
	e.Min, e.Max = float(b.Min), float(b.Max)
	return e
}

func (r Reaches) resolve(float64) record.Expectation {
	return record.Expectation{Replicas: r.Replicas, From: r.From.Seconds(), By: r.By.Seconds()}
}

func (z Zero) resolve(float64) record.Expectation {
	return record.Expectation{From: secondsOr(z.From, z.By.Seconds()), By: z.By.Seconds()}
}

func (d Drained) resolve(end float64) record.Expectation {
	return record.Expectation{By: d.By.Seconds(), To: secondsOr(d.To, end)}
}

func (w Wait) resolve(end float64) record.Expectation {
	e := w.Window.resolve(end)
	e.Percentile = *cmp.Or(w.Percentile, new(99.0))
	if w.Max != nil {
		e.Max = new(w.Max.Seconds())
	}
	return e
}

func (l Limits) resolve(float64) record.Expectation {
	return record.Expectation{Min: l.Min, Max: l.Max}
}

func (l TimeLimits) resolve(float64) record.Expectation {
	return record.Expectation{Min: float(l.Min), Max: float(l.Max)}
}

func secondsOr(duration *time.Duration, otherwise float64) float64 {
	if duration == nil {
		return otherwise
	}
	return duration.Seconds()
}

func float[N int64 | Seconds](n *N) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}
