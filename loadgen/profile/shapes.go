package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

func parseSine(text string) (Profile, error) {
	a := parseArguments(text, "sine:min=100,max=900,period=1m", "min", "max", "period")
	low, high, period := a.rate("min"), a.rate("max"), a.duration("period")
	if a.err == nil && low > high {
		a.err = errors.New("sine: min is above max")
	}
	return Profile{repeats: true, pieces: []Piece{
		{End: period / 2, From: low, To: high, eased: true},
		{Start: period / 2, End: period, From: high, To: low, eased: true},
	}}, a.err
}

func parseBurst(text string) (Profile, error) {
	a := parseArguments(text, "burst:base=50,peak=2k,every=1m,for=10s", "base", "peak", "every", "for")
	base, peak, every, length := a.rate("base"), a.rate("peak"), a.duration("every"), a.duration("for")
	if a.err == nil && length >= every {
		a.err = errors.New("burst: for must be shorter than every")
	}
	return Profile{repeats: true, pieces: []Piece{
		{End: every - length, From: base, To: base},
		{Start: every - length, End: every, From: peak, To: peak},
	}}, a.err
}

// arguments are a shape's NAME=VALUE pairs, with the first error met in reading them.
type arguments struct {
	values  map[string]string
	example string
	err     error
}

func parseArguments(text, example string, names ...string) *arguments {
	a := &arguments{values: map[string]string{}, example: example}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if _, twice := a.values[name]; twice {
			a.note(name, errors.New("is given twice"))
		} else if name != "" && !slices.Contains(names, name) {
			a.note(name, fmt.Errorf("is not one of %s", strings.Join(names, ", ")))
		}
		a.values[name] = value
	}
	for _, name := range names {
		if a.values[name] == "" {
			a.note(name, errors.New("is missing"))
		}
	}
	return a
}

func (a *arguments) note(name string, err error) {
	if a.err == nil && err != nil {
		a.err = fmt.Errorf("%s: %w (the form is %s)", name, err, a.example)
	}
}

func (a *arguments) rate(name string) float64 {
	rate, err := parseRate(a.values[name])
	a.note(name, err)
	return rate
}

func (a *arguments) duration(name string) time.Duration {
	duration, err := parseDuration(a.values[name])
	a.note(name, err)
	return duration
}
