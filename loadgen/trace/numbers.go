package trace

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// number splits a cell into its digits and its unit.
	number = regexp.MustCompile(`^([-+]?[.,]?\d[\d.,'’\p{Zs}]*(?:[eE][-+]?\d+)?)\p{Zs}*([A-Za-z/ ]*)$`)
	// grouped matches digits whose one mark could as well separate thousands as start the decimals.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// rateUnit is a multiplier as Grafana prints it, then a unit of throughput.
	rateUnit = regexp.MustCompile(`^(k|K|M|Mil|G|B|Bil)? ?(?i:(?:c|ops?|io|req|rd|wr|msgs?|messages|rec|records|rows|events|evt)?/(s|sec|m|min)|[ceimorw]o?p([sm]))?$`)
	spacing  = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "\u2009", "", "'", "", "’", "")

	multipliers = map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "G": 1e9, "B": 1e9, "Bil": 1e9}
)

func isMissing(cell string) bool {
	return slices.Contains([]string{"", "-", "null", "nan", "n/a", "na", "#n/a", "none", "undefined", "no data"}, strings.ToLower(cell))
}

// isBare reports whether a cell holds only digits and points, as nearly all do. It is much faster than number.
func isBare(cell string) bool {
	return cell != "" && cell[0] != '.' && strings.TrimLeft(cell, "0123456789.") == ""
}

// rateOf turns a value with its unit into records a second.
func rateOf(value float64, unit string) (float64, error) {
	if unit == "" && value >= 0 {
		return value, nil
	}
	parts := rateUnit.FindStringSubmatch(unit)
	switch {
	case parts == nil || strings.HasPrefix(unit, "B/"):
		return 0, errors.New("is not in records a second or a minute")
	case value < 0:
		return 0, errors.New("is a negative rate")
	case strings.HasPrefix(strings.ToLower(parts[2]+parts[3]), "m"):
		value /= 60
	}
	// Twelve digits are more than any export has, and drop the error of multiplying 1.1 by 1000.
	return strconv.ParseFloat(strconv.FormatFloat(value*multipliers[parts[1]], 'g', 12, 64), 64)
}

// numbers reads a column, with NaN for a missing value.
func (t table) numbers(column int, convert func(value float64, unit string) (float64, error)) ([]float64, error) {
	digits, units := make([]string, len(t.rows)), make([]string, len(t.rows))
	for i, r := range t.rows {
		if isBare(r.cell(column)) {
			digits[i] = r.cell(column)
		} else if parts := number.FindStringSubmatch(r.cell(column)); parts != nil {
			digits[i], units[i] = spacing.Replace(parts[1]), parts[2]
		} else if !isMissing(r.cell(column)) {
			return nil, atLine(r.line, "%q is not a number", r.cell(column))
		}
	}
	normalize, err := t.notation(digits)
	if err != nil {
		return nil, err
	}
	values := slices.Repeat([]float64{math.NaN()}, len(t.rows))
	for i, r := range t.rows {
		if digits[i] == "" {
			continue
		}
		value, err := strconv.ParseFloat(normalize.Replace(digits[i]), 64)
		if err != nil {
			return nil, atLine(r.line, "%q is not a number", r.cell(column))
		}
		if values[i], err = convert(value, units[i]); err != nil {
			return nil, atLine(r.line, "%q %w", r.cell(column), err)
		}
	}
	return values, nil
}

var (
	decimalPoint = strings.NewReplacer(",", "")
	decimalComma = strings.NewReplacer(".", "", ",", ".")
)

// notation works out from a whole column whether its decimals follow a point or a comma.
func (t table) notation(column []string) (*strings.Replacer, error) {
	var shown *strings.Replacer
	doubtful := -1
	for i, digits := range column {
		switch this := notationOf(digits); {
		case this != nil && shown != nil && this != shown:
			return nil, atLine(t.rows[i].line, "%q uses point and comma differently from the rows above", digits)
		case this != nil:
			shown = this
		case t.separator != ',' && (t.separator == ';' || strings.Contains(digits, ",")) && grouped.MatchString(digits):
			doubtful = i
		}
	}
	switch {
	case shown != nil:
		return shown, nil
	case doubtful >= 0:
		return nil, atLine(t.rows[doubtful].line, "%q could have decimals or a thousands separator; export it without the separator, or with two decimals", column[doubtful])
	}
	return decimalPoint, nil
}

// notationOf returns the notation that a number proves, or nil.
func notationOf(digits string) *strings.Replacer {
	last := strings.LastIndexAny(digits, ".,")
	if last < 0 || last == len(digits)-4 && grouped.MatchString(digits) {
		return nil
	}
	// The last mark starts the decimals, unless it occurs more than once.
	if once := strings.IndexByte(digits, digits[last]) == last; once == (digits[last] == ',') {
		return decimalComma
	}
	return decimalPoint
}
