package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// Verdict writes a run's verdict, cause, figures, expectations and findings and, if it failed, its trajectory.
func Verdict(w io.Writer, run *record.Run) error {
	s := screenOf(w)
	verdict := strings.ToUpper(string(run.Verdict))
	s.paragraph(s.paint(bold+";"+verdictColours[run.Verdict], verdict)+" ", len(verdict)+1, plain,
		fmt.Sprintf("%s · %s · seed %d", run.Scenario, human.Provenance(run), run.Seed))
	s.paragraph("  ", 2, bold, run.Cause)
	s.WriteString("\n")

	var rows [][]string
	for _, headline := range human.Headlines(run) {
		rows = append(rows, []string{headline.Label, headline.Value, headline.Note})
	}
	s.table(rows, 3, func(_, column int) string { return []string{plain, bold, dim}[column] })
	s.paragraph("  ", 2, dim, human.Ledger(run.Ledger))
	s.WriteString("\n")

	for _, outcome := range run.Expectations {
		colour := map[bool]string{true: green, false: red}[outcome.Passed]
		s.paragraph("  "+s.paint(colour, human.Mark(outcome.Passed))+" ", 4, plain, outcome.Limit+": "+outcome.Observed)
	}
	for _, finding := range run.Findings {
		s.WriteString("\n")
		s.paragraph("  "+s.paint(yellow, "!")+" ", 4, bold, finding.Rule+": "+finding.Message)
		s.paragraph("    ", 4, plain, finding.Evidence)
		s.paragraph("    ", 4, plain, "Try: "+finding.Advice)
	}
	if run.Calibration != nil {
		s.WriteString("\n# What the run measured of your consumer. In the scenario, it lets sim and tune go on from here.\n")
		s.WriteString(human.ConsumerBlock(*run.Calibration))
	}
	if run.Verdict == record.Failed {
		s.WriteString("\n")
		s.trajectory(run)
	}
	s.WriteString("\n")
	return s.flush(w)
}

// Comparison writes the median and range of each figure for each group.
func Comparison(w io.Writer, c *comparison.Comparison) error {
	s := screenOf(w)
	s.paragraph("", 0, bold, c.Title)
	for _, note := range c.Notes {
		s.paragraph("  ", 2, plain, note)
	}
	s.WriteString("\n")
	rows := [][]string{{"Median (range)"}, {"Verdict"}}
	for _, group := range c.Groups {
		rows[0], rows[1] = append(rows[0], group.Label), append(rows[1], group.Tally())
	}
	for _, row := range c.Rows() {
		cells := []string{row.Label}
		for _, cell := range row.Cells {
			cells = append(cells, cell.String())
		}
		rows = append(rows, cells)
	}
	s.table(rows, len(rows[0]), func(row, column int) string {
		switch {
		case row == 0:
			return bold
		case row == 1 && column > 0:
			return verdictColours[c.Groups[column-1].Worst().Verdict]
		}
		return plain
	})
	s.WriteString("\n")
	for _, group := range c.Groups {
		s.paragraph("  ", 2, dim, group.Label+": "+group.Provenance)
		if trouble := group.Trouble(); trouble != "" {
			s.paragraph("    ", 4, plain, trouble)
		}
	}
	s.WriteString("\n")
	return s.flush(w)
}
