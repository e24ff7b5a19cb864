package page

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// Seeds are the runs that one run was the worst of, if Comparison is set, and the relative address of their page.
type Seeds struct {
	Comparison *comparison.Comparison
	Link       string
}

// Run writes the report of one run.
func Run(w io.Writer, run *record.Run, seeds Seeds) error {
	return templates().ExecuteTemplate(w, "run.html", runView{run, seeds, runDrawing(run)})
}

// runView gives assets/run.html its tables.
type runView struct {
	*record.Run
	Seeds   Seeds
	Drawing drawing
}

// Held returns the expectations that were met.
func (v runView) Held() []record.Outcome {
	return slices.DeleteFunc(slices.Clone(v.Expectations), func(o record.Outcome) bool { return !o.Passed })
}

// row is a line of a table of figures. Note is in smaller print.
type row struct{ Label, Value, Note string }

// FigureRows lists the figures of time and replicas, or those of the ledger.
func (v runView) FigureRows(ledger bool) []row {
	first := slices.IndexFunc(record.Figures, func(f record.Figure) bool { return f.Name == "produced" })
	shown := slices.DeleteFunc(slices.Clone(record.Figures[:first]), func(f record.Figure) bool {
		return f.Unit == record.ReplicaSeconds // CostRows has these.
	})
	if ledger {
		shown = record.Figures[first:]
	}
	var rows []row
	for _, figure := range shown {
		value := figure.Of(&v.Summary)
		r := row{Label: words.Capital(figure.Label), Value: human.Value(figure.Unit, value)}
		if value == nil {
			r.Note = figures.WhyNull(v.Run, figure.Name)
		} else if baseline := v.Setup.Baseline; baseline != nil {
			r.Note = "baseline " + human.Value(figure.Unit, figure.Of(&baseline.Summary))
		}
		rows = append(rows, r)
	}
	if ledger {
		rows = append(rows,
			row{"Scheduled by the profile", words.Number(v.Delivery.Scheduled), ""},
			row{"Acknowledged by the broker", words.Number(v.Delivery.Acknowledged), ""},
			row{"Furthest behind the timetable", words.Seconds(v.Delivery.MaxBehindSeconds), ""})
	}
	return rows
}

// CostRows sets the cost against the ideal, and gives the SPEC metrics with their formulas.
func (v runView) CostRows() []row {
	rows := []row{{"Replica-seconds", words.Number(v.Summary.ReplicaSeconds), "pods on a node, starting and stopping included"}}
	e := v.Elasticity
	if e == nil {
		return append(rows, row{"Ideal and elasticity", human.NotMeasured, figures.WhyNull(v.Run, "idealReplicaSeconds")})
	}
	return append(rows,
		row{"Ideal replica-seconds", human.Value(record.ReplicaSeconds, v.Summary.IdealReplicaSeconds), "∫ needed dt"},
		row{"Time with too few", human.Percent(e.UnderTimeshare), "share of the run with ready < needed"},
		row{"Time with too many", human.Percent(e.OverTimeshare), "share of the run with ready > needed"},
		row{"Mean shortfall", words.Number(e.UnderReplicas), "mean of max(needed − ready, 0)"},
		row{"Mean excess", words.Number(e.OverReplicas), "mean of max(ready − needed, 0)"},
		row{"Relative shortfall", human.Percent(e.UnderPercent / 100), "mean of shortfall / max(needed, 1)"},
		row{"Relative excess", human.Percent(e.OverPercent / 100), "mean of excess / max(needed, 1)"},
		row{"Jitter per minute", words.Number(e.JitterPerMinute), "(Σ|Δ ready| − Σ|Δ needed|) / minutes"})
}

// SetupRows describes what was run, and where.
func (v runView) SetupRows() []row {
	setup, consumer := v.Setup, v.Setup.Consumer
	rows := []row{{Label: "Started", Value: v.Started.UTC().Format("2006-01-02 15:04:05 UTC")}}
	add := func(label, format string, args ...any) {
		rows = append(rows, row{Label: label, Value: fmt.Sprintf(format, args...)})
	}
	for _, topic := range setup.Topics {
		add("Topic "+topic.Name, "%s, keys %s, rate %.200s",
			words.Count(topic.Partitions, "partition"), cmp.Or(topic.Keys, "none"), topic.Rate)
	}
	if consumer.WorkTimeSeconds > 0 {
		commits := ""
		if setup.Queue == nil {
			commits = ", commits every " + words.Seconds(consumer.CommitIntervalSeconds)
		}
		add("Consumer", "%s a record, %s, starts in %s%s", words.Seconds(consumer.WorkTimeSeconds),
			words.Count(consumer.Threads, "thread"), words.Seconds(consumer.StartupSeconds), commits)
	}
	add("Replicas", "%d to %d, %d at the start", setup.Scaling.MinReplicas, setup.Scaling.MaxReplicas, setup.Initial.Replicas)
	if v.Autoscaler != "none" {
		add("Clocks", "poll every %s, sync every %s", words.Seconds(setup.Scaling.PollingSeconds), words.Seconds(setup.Scaling.SyncSeconds))
	}
	if clocks := setup.Clocks; clocks != nil {
		add("Clock phases", "first poll at %s, first sync at %s", words.Seconds(clocks.PollSeconds), words.Seconds(clocks.SyncSeconds))
	}
	for _, fact := range v.Facts {
		add(words.Capital(fact.Name), "%s", fact.Value)
	}
	return rows
}

// waterfall is one scale-up. Offsets and widths are percentages of its length.
type waterfall struct {
	record.ScaleUp
	End  float64
	Bars []waterfallBar
}

type waterfallBar struct {
	Stage, Label, Value string
	Offset, Width       float64
}

// Waterfalls returns the scale-ups in order of time. Of more than six it keeps the longest.
func (v runView) Waterfalls() []waterfall {
	const shown = 6
	length := func(s record.ScaleUp) float64 { return max(s.TotalSeconds, s.ShortSeconds, 0.001) }
	scaleUps := slices.Clone(v.ScaleUps)
	slices.SortStableFunc(scaleUps, func(a, b record.ScaleUp) int { return cmp.Compare(b.ShortSeconds, a.ShortSeconds) })
	scaleUps = scaleUps[:min(len(scaleUps), shown)]
	slices.SortFunc(scaleUps, func(a, b record.ScaleUp) int { return cmp.Compare(a.T, b.T) })

	var waterfalls []waterfall
	for _, scaleUp := range scaleUps {
		w, offset := waterfall{ScaleUp: scaleUp, End: scaleUp.T + length(scaleUp)}, 0.0
		for i, stage := range record.Stages[:min(len(scaleUp.Stages)+1, len(record.Stages))] {
			if stage == record.StageAssigned && v.Setup.Queue != nil {
				continue // It takes no time, since there are no partitions to wait for.
			}
			bar := waterfallBar{"never", words.Capital(human.Stage(stage)), "never", offset, 100 - offset}
			if i < len(scaleUp.Stages) {
				seconds := scaleUp.Stages[i].Seconds
				bar.Stage, bar.Value, bar.Width = stage, words.Seconds(seconds), 100*seconds/length(scaleUp)
			}
			w.Bars, offset = append(w.Bars, bar), offset+bar.Width
		}
		waterfalls = append(waterfalls, w)
	}
	return waterfalls
}
