package terminal

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// Trajectory returns the course of a run as a table of some twenty samples. The peaks are among them, and so are the
// moments at which an expectation was missed, which are marked.
func Trajectory(run *record.Run) string {
	var text strings.Builder
	s := screen.New(&text)
	writeTrajectory(s, run)
	_ = s.Flush() // A Builder takes everything.
	return text.String()
}

func writeTrajectory(s *screen.Screen, run *record.Run) {
	if len(run.Timeline) == 0 {
		return
	}
	_, peak := figures.LagRange(run.Timeline)
	shown, missed := landmarks(run, peak.T)
	rows := [][]screen.Span{screen.Faint.Spans("time", "offered/s", "needed", "desired", "ready", "assigned", "lag")}
	for _, i := range shown {
		sample := run.Timeline[i]
		needed, style, mark := "-", screen.Plain, ""
		if sample.Needed != nil {
			needed = fmt.Sprint(*sample.Needed)
		}
		if slices.Contains(missed, i) {
			style, mark = screen.Red, human.Mark(false)
		}
		cells := style.Spans(words.Seconds(math.Round(sample.T)), words.Number(sample.Offered), needed,
			fmt.Sprint(sample.Desired), fmt.Sprint(sample.Ready), fmt.Sprint(sample.Assigned), words.Number(sample.Lag))
		lagBar := bar(float64(sample.Lag)/float64(max(peak.Lag, 1)), 12, "█", "")
		rows = append(rows, append(cells, screen.Faint.Span(lagBar), style.Span(mark)))
	}
	s.Table(rows, 0, 1, 2, 3, 4, 5, 6)
}

// bar draws a share of width cells.
func bar(share float64, width int, full, empty string) string {
	filled := min(max(int(share*float64(width)+0.5), 0), width)
	return strings.Repeat(full, filled) + strings.Repeat(empty, width-filled)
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
