package profile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lagrig/lagrig/internal/textfile"
	"github.com/lagrig/lagrig/loadgen/internal/quantity"
	"github.com/lagrig/lagrig/loadgen/trace"
)

// These limits are far above real use, and keep every time and count well within 64 bits.
const (
	maxRate     = 1e9
	maxDuration = 10 * 365 * 24 * time.Hour
	minPeriod   = time.Millisecond
)

// Options adjust how a profile is read. The zero value reads it as written.
type Options struct {
	// Dir is the folder that a trace's relative path starts from. Empty is the working directory.
	Dir string
	// Speed plays the profile that many times faster, at the same rates. Zero means 1.
	Speed float64
	// Scale multiplies every rate. Zero means 1.
	Scale float64
	// Series and Gaps settle what a trace leaves open, as in [trace.Options].
	Series string
	Gaps   trace.Fill
}

// Parse reads a profile:
//
//	500, 20k, 30/m, 100/h                     a constant rate, endless
//	max                                       as fast as possible
//	0:5s,800:30s,0:20s                        steps of RATE:DURATION; a last step without a duration is endless
//	100..2000:1m,2000:30s                     a linear ramp, then a step
//	sine:min=100,max=900,period=1m            a wave that starts at min
//	burst:base=50,peak=2k,every=1m,for=10s    base, with peak for the last 10s of every minute
//	@trace.csv                                a recorded curve
func Parse(text string, opts Options) (Profile, error) {
	text = strings.TrimSpace(text)
	p, err := parse(text, opts)
	if err != nil {
		return Profile{}, err
	}
	if speed, scale := cmp.Or(opts.Speed, 1), cmp.Or(opts.Scale, 1); speed != 1 || scale != 1 {
		if err := p.rescale(speed, scale); err != nil {
			return Profile{}, err
		}
	} else if !strings.HasPrefix(text, "@") {
		p.text = text
	}
	return p, p.measure()
}

func parse(text string, opts Options) (Profile, error) {
	name, arguments, _ := strings.Cut(text, ":")
	switch name = strings.ToLower(strings.TrimSpace(name)); {
	case text == "":
		return Profile{}, errors.New("no rate is given; try 500, 0:5s,800:30s or 100..2000:1m")
	case strings.EqualFold(text, "max"):
		return Profile{unpaced: true}, nil
	case text[0] == '@':
		return parseTrace(text[1:], opts)
	case name == "sine":
		return parseSine(arguments)
	case name == "burst":
		return parseBurst(arguments)
	}
	return parseSteps(text)
}

func parseTrace(path string, opts Options) (Profile, error) {
	points, err := trace.Read(textfile.Path(opts.Dir, path), trace.Options{Series: opts.Series, Gaps: opts.Gaps})
	if err != nil {
		return Profile{}, err
	}
	var p Profile
	for i, to := range points[1:] {
		if from := points[i]; to.At > from.At { // Two rows at one time are a step.
			p.pieces = append(p.pieces, Piece{Start: from.At, End: to.At, From: from.Rate, To: to.Rate})
		}
	}
	if p.last().End > maxDuration {
		return Profile{}, errTooLong
	}
	return p, nil
}

func parseSteps(text string) (Profile, error) {
	var p Profile
	steps := strings.Split(text, ",")
	for i, step := range steps {
		piece, err := parseStep(step, p.last().End, i == len(steps)-1)
		if err != nil && len(steps) > 1 {
			return Profile{}, fmt.Errorf("step %d (%q): %w", i+1, strings.TrimSpace(step), err)
		} else if err != nil {
			return Profile{}, err
		}
		p.pieces = append(p.pieces, piece)
	}
	return p, nil
}

func parseStep(step string, start time.Duration, last bool) (piece Piece, err error) {
	rates, length, timed := strings.Cut(step, ":")
	from, to, ramp := strings.Cut(rates, "..")
	if !ramp {
		to = from
	}
	piece = Piece{Start: start, End: Forever}
	if piece.From, err = parseRate(from); err != nil {
		return Piece{}, err
	}
	if piece.To, err = parseRate(to); err != nil {
		return Piece{}, err
	}
	if !timed {
		if ramp || !last {
			return Piece{}, fmt.Errorf("a duration is missing, as in %s:30s", strings.TrimSpace(rates))
		}
		return piece, nil
	}
	duration, err := parseDuration(length)
	if piece.End = start + duration; piece.End > maxDuration {
		return Piece{}, errTooLong
	}
	return piece, err
}

var errTooLong = errors.New("the profile lasts over 10 years")

var secondsPer = map[string]float64{"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}

func parseRate(text string) (float64, error) {
	number, unit, hasUnit := strings.Cut(text, "/")
	seconds := secondsPer[strings.ToLower(strings.TrimSpace(unit))]
	if hasUnit && seconds == 0 {
		return 0, fmt.Errorf("%q is not a rate per /s, /m or /h", text)
	}
	rate, err := quantity.Number(number)
	if err != nil {
		return 0, fmt.Errorf("%q is not a rate such as 500, 20k, 1.2M or 30/m", strings.TrimSpace(text))
	}
	return rate / max(seconds, 1), nil
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(text)))
	switch {
	case err != nil || duration <= 0:
		return 0, fmt.Errorf("%q is not a duration above zero with its unit, such as 30s, 5m or 1h30m", strings.TrimSpace(text))
	case duration > maxDuration:
		return 0, errTooLong
	}
	return duration, nil
}

func (p *Profile) rescale(speed, scale float64) error {
	switch {
	case p.unpaced:
		return errors.New("max has no curve to scale or speed up")
	case !(speed > 0 && scale > 0):
		return errors.New("speed and scale must be above zero")
	}
	for i := range p.pieces {
		piece := &p.pieces[i]
		piece.From, piece.To = piece.From*scale, piece.To*scale
		piece.Start = fromSeconds(piece.Start.Seconds() / speed)
		if piece.End != Forever {
			if piece.End = fromSeconds(piece.End.Seconds() / speed); piece.End > maxDuration {
				return errTooLong
			}
		}
	}
	return nil
}

// measure checks the limits, and notes the area before and after each piece.
func (p *Profile) measure() error {
	if p.repeats && p.last().End < minPeriod {
		return fmt.Errorf("the period is under %v", minPeriod)
	}
	var area float64
	for i := range p.pieces {
		piece := &p.pieces[i]
		switch {
		case !(piece.From <= maxRate && piece.To <= maxRate):
			return errors.New("the rate is over a billion records a second; use max for as fast as possible")
		case piece.End <= piece.Start:
			return errors.New("a step lasts under a nanosecond")
		}
		piece.before = area
		area = snap(area + piece.seconds()*(piece.From+piece.To)/2)
		piece.after = area
	}
	return nil
}
