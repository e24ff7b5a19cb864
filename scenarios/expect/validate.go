package expect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// Validate says why an expectation cannot be held against a run that lasts this many seconds.
func Validate(e record.Expectation, seconds float64) error {
	deadline := slices.Contains([]string{record.ExpectReaches, record.ExpectZero, record.ExpectDrained}, e.Kind)
	window := slices.Contains([]string{record.ExpectReplicas, record.ExpectLag, record.ExpectWait}, e.Kind)
	switch {
	case FormOf(e.Kind) == nil:
		return fmt.Errorf("%q is no kind of expectation", e.Kind)
	case min(e.From, e.To, e.By) < 0:
		return errors.New("a time cannot be negative")
	case max(e.From, e.To, e.By) > seconds:
		return fmt.Errorf("%s is after the run ends, at %s", words.Seconds(max(e.From, e.To, e.By)), words.Seconds(seconds))
	case deadline:
		return validateDeadline(e)
	case window && e.From >= e.To:
		return errors.New("from must come before to, and before the end of the run")
	case e.Kind == record.ExpectWait && (e.Percentile <= 0 || e.Percentile > 100):
		return errors.New("percentile must be above 0 and at most 100")
	case e.Kind == record.ExpectWait && e.Percentile < 1:
		return errors.New("percentile is in percent: write 99, not 0.99")
	}
	return validateLimits(e)
}

func validateDeadline(e record.Expectation) error {
	switch {
	case e.By == 0:
		return errors.New("needs a deadline after the start, such as by: 45s")
	case e.From > e.By:
		return errors.New("from must not come after by")
	case e.Kind == record.ExpectDrained && e.To < e.By:
		return errors.New("to must not come before by")
	case e.Kind == record.ExpectReaches && e.Replicas < 1:
		return errors.New("needs replicas of at least 1; for none, use zero: {by: ...}")
	}
	return nil
}

func validateLimits(e record.Expectation) error {
	switch {
	case e.Max == nil && e.Kind == record.ExpectWait:
		return errors.New("needs a limit, such as max: 5s")
	case e.Max == nil && e.Min == nil:
		return errors.New("needs min, max or both")
	case e.Max == nil && *e.Min <= 0:
		return errors.New("cannot fail, since nothing here is below 0: raise min, or add max")
	case e.Max != nil && *e.Max < 0:
		return errors.New("cannot pass, since nothing here is below 0")
	case e.Max != nil && e.Min != nil && *e.Min > *e.Max:
		return errors.New("min is above max")
	}
	return nil
}
