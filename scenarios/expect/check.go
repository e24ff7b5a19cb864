package expect

import (
	"fmt"
	"math"
	"sort"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// check holds one expectation against a run whose summary is filled in.
func check(run *record.Run, e record.Expectation) record.Outcome {
	outcome := record.Outcome{Expectation: e, Limit: describe(e)}
	if run.CutShort != "" && max(e.To, e.By) > run.Seconds {
		outcome.Observed = human.NotMeasured + ": the run ended at " + words.Seconds(run.Seconds)
		return outcome
	}
	switch e.Kind {
	case record.ExpectReplicas:
		checkReplicas(run, &outcome)
	case record.ExpectReaches:
		checkReaches(run, &outcome)
	case record.ExpectZero:
		checkZero(run, &outcome)
	case record.ExpectDrained:
		checkDrained(run, &outcome)
	case record.ExpectLag:
		checkLag(run, &outcome)
	case record.ExpectWait:
		checkWait(run, &outcome)
	default:
		checkFigure(run, &outcome)
	}
	return outcome
}

func within(e *record.Outcome, value float64) bool {
	return (e.Min == nil || value >= *e.Min) && (e.Max == nil || value <= *e.Max)
}

// point is a value and when it was seen.
type point struct{ t, value float64 }

// checkBand judges a quantity that ranged from lowest to highest, and first left its limits at broken, if it did.
func checkBand(o *record.Outcome, lowest, highest point, broken *float64, unit string) {
	measured := highest
	if o.Max == nil || within(o, highest.value) && !within(o, lowest.value) {
		measured = lowest
	}
	o.Passed, o.Measured, o.When = broken == nil, new(measured.value), new(measured.t)
	switch {
	case broken != nil:
		o.When, o.Observed = broken, words.Number(measured.value)+unit+" at "+words.Seconds(measured.t)
		if *broken != measured.t {
			o.Observed += ", first outside the limits at " + words.Seconds(*broken)
		}
	case lowest.value == highest.value:
		o.Observed = words.Number(lowest.value) + unit + " throughout"
	default:
		o.Observed = "between " + words.Number(lowest.value) + " and " + words.Number(highest.value) + unit
	}
}

func checkReplicas(run *record.Run, o *record.Outcome) {
	var broken *float64
	if step, ok := run.Replicas.Ready.First(o.From, o.To, func(n int) bool { return !within(o, float64(n)) }); ok {
		broken = &step.T
	}
	lowest, highest := run.Replicas.Ready.Range(o.From, o.To)
	checkBand(o, point{lowest.T, float64(lowest.Count)}, point{highest.T, float64(highest.Count)}, broken, " ready")
}

func checkLag(run *record.Run, o *record.Outcome) {
	samples := run.Samples(o.From, o.To)
	if len(samples) == 0 {
		o.Observed = human.NotMeasured + ": the lag was not read in that window"
		return
	}
	var broken *float64
	for i := 0; i < len(samples) && broken == nil; i++ {
		if !within(o, float64(samples[i].Lag)) {
			broken = new(samples[i].T)
		}
	}
	lowest, highest := figures.LagRange(samples)
	checkBand(o, point{lowest.T, float64(lowest.Lag)}, point{highest.T, float64(highest.Lag)}, broken, "")
}

func checkReaches(run *record.Run, o *record.Outcome) {
	ready := run.Replicas.Ready
	t, reached := ready.Reaches(o.Replicas, o.From, math.Nextafter(run.Seconds, math.Inf(1)))
	if checkDeadline(o, t, reached, "reached"); !o.Passed {
		_, most := ready.Range(o.From, o.By)
		o.Observed += fmt.Sprintf(", with at most %d ready by %s", most.Count, words.Seconds(o.By))
	}
}

func checkZero(run *record.Run, o *record.Outcome) {
	t, reached := run.ZeroSince(o.From)
	if checkDeadline(o, t, reached, "reached"); !o.Passed {
		o.Observed += fmt.Sprintf(", with %d desired and %d ready at %s",
			run.Replicas.Desired.At(o.By), run.Replicas.Ready.At(o.By), words.Seconds(o.By))
	}
}

func checkDrained(run *record.Run, o *record.Outcome) {
	backlogs := run.Backlogs()
	backlogs = backlogs[:sort.Search(len(backlogs), func(i int) bool { return backlogs[i].From > o.To })]
	switch {
	case len(run.Timeline) == 0:
		o.Observed = human.NotMeasured + ": the lag was never read"
	case len(backlogs) == 0:
		o.Passed, o.Measured, o.Observed = true, new(0.0), "there never was a backlog"
	default:
		last := backlogs[len(backlogs)-1]
		if checkDeadline(o, last.To, last.Drained, "drained"); !last.Drained {
			o.Observed += ", with a lag of " + human.Value(record.Records, float(run.Summary.FinalLag)) + " at the end"
		}
	}
}

// checkDeadline judges something that happened at t, if it happened at all.
func checkDeadline(o *record.Outcome, t float64, happened bool, verb string) {
	o.When, o.Observed = new(o.By), "never "+verb
	if happened {
		o.Passed, o.Measured, o.Observed = t <= o.By, &t, verb+" at "+words.Seconds(t)
		o.When = new(min(t, o.By))
	}
}

func checkWait(run *record.Run, o *record.Outcome) {
	waits := run.Waits(o.From, o.To)
	if o.Measured = figures.Quantile(&waits, o.Percentile/100); o.Measured == nil {
		o.Observed = human.NotMeasured + ": no record was seen to finish in that window"
		return
	}
	o.Passed, o.Observed = within(o, *o.Measured), words.Seconds(*o.Measured)
	if !o.Passed {
		o.When = new(firstWaitAbove(run, o.From, o.To, o.Percentile/100, *o.Max))
		o.Observed += ", first over the limit at " + words.Seconds(*o.When)
	}
}

// firstWaitAbove returns the end of the first interval in a window whose own quantile is above the limit. If there
// is none, the records left unfinished broke it.
func firstWaitAbove(run *record.Run, from, to, quantile, limit float64) float64 {
	for i := range run.Intervals {
		if interval := &run.Intervals[i]; interval.To > from {
			if wait, _ := interval.Waits.Quantile(quantile); wait > limit {
				return min(interval.To, to)
			}
		}
	}
	return to
}

func checkFigure(run *record.Run, o *record.Outcome) {
	figure, known := record.FigureNamed(o.Kind)
	if known {
		o.Measured = figure.Of(&run.Summary)
	}
	if o.Measured == nil {
		o.Observed = human.NotMeasured + ": " + figures.WhyNull(run, o.Kind)
		return
	}
	o.Passed, o.Observed = within(o, *o.Measured), human.Value(figure.Unit, o.Measured)
	if t, preposition := whenMeasured(run, o); preposition != "" {
		o.When = &t
		o.Observed += preposition + words.Seconds(t)
	}
}

// whenMeasured places the figures that belong to a moment of the run, and gives the words that lead up to the time.
func whenMeasured(run *record.Run, o *record.Outcome) (t float64, preposition string) {
	switch o.Kind {
	case "peakLag":
		_, highest := figures.LagRange(run.Timeline)
		return highest.T, " at "
	case "peakReplicas":
		_, highest := run.Replicas.Ready.Range(0, run.Seconds)
		return highest.T, " at "
	case "timeToCapacitySeconds":
		if longest := figures.Longest(run.ScaleUps); longest != nil {
			return longest.T, ", in the scale-up that began at "
		}
	case "drainSeconds":
		for _, backlog := range run.Backlogs() {
			if backlog.To-backlog.Peak.T > *o.Measured-0.001 {
				return backlog.Peak.T, ", from the peak at "
			}
		}
	case "waitP50Seconds", "waitP99Seconds", "waitMaxSeconds":
		if o.Max != nil && *o.Measured > *o.Max {
			quantile := map[string]float64{"waitP50Seconds": 0.5, "waitP99Seconds": 0.99, "waitMaxSeconds": 1}[o.Kind]
			return firstWaitAbove(run, 0, run.Seconds, quantile, *o.Max), ", first over the limit at "
		}
	}
	return 0, ""
}
