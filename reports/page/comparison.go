package page

import (
	"fmt"
	"io"
	"slices"

	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/curves"
	"github.com/lagrig/lagrig/reports/record"
)

// Comparison writes a page with the groups' figures side by side and their trajectories overlaid.
func Comparison(w io.Writer, c *comparison.Comparison) error {
	d := drawing{Seconds: 1, Dots: dots(c)}
	replicas := chart{ID: "replicas", Title: "Ready replicas", Unit: "replicas"}
	lag := chart{ID: "lag", Title: "Lag", Unit: "count"}
	wait := chart{ID: "wait", Title: "p99 wait", Unit: "seconds"}
	// Different scenarios may need different counts, and then no one line holds for all.
	oneNeed := !slices.ContainsFunc(c.Groups, func(g *comparison.Group) bool { return !slices.Equal(g.Needed, c.Groups[0].Needed) })
	for i, group := range c.Groups {
		if d.Seconds = max(d.Seconds, group.Seconds); i == 0 && oneNeed {
			replicas.Series = neededSeries(group.Needed, group.Seconds, false)
		}
		overlay := func(on *chart, steps bool, curve func(record.Trajectory) record.Curve) {
			all := make([]record.Curve, len(group.Runs))
			for j := range group.Runs {
				all[j] = curve(group.Runs[j].Trajectory)
			}
			s := series{Label: group.Label, Colour: groupColour(i), Curve: all[0], Steps: steps}
			if len(all) > 1 {
				envelope := curves.EnvelopeOf(all, group.Seconds)
				s.Curve, s.Low, s.High = envelope.Median, envelope.Low.V, envelope.High.V
			}
			on.Series = append(on.Series, s)
		}
		overlay(&replicas, true, func(t record.Trajectory) record.Curve { return t.Ready })
		overlay(&lag, false, func(t record.Trajectory) record.Curve { return t.Lag })
		overlay(&wait, true, func(t record.Trajectory) record.Curve { return t.WaitP99 })
	}
	d.Charts = []chart{replicas, lag, wait}
	return templates().ExecuteTemplate(w, "comparison.html", struct {
		*comparison.Comparison
		Drawing drawing
	}{c, d})
}

// dots puts the candidates first, so that the groups' own runs are drawn over them.
func dots(c *comparison.Comparison) []dot {
	var all []dot
	for _, candidate := range c.Candidates {
		all = append(all, dot{
			candidate.ReplicaSeconds, candidate.WaitP99Seconds, candidate.Label, "demand", candidate.Passed, candidate.Chosen,
		})
	}
	for i, group := range c.Groups {
		for _, run := range group.Runs {
			if wait := run.Summary.WaitP99Seconds; wait != nil {
				label := fmt.Sprintf("%s, seed %d", group.Label, run.Seed)
				all = append(all, dot{run.Summary.ReplicaSeconds, *wait, label, groupColour(i), run.Verdict == record.Passed, false})
			}
		}
	}
	return all
}

func groupColour(index int) string {
	colours := []string{"main", "second", "third", "lag", "baseline", "sixth"}
	return colours[index%len(colours)]
}
