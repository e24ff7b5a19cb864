package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/internal/words"
)

// WriteText writes the answer first, and then the chain that leads to it.
func (e *Explanation) WriteText(w io.Writer) error {
	s := screen.New(w)
	verdict := "stays at " + words.Count(e.Replicas, "replica")
	if e.Desired != e.Replicas {
		verdict = fmt.Sprintf("goes from %d to %s", e.Replicas, words.Count(e.Desired, "replica"))
	}
	s.Line(screen.Bold.Sprintf("%s %s", e.Name, verdict), screen.Faint.Sprintf(" [%s]", e.Rule))
	for _, t := range e.Triggers {
		e.writeTrigger(s, t)
	}
	if e.Composite != nil {
		e.writeTrigger(s, *e.Composite)
	}
	heading(s, "Why")
	var reasons [][]screen.Span
	for i, reason := range e.Reasons {
		if len(e.Triggers) == 1 {
			reason = strings.TrimPrefix(reason, e.Triggers[0].Name+": ")
		}
		reasons = append(reasons, []screen.Span{screen.Cyan.Span(string(e.Rules[i])), screen.Plain.Span(reason)})
	}
	s.Table(reasons)

	heading(s, "What follows")
	e.writeOutlook(s)
	if e.Actual != nil {
		e.writeActual(s)
	}
	for _, finding := range e.Findings {
		s.Line()
		finding.Print(s)
	}
	return s.Flush()
}

func heading(s *screen.Screen, text string) {
	s.Line()
	s.Line(screen.Bold.Span(text))
}

func (e *Explanation) writeTrigger(s *screen.Screen, t Trigger) {
	var figures [][]screen.Span
	figure := func(label, value, note string) {
		figures = append(figures, []screen.Span{screen.Plain.Span(label), screen.Bold.Span(value), screen.Faint.Span(note)})
	}
	if t.view == nil {
		heading(s, t.Name)
	} else {
		heading(s, fmt.Sprintf("%s, group %s", t.Name, t.group))
		writePartitions(s, t.view.rows)
		s.Line()
		figure("Kafka's lag", number(*t.Lag), "end less committed, where there is a commit")
		if total := sum(t.view.rows, counted); total != *t.Lag || *t.Waiting != *t.Lag {
			figure("Really waiting", number(*t.Waiting), "records that a consumer of this group would get")
			figure("KEDA counts", number(total), "")
		}
	}
	switch {
	case t.resource:
	case t.Metric == nil:
		figure("KEDA's metric", "none", "")
	case t.Active:
		figure("KEDA's metric", number(*t.Metric), "active")
	default:
		figure("KEDA's metric", number(*t.Metric), "inactive")
	}
	if t.HPAPrints != "" {
		figure("The HPA prints", t.HPAPrints, e.legend(t.HPAPrints))
	}
	if t.AsksFor != nil && e.Replicas > 0 {
		figure("It asks for", words.Count(*t.AsksFor, "replica"), "")
	}
	s.Table(figures)
}

func (e *Explanation) legend(printed string) string {
	switch {
	case e.Replicas == 0:
		return "it reads nothing at zero replicas"
	case strings.HasPrefix(printed, "<"):
		return ""
	}
	legend := "against the target"
	if strings.HasSuffix(printed, "(avg)") {
		legend = "per replica, " + legend
	}
	if strings.Contains(printed, "m/") {
		legend += "; m is thousandths"
	}
	return legend
}

// writePartitions shows them all or, of many, those that count the most.
func writePartitions(s *screen.Screen, rows []row) {
	const all, most = 16, 12
	shown := rows
	if len(rows) > all {
		shown = slices.Clone(rows)
		slices.SortStableFunc(shown, func(a, b row) int { return cmp.Compare(b.counted, a.counted) })
		shown = shown[:most]
	}
	table := [][]screen.Span{screen.Faint.Spans("PARTITION", "START", "COMMITTED", "END", "LAG", "KEDA COUNTS")}
	for _, r := range shown {
		start, committed, lag := blank, blank, blank
		if r.startKnown {
			start = number(r.Start)
		}
		if r.committed() {
			committed, lag = number(r.Committed), number(r.lag())
		}
		cells := screen.Plain.Spans(fmt.Sprintf("%s/%d", r.shownTopic, r.ID), start, committed, number(r.End), lag, number(r.counted))
		table = append(table, append(cells, screen.Yellow.Span(r.remark())))
	}
	s.Table(table, 1, 2, 3, 4, 5)
	if rest := len(rows) - len(shown); rest > 0 {
		s.Line(screen.Faint.Sprintf("  and %s more, which count %s in all", number(rest), number(sum(rows, counted)-sum(shown, counted))))
	}
}

func (r row) remark() string {
	switch {
	case r.limited:
		return "left out"
	case !r.committed():
		return "no commit"
	case r.Committed < r.Start:
		return "partly expired"
	case r.Committed > r.End:
		return "past the end"
	case r.unmoved():
		return "not moving"
	}
	return ""
}

func (e *Explanation) writeOutlook(s *screen.Screen) {
	table := [][]screen.Span{screen.Plain.Spans("If nothing changes", e.course(e.Outlook))}
	if e.Outage != nil {
		table = append(table, screen.Plain.Spans("If reads fail", e.course(e.Outage)))
	}
	s.Table(table)
}

func (e *Explanation) course(changes []Change) string {
	const most = 6
	if len(changes) == 0 {
		return "it stays at " + number(e.Replicas)
	}
	var steps []string
	for i, change := range changes {
		switch {
		case i >= most-1 && i < len(changes)-1:
			steps = append(steps[:most-1], "…")
		case change.Seconds == 0:
			steps = append(steps, fmt.Sprintf("%d at the next poll", change.Replicas))
		default:
			steps = append(steps, fmt.Sprintf("%d within %s", change.Replicas, words.Seconds(change.Seconds)))
		}
	}
	return strings.Join(steps, ", ")
}

func (e *Explanation) writeActual(s *screen.Screen) {
	table, differs := [][]screen.Span{screen.Faint.Spans("", "PREDICTED", "ACTUAL")}, false
	compare := func(label, predicted, actual string) {
		style := screen.Green
		if predicted != actual {
			style, differs = screen.Yellow, true
		}
		table = append(table, append(screen.Plain.Spans(label, predicted), style.Span(actual)))
	}
	yes := map[bool]string{true: "yes", false: "no"}
	compare("Active", yes[e.Active], yes[e.Actual.Active])
	for i, t := range e.Triggers {
		if printed, found := e.Actual.HPAPrints[i]; found {
			compare(t.Name, t.HPAPrints, printed)
		}
	}
	if printed, found := e.Actual.HPAPrints[Composite]; found && e.Composite != nil {
		compare(e.Composite.Name, e.Composite.HPAPrints, printed)
	}
	compare("Desired replicas", number(e.Desired), number(e.Actual.Desired))

	heading(s, fmt.Sprintf("In the cluster, with %d of %s ready", e.Actual.Ready, words.Count(e.Actual.Replicas, "replica")))
	s.Table(table)
	if differs {
		s.Indented(2, screen.Faint.Span("The cluster's figures date from its last poll and sync, and its HPA has a history, which the prediction lacks."))
	}
}
