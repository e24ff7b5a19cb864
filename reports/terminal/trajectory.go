package terminal

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// Trajectory returns the course of a run as a table of some twenty samples. The peaks are among them, and so are the
// moments at which an expectation was missed, which are marked.
func Trajectory(run *record.Run) string {
	var s screen
	s.trajectory(run)
	return s.String()
}

func (s *screen) trajectory(run *record.Run) {
	if len(run.Timeline) == 0 {
		return
	}
	_, peak := figures.LagRange(run.Timeline)
	shown, missed := landmarks(run, peak.T)
	rows := [][]string{{"time", "offered/s", "needed", "desired", "ready", "assigned", "lag"}}
	for _, i := range shown {
		sample := run.Timeline[i]
		needed, mark := "-", " "
		if sample.Needed != nil {
			needed = fmt.Sprint(*sample.Needed)
		}
		if slices.Contains(missed, i) {
			mark = human.Mark(false)
		}
		rows = append(rows, []string{
			human.Seconds(math.Round(sample.T)), human.Number(sample.Offered), needed, fmt.Sprint(sample.Desired),
			fmt.Sprint(sample.Ready), fmt.Sprint(sample.Assigned), human.Number(sample.Lag),
			bar(float64(sample.Lag)/float64(max(peak.Lag, 1)), 12, "█", " "), mark,
		})
	}
	s.table(rows, 0, func(row, column int) string {
		switch {
		case row == 0 || column == 7:
			return dim
		case slices.Contains(missed, shown[row-1]):
			return red
		}
		return plain
	})
}

// landmarks returns the indexes of the samples to show, and of those that stand for a missed expectation.
func landmarks(run *record.Run, lagPeak float64) (shown, missed []int) {
	at := func(t float64) int {
		return sort.Search(len(run.Timeline)-1, func(i int) bool { return run.Timeline[i].T >= t })
	}
	for _, outcome := range run.Missed() {
		if outcome.When != nil {
			missed = append(missed, at(*outcome.When))
		}
	}
	_, most := run.Replicas.Ready.Range(0, run.Seconds)
	shown = append([]int{at(lagPeak), at(most.T), len(run.Timeline) - 1}, missed...)
	for t, step := 0.0, roundStep(run.Seconds/18); t < run.Seconds; t += step {
		shown = append(shown, at(t))
	}
	slices.Sort(shown)
	return slices.Compact(shown), missed
}

// roundStep returns the next length of time, from seconds up, that is easy to count in.
func roundStep(seconds float64) float64 {
	for _, step := range []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800} {
		if step >= seconds {
			return step
		}
	}
	return math.Ceil(seconds/3600) * 3600
}
