package explain

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// longestList is the most names that a sentence spells out.
const longestList = 24

// hidden stands for a name that comes from a Secret.
const hidden = "(from a Secret)"

// some joins names into a phrase, and counts those that are too many to read.
func some(names []string) string {
	if len(names) > longestList {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:longestList], ", "), number(len(names)-longestList))
	}
	return english.WordSeries(names, "and")
}

func number[N int | int64 | float64](n N) string { return humanize.Commaf(float64(n)) }

// rounded keeps a measured figure from looking exact.
func rounded(figure float64) string {
	if math.Abs(figure) >= 10 {
		return number(math.Round(figure))
	}
	return number(math.Round(figure*100) / 100)
}

func count[N int | int64](n N, noun string) string {
	return number(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

func period(seconds float64) string {
	const longest = 1e6 // Eleven days.
	switch {
	case seconds >= longest:
		return rounded(seconds/86400) + " days"
	case seconds >= 3600:
		return strings.TrimSuffix((time.Duration(seconds) * time.Second).Round(time.Minute).String(), "0s")
	}
	return rounded(seconds) + " s"
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
