// Package terminal shows runs as text: their progress, their verdict and their trajectory.
package terminal

import (
	"io"
	"strings"

	"github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

var verdictStyles = map[record.Verdict]screen.Style{
	record.Passed: screen.Green, record.Failed: screen.Red, record.Inconclusive: screen.Yellow,
}

// Verdict writes a run's verdict, cause, figures, expectations and findings and, if it failed, its trajectory.
func Verdict(w io.Writer, run *record.Run) error {
	s := screen.New(w)
	s.Line(verdictStyles[run.Verdict].Span(strings.ToUpper(string(run.Verdict))+" "),
		screen.Plain.Sprintf("%s · %s · seed %d", run.Scenario, human.Provenance(run), run.Seed))
	s.Indented(2, screen.Bold.Span(run.Cause))
	s.Line()

	var rows [][]screen.Span
	for _, h := range human.Headlines(run) {
		rows = append(rows, []screen.Span{screen.Plain.Span(h.Label), screen.Bold.Span(h.Value), screen.Faint.Span(h.Note)})
	}
	s.Table(rows)
	s.Indented(2, screen.Faint.Span(human.Ledger(run.Ledger)))
	s.Line()

	for _, outcome := range run.Expectations {
		style := screen.Red
		if outcome.Passed {
			style = screen.Green
		}
		s.Indented(2, style.Span(human.Mark(outcome.Passed)+" "), screen.Plain.Span(outcome.Limit+": "+outcome.Observed))
	}
	for _, finding := range run.Findings {
		s.Line()
		s.Indented(2, screen.Yellow.Span("! "), screen.Bold.Span(finding.Rule+": "+finding.Message))
		s.Indented(4, screen.Plain.Span(finding.Evidence))
		s.Indented(4, screen.Plain.Span("Try: "+finding.Advice))
	}
	if run.Calibration != nil {
		s.Line()
		s.Verbatim("# What the run measured of your consumer. In the scenario, it lets sim and tune go on from here.\n" +
			human.ConsumerBlock(*run.Calibration))
	}
	if run.Verdict == record.Failed {
		s.Line()
		writeTrajectory(s, run)
	}
	s.Line()
	return s.Flush()
}

// Comparison writes the median and range of each figure for each group.
func Comparison(w io.Writer, c *comparison.Comparison) error {
	s := screen.New(w)
	s.Line(screen.Bold.Span(c.Title))
	for _, note := range c.Notes {
		s.Indented(2, screen.Plain.Span(note))
	}
	s.Line()

	labels, verdicts := screen.Bold.Spans("Median (range)"), screen.Plain.Spans("Verdict")
	for _, group := range c.Groups {
		labels = append(labels, screen.Bold.Span(group.Label))
		verdicts = append(verdicts, verdictStyles[group.Worst().Verdict].Span(group.Tally()))
	}
	rows := [][]screen.Span{labels, verdicts}
	for _, row := range c.Rows() {
		rows = append(rows, screen.Plain.Spans(row.Texts()...))
	}
	s.Table(rows)
	s.Line()

	for _, group := range c.Groups {
		s.Indented(2, screen.Faint.Span(group.Label+": "+group.Provenance))
		if trouble := group.Trouble(); trouble != "" {
			s.Indented(4, screen.Plain.Span(trouble))
		}
	}
	s.Line()
	return s.Flush()
}
