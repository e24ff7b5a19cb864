// Package quantity reads numbers as people type them.
package quantity

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// exponents are the suffixes of large numbers. A small m is missing because it could mean milli, mega or minute.
var exponents = map[byte]string{'k': "e3", 'K': "e3", 'M': "e6", 'G': "e9"}

// Number reads a finite number that is not negative, such as 500, 0.5, 1e6, 20k or 1.2M.
func Number(text string) (float64, error) {
	digits := strings.TrimSpace(text)
	if last := len(digits) - 1; last > 0 && exponents[digits[last]] != "" {
		// Parsing 1.1e3 gives exactly 1100, where multiplying 1.1 by 1000 does not.
		digits = strings.TrimSpace(digits[:last]) + exponents[digits[last]]
	}
	value, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		return 0, fmt.Errorf("%q is not a number such as 500, 0.5, 20k or 1.2M", text)
	case value < 0:
		return 0, fmt.Errorf("%q is negative", text)
	}
	return math.Abs(value), nil
}

// Share reads a fraction from 0 to 1, or a percentage.
func Share(text string) (float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := Number(digits)
	if percent {
		share /= 100
	}
	if err != nil || share > 1 {
		return 0, fmt.Errorf("%q is not a share from 0 to 1, such as 0.8 or 80%%", text)
	}
	return share, nil
}
