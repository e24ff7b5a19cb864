package comparison

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// Row is one figure across the groups, in words.
type Row struct {
	Label string
	Cells []Cell
}

// Texts returns the label and then each cell.
func (r Row) Texts() []string {
	texts := []string{r.Label}
	for _, cell := range r.Cells {
		texts = append(texts, cell.String())
	}
	return texts
}

// Cell is one figure of one group.
type Cell struct {
	Median string
	// Range is empty if every run gave the same.
	Range string
}

func (c Cell) String() string {
	if c.Range == "" {
		return c.Median
	}
	return c.Median + " (" + c.Range + ")"
}

// Rows returns the table that every view shows. It leaves out the figures that are zero in every run.
func (c *Comparison) Rows() []Row {
	var rows []Row
	for _, figure := range record.Figures {
		row := Row{Label: words.Capital(figure.Label)}
		for _, group := range c.Groups {
			row.Cells = append(row.Cells, cell(figure.Unit, group.Spread(figure), len(group.Runs)))
		}
		if figure.Name == "lost" || slices.ContainsFunc(row.Cells, func(c Cell) bool { return c != Cell{Median: "0"} }) {
			rows = append(rows, row)
		}
	}
	return rows
}

func cell(unit record.Unit, spread Spread, runs int) Cell {
	var notes []string
	if low, high := human.Value(unit, spread.Min), human.Value(unit, spread.Max); low != high {
		notes = append(notes, low+" to "+high)
	}
	if spread.Unmeasured > 0 && spread.Unmeasured < runs {
		notes = append(notes, fmt.Sprintf("%s in %d of %d", human.NotMeasured, spread.Unmeasured, runs))
	}
	return Cell{human.Value(unit, spread.Median), strings.Join(notes, "; ")}
}

// Tally says how many of the group's runs passed.
func (g *Group) Tally() string { return fmt.Sprintf("%d of %d passed", g.Passed(), len(g.Runs)) }

// Trouble gives the cause of the group's worst run, or "" if all passed.
func (g *Group) Trouble() string {
	if worst := g.Worst(); worst.Verdict != record.Passed {
		return fmt.Sprintf("Seed %d: %s", worst.Seed, worst.Cause)
	}
	return ""
}
