package view

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/grouplag"
	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

const (
	historyLength = 60
	historyHeight = 3
)

// Live shows a run's progress: as a block that is redrawn on a terminal, and as one line at a time elsewhere.
type Live struct {
	out   io.Writer
	topic string
	table timetable.Timetable

	last loadgen.Figures
	// history holds the latest rates of acknowledgement, and drawn counts the lines on screen.
	history []float64
	drawn   int
}

// NewLive returns a view that has shown nothing yet.
func NewLive(out io.Writer, topic string, table timetable.Timetable) *Live {
	return &Live{out: out, topic: topic, table: table}
}

// Show shows the figures, with rates since the last call. group may be nil.
func (l *Live) Show(f loadgen.Figures, group *grouplag.Status) {
	if f.Seconds == 0 {
		return
	}
	var offered, acknowledged float64
	if span := f.Seconds - l.last.Seconds; span > 0 {
		offered, acknowledged = float64(f.Scheduled-l.last.Scheduled)/span, float64(f.Acknowledged-l.last.Acknowledged)/span
	}
	l.last = f
	width, _ := screen.Terminal(l.out)
	if width == 0 {
		fmt.Fprintln(l.out, plainLine(f, acknowledged, group))
		return
	}
	l.history = append(l.history[max(0, len(l.history)+1-historyLength):], acknowledged)
	lines := []string{l.title(f)}
	for _, bar := range bars(l.history, historyHeight) {
		lines = append(lines, row("", bar))
	}
	lines = append(lines,
		row("rate", fmt.Sprintf("%s/s acknowledged, %s/s scheduled", words.Number(acknowledged), words.Number(max(0, offered)))),
		row("records", counts(f)),
		row("latency", percentiles(f.Latency)),
		row("behind", seconds(f.BehindSeconds)+" now, "+worstBehind(f)))
	if group != nil {
		lines = append(lines, row("group", lag(group)))
	}
	l.redraw(lines, width)
}

// Clear removes the block from a terminal.
func (l *Live) Clear() { l.redraw(nil, 0) }

func (l *Live) title(f loadgen.Figures) string {
	title := l.topic + "  " + seconds(math.Round(f.Seconds))
	if end := l.table.End(); end != profile.Forever {
		title += " of " + seconds(end.Seconds())
	}
	return title
}

func (l *Live) redraw(lines []string, width int) {
	var screen strings.Builder
	if l.drawn > 0 {
		fmt.Fprintf(&screen, "\r\x1b[%dA\x1b[J", l.drawn) // Up to the block's first line, then erase.
	}
	for _, line := range lines {
		fmt.Fprintf(&screen, "%.*s\n", width-1, line) // A line that wrapped would throw the count off.
	}
	l.drawn = len(lines)
	fmt.Fprint(l.out, screen.String())
}

func plainLine(f loadgen.Figures, acknowledged float64, group *grouplag.Status) string {
	line := fmt.Sprintf("t=%.1fs rate=%.0f/s scheduled=%d sent=%d acknowledged=%d failed=%d behind=%s",
		f.Seconds, acknowledged, f.Scheduled, f.Sent, f.Acknowledged, f.Failed, seconds(f.BehindSeconds))
	if f.Latency != nil {
		line += fmt.Sprintf(" p50=%s p99=%s", millis(f.Latency.P50), millis(f.Latency.P99))
	}
	if group != nil && group.Lag != nil {
		line += fmt.Sprintf(" lag=%d", *group.Lag)
	} else if group != nil {
		line += " lag=unknown"
	}
	return line
}
