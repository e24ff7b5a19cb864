package explain

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// longestList is the most names that a sentence spells out.
const longestList = 24

// hidden stands for a name that comes from a Secret.
const hidden = "(from a Secret)"

func shown(name string, secret bool) string {
	if secret {
		return hidden
	}
	return name
}

// some joins names into a phrase, and counts those that are too many to read.
func some(names []string) string {
	if len(names) > longestList {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:longestList], ", "), number(len(names)-longestList))
	}
	return english.WordSeries(names, "and")
}

// number writes every digit, since the reader is to follow the arithmetic.
func number[N int | int64 | float64](n N) string { return humanize.Commaf(float64(n)) }
