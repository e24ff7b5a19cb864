// Package markdown writes runs as GitHub-flavoured Markdown, for a pull request or a job summary.
package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

var signs = map[record.Verdict]string{record.Passed: "✅", record.Failed: "❌", record.Inconclusive: "⚠️"}

// Run summarises one run. seeds, which may be nil, holds the runs that it was the worst of.
func Run(run *record.Run, seeds *comparison.Comparison) string {
	var d document
	d.paragraph("### %s %s: %s", signs[run.Verdict], run.Scenario, string(run.Verdict))
	d.paragraph("%s", run.Cause)
	var labels, values []string
	for _, headline := range human.Headlines(run) {
		if run.Setup.Baseline != nil {
			headline.Value += " (" + headline.Note + ")"
		}
		labels, values = append(labels, headline.Label), append(values, headline.Value)
	}
	d.table(labels, [][]string{values})
	d.outcomes(run.Missed())
	for _, finding := range run.Findings {
		d.paragraph("> **%s**: %s %s\n>\n> Try: %s", finding.Rule, finding.Message, finding.Evidence, finding.Advice)
	}
	if held := slices.DeleteFunc(slices.Clone(run.Expectations), func(o record.Outcome) bool { return !o.Passed }); len(held) > 0 {
		d.folded(words.Count(len(held), "expectation")+" held", func() { d.outcomes(held) })
	}
	if seeds != nil && len(seeds.Groups) > 0 {
		d.folded("The worst of "+words.Count(len(seeds.Groups[0].Runs), "run"), func() { d.groups(seeds) })
	}
	d.paragraph("%s · seed %s · %s", human.Provenance(run), fmt.Sprint(run.Seed), human.Ledger(run.Ledger))
	if run.Setup.Command != "" {
		d.WriteString("    " + words.Line(run.Setup.Command) + "\n\n") // No text can end an indented code block.
	}
	return d.String()
}

// Index summarises several runs: a row for each, then in full those that did not pass.
func Index(runs []*record.Run) string {
	header := []string{"", "Scenario"}
	var rows [][]string
	var details []string
	for i, run := range runs {
		row := []string{signs[run.Verdict], run.Scenario}
		for _, headline := range human.Headlines(run) {
			if row = append(row, headline.Value); i == 0 {
				header = append(header, headline.Label)
			}
		}
		if rows = append(rows, row); run.Verdict != record.Passed {
			details = append(details, Run(run, nil))
		}
	}
	var d document
	d.paragraph("## %s", fmt.Sprintf("%d of %s passed", len(runs)-len(details), words.Count(len(runs), "scenario")))
	d.table(header, rows)
	return d.String() + strings.Join(details, "")
}

// Comparison gives the median and range of each figure for each group.
func Comparison(c *comparison.Comparison) string {
	var d document
	d.paragraph("### %s", c.Title)
	for _, note := range c.Notes {
		d.paragraph("%s", note)
	}
	d.groups(c)
	for _, group := range c.Groups {
		d.paragraph("**%s**: %s. %s", group.Label, group.Provenance, group.Trouble())
	}
	return d.String()
}

// document escapes all the text that it is given, except for formats.
type document struct{ strings.Builder }

func (d *document) paragraph(format string, texts ...string) {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = escape(text)
	}
	d.WriteString(strings.TrimSpace(fmt.Sprintf(format, args...)) + "\n\n")
}

func (d *document) table(header []string, rows [][]string) {
	for i, row := range slices.Insert(rows, 0, header) {
		for _, cell := range row {
			d.WriteString("| " + escape(cell) + " ")
		}
		if d.WriteString("|\n"); i == 0 {
			d.WriteString(strings.Repeat("|---", len(header)) + "|\n")
		}
	}
	d.WriteString("\n")
}

func (d *document) folded(summary string, body func()) {
	d.paragraph("<details><summary>%s</summary>", summary)
	body()
	d.paragraph("</details>")
}

func (d *document) outcomes(outcomes []record.Outcome) {
	var rows [][]string
	for _, outcome := range outcomes {
		rows = append(rows, []string{human.Mark(outcome.Passed), outcome.Limit, outcome.Observed})
	}
	if len(rows) > 0 {
		d.table([]string{"", "Expected", "Measured"}, rows)
	}
}

func (d *document) groups(c *comparison.Comparison) {
	header, verdicts := []string{"Median (range)"}, []string{"Verdict"}
	for _, group := range c.Groups {
		header, verdicts = append(header, group.Label), append(verdicts, signs[group.Worst().Verdict]+" "+group.Tally())
	}
	rows := [][]string{verdicts}
	for _, row := range c.Rows() {
		rows = append(rows, row.Texts())
	}
	d.table(header, rows)
}

var (
	// markup matches what Markdown gives a meaning: anywhere, at the start of a line, and in bare links and emoji.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$]|^[-+=]|^\\d+[.)]( |$)|:\\S|(?i:www)\\.")
	// references are linked by GitHub and GitLab even when escaped, so an invisible joiner splits them.
	references = regexp.MustCompile(`[@#!]\w`)
)

func escape(text string) string {
	text = references.ReplaceAllStringFunc(strings.TrimSpace(words.Line(text)), func(m string) string { return m[:1] + "\u2060" + m[1:] })
	return markup.ReplaceAllStringFunc(text, func(match string) string {
		var escaped strings.Builder
		for _, r := range match {
			if r < unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		return escaped.String()
	})
}
