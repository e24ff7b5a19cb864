// Package words writes figures and names the way every message and view shows them.
package words

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Seconds writes a time or a length of time: "12 ms", "4.25 s", "45.3 s", "310 s", "12m30s", "3h20m", "46.3 days".
func Seconds(seconds float64) string {
	const day = 24 * 3600
	whole := int(math.Round(seconds))
	switch {
	case seconds >= 10*day:
		return Number(seconds/day) + " days"
	case seconds > 0 && seconds < 0.9995:
		return Number(seconds*1000) + " ms"
	case whole < 600:
		return Number(seconds) + " s"
	}
	var text strings.Builder
	for i, part := range []int{whole / 3600, whole / 60 % 60, whole % 60} {
		if part > 0 || i == 1 && whole > 3600 && whole%60 > 0 {
			fmt.Fprintf(&text, "%d%c", part, "hms"[i])
		}
	}
	return text.String()
}

// Number writes three significant digits, or every whole digit if there are more: "0.25", "45.3", "12,345".
func Number[N int | int64 | float64](n N) string {
	value, scale := float64(n), 1.0
	for scale < 1e6 && math.Abs(value*scale) < 100 {
		scale *= 10
	}
	return humanize.Commaf(math.Round(value*scale)/scale + 0) // Adding zero turns -0 into 0.
}

// Count writes a number of things: "1 replica", "1,200 records".
func Count[N int | int64 | float64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Number(n) + " " + thing
}

// Capital starts text with a capital letter, unless it starts with a percentile such as p99.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if second, _ := utf8.DecodeRuneInString(text[size:]); size == 0 || unicode.IsDigit(second) {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Line makes a user's text safe to print on one line of a terminal: control characters become spaces.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}
