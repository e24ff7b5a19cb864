// Package view shows a load in the terminal: before, during and after its run.
package view

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/grouplag"
	"github.com/lagrig/lagrig/loadgen/latency"
)

const defaultWidth = 80

// Width returns the columns of the terminal that w writes to, or 80.
func Width(w io.Writer) int {
	columns, _ := screen.Terminal(w)
	return cmp.Or(columns, defaultWidth)
}

// Summary describes a finished run. group may be nil.
func Summary(s loadgen.Summary, group *grouplag.Status) string {
	title := fmt.Sprintf("%s in %s", s.Topic, seconds(s.Seconds))
	if s.Shard.Count > 1 {
		title += ", shard " + s.Shard.String()
	}
	if s.Interrupted {
		title += ", interrupted"
	}
	lines := []string{title, row("records", counts(s.Figures))}
	for _, cause := range slices.Sorted(maps.Keys(s.Failures)) {
		lines = append(lines, row("failed", humanize.Comma(s.Failures[cause])+": "+cause))
	}
	if s.Seconds > 0 {
		lines = append(lines, row("rate", fmt.Sprintf("%s/s and %s/s on average, with %s of CPU",
			words.Number(float64(s.Acknowledged)/s.Seconds), humanize.Bytes(uint64(float64(s.Bytes)/s.Seconds)), seconds(s.CPUSeconds))))
	}
	lines = append(lines, row("latency", percentiles(s.Latency)), row("behind", worstBehind(s.Figures)))
	if group != nil {
		lines = append(lines, row("group", lag(group)))
	}
	return strings.Join(lines, "\n") + "\n"
}

func row(label, text string) string { return fmt.Sprintf("  %-8s %s", label, text) }

func counts(f loadgen.Figures) string {
	return fmt.Sprintf("%s scheduled, %s sent, %s acknowledged, %s failed",
		humanize.Comma(f.Scheduled), humanize.Comma(f.Sent), humanize.Comma(f.Acknowledged), humanize.Comma(f.Failed))
}

func percentiles(p *latency.Percentiles) string {
	if p == nil {
		return "nothing acknowledged"
	}
	return fmt.Sprintf("p50 %s, p90 %s, p99 %s, p99.9 %s, max %s", millis(p.P50), millis(p.P90), millis(p.P99), millis(p.P999), millis(p.Max))
}

func worstBehind(f loadgen.Figures) string {
	text := seconds(f.MaxBehindSeconds) + " at most"
	if f.BehindCause != "" {
		text += ": " + f.BehindCause.Describe()
	}
	if f.ThrottledSeconds > 0 {
		text += " (throttled for " + seconds(f.ThrottledSeconds) + ")"
	}
	return text
}

func lag(g *grouplag.Status) string {
	now := "unknown"
	if g.Lag != nil {
		now = humanize.Comma(*g.Lag)
	}
	text := fmt.Sprintf("%s: lag %s, peak %s, %s", g.Name, now, humanize.Comma(g.PeakLag), words.Count(g.Members, "member"))
	if g.DrainSeconds != nil {
		text += ", drained in " + seconds(*g.DrainSeconds)
	}
	return text
}

func millis(ms float64) string { return seconds(ms / 1000) }

// seconds writes a time as the flags take it, with no space, to about three digits: 6.21ms, 1.5s, 2m10s, 3h.
func seconds(s float64) string {
	if s < 60 {
		s, _ = strconv.ParseFloat(strconv.FormatFloat(s, 'g', 3, 64), 64)
		return time.Duration(math.Round(s * 1e9)).String()
	}
	text := (time.Duration(math.Round(s)) * time.Second).String()
	return strings.Replace(strings.Replace(text, "m0s", "m", 1), "h0m", "h", 1)
}
