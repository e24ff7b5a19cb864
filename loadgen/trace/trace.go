// Package trace reads a recorded rate curve, as Grafana or a spreadsheet exports it: time in the first column,
// records a second in another.
package trace

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagrig/lagrig/internal/textfile"
)

// Point is the rate at one time. The first is at 0.
type Point struct {
	At   time.Duration
	Rate float64
}

// Options settle what a file leaves open. Without them, such a file is refused.
type Options struct {
	// Series is the name of a column, its number from 1 after the time, or "sum".
	Series string
	Gaps   Fill
}

// Read returns a file's points in order of time. There are at least two times.
func Read(path string, opts Options) ([]Point, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	points, err := parse(string(text), opts)
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", path, at.line, at.error)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return points, nil
}

type lineError struct {
	error
	line int
}

func atLine(line int, format string, args ...any) error {
	return &lineError{fmt.Errorf(format, args...), line}
}

// sample is a point with its origin. A missing rate is NaN.
type sample struct {
	Point
	line int
}

func parse(text string, opts Options) ([]Point, error) {
	t, err := readTable(text)
	if err != nil {
		return nil, err
	}
	times, absolute, err := t.times()
	if err != nil {
		return nil, err
	}
	columns, err := t.choose(opts.Series)
	if err != nil {
		return nil, err
	}
	var points []Point
	for _, column := range columns {
		series, err := t.series(column, times)
		if err != nil {
			return nil, err
		}
		if series, err = fillGaps(series, absolute, opts.Gaps); err != nil {
			return nil, err
		}
		// Every series has the same times, so they fill to the same length.
		if points == nil {
			points = make([]Point, len(series))
		}
		for i, s := range series {
			points[i] = Point{s.At, points[i].Rate + s.Rate}
		}
	}
	return points, nil
}

// choose returns the columns to add up.
func (t table) choose(series string) ([]int, error) {
	var columns []int
	var names []string
	for column := 1; column < t.width; column++ {
		if slices.ContainsFunc(t.rows, func(r row) bool { return number.MatchString(r.cell(column)) }) {
			columns = append(columns, column)
			names = append(names, fmt.Sprintf("%d %q", len(columns), t.header.cell(column)))
		}
	}
	list := strings.ReplaceAll(strings.Join(names[:min(len(names), 10)], ", "), ` ""`, "")
	named := slices.IndexFunc(columns, func(column int) bool { return strings.EqualFold(t.header.cell(column), series) })
	position, _ := strconv.Atoi(series)
	switch {
	case len(columns) == 0:
		return nil, atLine(t.rows[0].line, "no column after the time holds a number; the time must be the first column")
	case series == "" && len(columns) == 1:
		return columns, nil
	case series == "":
		return nil, fmt.Errorf("it has %d series (%s); pick one by name or number with --series, or add them up with --series sum", len(columns), list)
	case named >= 0:
		return columns[named : named+1], nil
	case strings.EqualFold(series, "sum"):
		return columns, nil
	case position >= 1 && position <= len(columns):
		return columns[position-1 : position], nil
	}
	return nil, fmt.Errorf("it has no series %q; --series takes sum, or the name or number of one of %s", series, list)
}

// series returns a column's samples, oldest first and from time 0.
func (t table) series(column int, times []time.Duration) ([]sample, error) {
	rates, err := t.numbers(column, rateOf)
	if err != nil {
		return nil, err
	}
	samples := make([]sample, len(t.rows))
	for i, r := range t.rows {
		samples[i] = sample{Point{times[i], rates[i]}, r.line}
	}
	if times[0] > times[len(times)-1] {
		slices.Reverse(samples)
	}
	origin := samples[0].At
	for i := range samples {
		s := &samples[i]
		s.At -= origin
		switch {
		case i == 0:
		case s.At < samples[i-1].At:
			return nil, atLine(s.line, "the time is out of order; sort the rows, and export in UTC if the clocks changed")
		case s.At == samples[i-1].At && (t.width > 2 || i > 1 && s.At == samples[i-2].At):
			return nil, atLine(s.line, "the time repeats; give each series its own column, and export times with their seconds")
		}
	}
	if samples[len(samples)-1].At == 0 {
		return nil, errors.New("a curve needs rows for at least two times")
	}
	return samples, nil
}

func missing(s sample) bool { return math.IsNaN(s.Rate) }
