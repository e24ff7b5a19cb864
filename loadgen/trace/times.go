package trace

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/araddon/dateparse"
)

var (
	clockTime   = regexp.MustCompile(`^\d{1,2}:\d\d`)
	numericDate = regexp.MustCompile(`^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b,?`)
	headerUnit  = regexp.MustCompile(`(?i)(?:^|[^a-z])(ms|millis|milliseconds?|min|minutes?|hours?)(?:$|[^a-z])`)

	secondsPer = map[string]float64{
		"ms": 1e-3, "millis": 1e-3, "millisecond": 1e-3, "milliseconds": 1e-3, "s": 1, "sec": 1,
		"m": 60, "min": 60, "minute": 60, "minutes": 60, "h": 3600, "hour": 3600, "hours": 3600,
	}
)

// times reads the first column, as offsets from its first row. absolute says that it holds moments, as an export
// does, and not offsets that someone may have typed.
func (t table) times() (offsets []time.Duration, absolute bool, err error) {
	if first := t.rows[0].cell(0); number.MatchString(first) && !numericDate.MatchString(first) {
		return t.numericTimes()
	}
	monthFirst, monthErr := t.dates(true)
	if !slices.ContainsFunc(t.rows, func(r row) bool { return numericDate.MatchString(r.cell(0)) }) {
		return monthFirst, true, monthErr // No date can be read in two ways.
	}
	dayFirst, dayErr := t.dates(false)
	// If 01/02 is followed by 02/02, a day has passed and not a month: the shorter reading is the right one.
	if monthErr != nil && dayErr == nil || dayErr == nil && span(dayFirst) < span(monthFirst) {
		return dayFirst, true, nil
	}
	return monthFirst, true, monthErr
}

func span(offsets []time.Duration) time.Duration { return slices.Max(offsets) - slices.Min(offsets) }

func (t table) numericTimes() (offsets []time.Duration, absolute bool, err error) {
	hasUnits := false
	values, err := t.numbers(0, func(value float64, unit string) (float64, error) {
		if unit == "" {
			return value, nil
		}
		if hasUnits = true; secondsPer[unit] == 0 {
			return 0, errors.New("is not a time")
		}
		return value * secondsPer[unit], nil
	})
	if err != nil {
		return nil, false, err
	}
	first, last := values[0], values[len(values)-1]
	unit, absolute := epochUnit(first)
	if named := headerUnit.FindStringSubmatch(t.header.cell(0)); named != nil && !absolute && !hasUnits {
		unit = secondsPer[strings.ToLower(named[1])]
	}
	// Spreadsheets count days from 1900, which puts this century between these numbers.
	if first > 36_000 && first < 73_000 && first != last && math.Abs(last-first) < 0.05*float64(len(values)) {
		return nil, false, atLine(t.rows[0].line, "%q looks like a spreadsheet's day number; format the column as date and time", t.rows[0].cell(0))
	}
	for i, value := range values {
		seconds := (value - first) * unit
		if !(math.Abs(seconds) < 1e9) {
			return nil, false, atLine(t.rows[i].line, "%q is not a time like that of the first row", t.rows[i].cell(0))
		}
		offsets = append(offsets, time.Duration(math.Round(seconds*1e6))*time.Microsecond)
	}
	return offsets, absolute, nil
}

// epochUnit returns the unit, in seconds, that makes value a moment after 1973.
func epochUnit(value float64) (unit float64, isEpoch bool) {
	for _, unit := range []float64{1e-9, 1e-6, 1e-3, 1} {
		if value*unit >= 1e8 {
			return unit, true
		}
	}
	return 1, false
}

func (t table) dates(monthFirst bool) ([]time.Duration, error) {
	offsets := make([]time.Duration, len(t.rows))
	var first time.Time
	for i, r := range t.rows {
		moment, err := parseDate(r.cell(0), monthFirst)
		if i == 0 {
			first = moment
		}
		if offsets[i] = moment.Sub(first); err != nil || offsets[i].Abs() > 1e9*time.Second {
			return nil, atLine(r.line, "%q is not a time such as 90, 1700000000 or 2027-01-02 15:04:05", r.cell(0))
		}
	}
	return offsets, nil
}

func parseDate(text string, monthFirst bool) (time.Time, error) {
	text = strings.Join(strings.Fields(text), " ")
	if clockTime.MatchString(text) {
		text = "1/1/2000 " + text
	}
	order := "$2/$1/$3"
	if monthFirst {
		order = "$1/$2/$3"
	}
	if numericDate.MatchString(text) {
		text = numericDate.ReplaceAllString(text, order)
	}
	return dateparse.ParseIn(text, time.UTC)
}

func isDate(text string) bool {
	_, monthErr := parseDate(text, true)
	_, dayErr := parseDate(text, false)
	return monthErr == nil || dayErr == nil
}
