package view

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

const (
	chartHeight   = 8
	maxChartWidth = 100
)

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// Plan is what a run would send. With the rate max, whatever depends on the broker's speed is nil.
type Plan struct {
	Scheduled *int64   `json:"scheduled"`
	Seconds   *float64 `json:"seconds"`
	PeakRate  *float64 `json:"peakRate"`
	// Bytes is the size of all values. For values of varying size it is estimated from a sample.
	Bytes *int64 `json:"bytes"`

	table timetable.Timetable
}

// NewPlan describes a timetable that has an end, for values of a mean size.
func NewPlan(table timetable.Timetable, valueSize float64) Plan {
	p := Plan{table: table}
	if total := table.Total(); total != timetable.Unbounded && (!table.Profile.Unpaced() || table.Duration == 0) {
		p.Scheduled, p.Bytes = &total, new(int64(min(math.Round(float64(total)*valueSize), math.MaxInt64/2)))
	}
	if end := table.End(); end != profile.Forever && (!table.Profile.Unpaced() || table.Count == 0) {
		p.Seconds = new(end.Seconds())
	}
	if !table.Profile.Unpaced() {
		p.PeakRate = new(table.Profile.Peak(max(table.End(), 1)) / float64(table.Shard.Stride()))
	}
	return p
}

// Draw returns the curve and the totals, for a terminal of that width.
func (p Plan) Draw(width int) string {
	var totals []string
	if p.Scheduled != nil {
		totals = append(totals, fmt.Sprintf("%s records (%s)", humanize.Comma(*p.Scheduled), humanize.Bytes(uint64(*p.Bytes))))
	}
	if p.Seconds != nil {
		totals = append(totals, seconds(*p.Seconds))
	}
	if p.PeakRate == nil {
		return strings.Join(append(totals, "as fast as the broker takes them\n"), ", ")
	}
	top := words.Number(*p.PeakRate) + "/s"
	columns := peaks(p.table, max(10, min(width, maxChartWidth)-len(top)-3))
	var chart strings.Builder
	for i, bar := range bars(columns, chartHeight) {
		label, axis := "", "│"
		if i == 0 {
			label, axis = top, "┤"
		}
		fmt.Fprintf(&chart, "%*s %s%s\n", len(top), label, axis, strings.TrimRight(bar, " "))
	}
	middle, half := seconds(*p.Seconds/2), len(columns)/2
	fmt.Fprintf(&chart, "%*s └%s┬%s┐\n", len(top), "0", strings.Repeat("─", half), strings.Repeat("─", len(columns)-half-2))
	left := half + len(middle)/2
	fmt.Fprintf(&chart, "%*s  0%*s%*s\n\n", len(top), "", left, middle, len(columns)-left-1, seconds(*p.Seconds))
	return chart.String() + strings.Join(totals, " in ") + ", peak " + top + "\n"
}

// peaks cuts the run into columns and returns the highest rate in each, so that no burst is too short to show.
func peaks(table timetable.Timetable, count int) []float64 {
	const maxPieces = 2_000_000
	columns := make([]float64, count)
	span := max(table.End()/time.Duration(count), 1)
	seen := 0
	for piece := range table.Profile.Pieces(table.End()) {
		if seen++; seen > maxPieces { // Only a shape that repeats gets here, and every column holds many cycles.
			return slices.Repeat([]float64{table.Profile.Peak(table.End())}, count)
		}
		for i := int(piece.Start / span); i < count && time.Duration(i)*span < piece.End; i++ {
			from, to := max(piece.Start, time.Duration(i)*span), min(piece.End, time.Duration(i+1)*span)
			columns[i] = max(columns[i], table.Profile.Rate(from), table.Profile.Rate(to-1))
		}
	}
	return columns
}

// bars draws values as columns of block characters, top row first. Anything above zero shows.
func bars(values []float64, height int) []string {
	top := slices.Max(values)
	rows := make([]string, height)
	for row := range rows {
		cells := make([]rune, len(values))
		for i, value := range values {
			level := 0
			if value > 0 {
				level = max(1, int(math.Round(value/top*float64(height*8))))
			}
			cells[i] = eighths[min(max(level-(height-1-row)*8, 0), 8)]
		}
		rows[row] = string(cells)
	}
	return rows
}
