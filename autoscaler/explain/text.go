package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/screen"
)

// WriteText writes the answer first, and then the chain that leads to it.
func (e *Explanation) WriteText(w io.Writer) error {
	s := screen.New(w)
	verdict := "stays at " + count(e.Replicas, "replica")
	if e.Desired != e.Replicas {
		verdict = fmt.Sprintf("goes from %d to %s", e.Replicas, count(e.Desired, "replica"))
	}
	s.Line(screen.Bold.Sprintf("%s %s", e.Name, verdict), screen.Faint.Sprintf(" [%s]", e.Rule))
	for _, t := range e.Triggers {
		e.writeTrigger(s, t)
	}
	if e.Composite != nil {
		e.writeTrigger(s, *e.Composite)
	}
	heading(s, "Why")
	width := len(slices.MaxFunc(e.Rules, func(a, b decide.Rule) int { return len(a) - len(b) }))
	for i, reason := range e.Reasons {
		if len(e.Triggers) == 1 {
			reason = strings.TrimPrefix(reason, e.Triggers[0].Name+": ")
		}
		s.Line(screen.Cyan.Sprintf("  %-*s  ", width, e.Rules[i]), screen.Span{Text: reason})
	}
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
	s.Line(screen.Bold.Sprintf("%s", text))
}

func (e *Explanation) writeTrigger(s *screen.Screen, t Trigger) {
	var figures [][]string
	if t.view == nil {
		heading(s, t.Name)
	} else {
		heading(s, fmt.Sprintf("%s, group %s", t.Name, t.group))
		writePartitions(s, t.view.rows)
		s.Line()
		figures = append(figures, []string{"Kafka's lag", number(*t.Lag), "end less committed, where there is a commit"})
		if total := sum(t.view.rows, counted); total != *t.Lag || *t.Waiting != *t.Lag {
			figures = append(figures, []string{"Really waiting", number(*t.Waiting), "records that a consumer of this group would get"},
				[]string{"KEDA counts", number(total), ""})
		}
	}
	switch {
	case t.resource:
	case t.Metric == nil:
		figures = append(figures, []string{"KEDA's metric", "none", ""})
	case t.Active:
		figures = append(figures, []string{"KEDA's metric", number(*t.Metric), "active"})
	default:
		figures = append(figures, []string{"KEDA's metric", number(*t.Metric), "inactive"})
	}
	if t.HPAPrints != "" {
		figures = append(figures, []string{"The HPA prints", t.HPAPrints, e.legend(t.HPAPrints)})
	}
	if t.AsksFor != nil && e.Replicas > 0 {
		figures = append(figures, []string{"It asks for", count(*t.AsksFor, "replica"), ""})
	}
	pad(figures, nil)
	for _, cells := range figures {
		if cells[2] == "" {
			s.Line(screen.Plain.Sprintf("  %s  ", cells[0]), screen.Bold.Sprintf("%s", strings.TrimSpace(cells[1])))
		} else {
			s.Line(screen.Plain.Sprintf("  %s  ", cells[0]), screen.Bold.Sprintf("%s  ", cells[1]), screen.Faint.Sprintf("%s", cells[2]))
		}
	}
}

func (e *Explanation) legend(printed string) string {
	switch {
	case e.Replicas == 0:
		return "it reads nothing at zero replicas"
	case strings.HasPrefix(printed, "<"):
		return ""
	case strings.Contains(printed, "m/"):
		return "per replica, against the target; m is thousandths"
	case strings.HasSuffix(printed, "(avg)"):
		return "per replica, against the target"
	}
	return "against the target"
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
	table := [][]string{{"PARTITION", "START", "COMMITTED", "END", "LAG", "KEDA COUNTS", ""}}
	for _, r := range shown {
		start, committed, lag := blank, blank, blank
		if r.startKnown {
			start = number(r.Start)
		}
		if r.committed() {
			committed, lag = number(r.Committed), number(r.lag())
		}
		table = append(table, []string{fmt.Sprintf("%s/%d", r.Topic, r.ID), start, committed, number(r.End), lag, number(r.counted), r.remark()})
	}
	pad(table, []int{1, 2, 3, 4, 5})
	for i, cells := range table {
		line := screen.Plain.Sprintf("  %s", strings.Join(cells[:6], "  "))
		if i == 0 {
			line.Style = screen.Faint
		}
		if cells[6] == "" {
			s.Line(line, screen.Span{}) // The last span is the one that wraps.
		} else {
			s.Line(line, screen.Yellow.Sprintf("  %s", cells[6]))
		}
	}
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

// pad makes the cells of each column but the last equally wide, with the given columns set right.
func pad(table [][]string, right []int) {
	for column := 0; len(table) > 0 && column < len(table[0])-1; column++ {
		width := 0
		for _, cells := range table {
			width = max(width, utf8.RuneCountInString(cells[column]))
		}
		if !slices.Contains(right, column) {
			width = -width
		}
		for _, cells := range table {
			cells[column] = fmt.Sprintf("%*s", width, cells[column])
		}
	}
}

func (e *Explanation) writeOutlook(s *screen.Screen) {
	table := [][]string{{"If nothing changes", e.course(e.Outlook)}}
	if e.Outage != nil {
		table = append(table, []string{"If reads fail", e.course(e.Outage)})
	}
	pad(table, nil)
	for _, cells := range table {
		s.Line(screen.Plain.Sprintf("  %s  ", cells[0]), screen.Span{Text: cells[1]})
	}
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
			steps = append(steps, fmt.Sprintf("%d within %s", change.Replicas, period(change.Seconds)))
		}
	}
	return strings.Join(steps, ", ")
}

func (e *Explanation) writeActual(s *screen.Screen) {
	yes := map[bool]string{true: "yes", false: "no"}
	table := [][]string{{"", "PREDICTED", "ACTUAL"}, {"Active", yes[e.Active], yes[e.Actual.Active]}}
	for i, t := range e.Triggers {
		if printed, found := e.Actual.HPAPrints[i]; found {
			table = append(table, []string{t.Name, t.HPAPrints, printed})
		}
	}
	if printed, found := e.Actual.HPAPrints[Composite]; found && e.Composite != nil {
		table = append(table, []string{e.Composite.Name, e.Composite.HPAPrints, printed})
	}
	table = append(table, []string{"Desired replicas", number(e.Desired), number(e.Actual.Desired)})
	pad(table, nil)
	heading(s, fmt.Sprintf("In the cluster, with %d of %s ready", e.Actual.Ready, count(e.Actual.Replicas, "replica")))
	s.Line(screen.Faint.Sprintf("  %s", strings.Join(table[0], "  ")))
	differs := false
	for _, cells := range table[1:] {
		style := screen.Green
		if strings.TrimSpace(cells[1]) != cells[2] {
			style, differs = screen.Yellow, true
		}
		s.Line(screen.Plain.Sprintf("  %s  %s  ", cells[0], cells[1]), style.Sprintf("%s", cells[2]))
	}
	if differs {
		s.Line(screen.Span{Text: "  "}, screen.Faint.Sprintf("The cluster's figures date from its last poll and sync, and its HPA has a history, which the prediction lacks."))
	}
}
