// Package loadgen sends records to a Kafka topic on a timetable that a slow broker cannot shift.
//
// A [Spec] says what to send and when. [Spec.Compile] checks it and reads its files, [Connect] prepares a
// [Generator] for one topic, and [Generator.Run] sends. Every record's Kafka timestamp is its scheduled time.
package loadgen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/loadgen/payload"
	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/trace"
)

// DefaultSize is the size of a value when nothing else is said, in bytes.
const DefaultSize = 100

// Spec is a load as users write it: a scenario's load block, or loadgen's flags. Only Rate is required.
type Spec struct {
	// Rate is a profile, as [profile.Parse] reads it.
	Rate string `json:"rate" yaml:"rate"`
	// Speed plays the profile that many times faster. Scale multiplies its rates. Zero means 1.
	Speed float64 `json:"speed,omitempty" yaml:"speed,omitempty"`
	Scale float64 `json:"scale,omitempty" yaml:"scale,omitempty"`
	// Series picks one of a trace's several series by name or number, or is "sum".
	Series string `json:"series,omitempty" yaml:"series,omitempty"`
	// Gaps says what fills a gap in a trace: zero, hold or linear.
	Gaps string `json:"gaps,omitempty" yaml:"gaps,omitempty"`
	// Arrivals is even (the default) or poisson.
	Arrivals string `json:"arrivals,omitempty" yaml:"arrivals,omitempty"`

	// Keys is none (the default), uniform:N, zipf:N or hot:SHARE.
	Keys string `json:"keys,omitempty" yaml:"keys,omitempty"`

	// Size is the length of a random value in bytes. Zero means 100.
	Size int `json:"size,omitempty" yaml:"size,omitempty"`
	// Compressibility is the share of a random value, from 0 to 1, that compression can remove.
	Compressibility *float64 `json:"compressibility,omitempty" yaml:"compressibility,omitempty"`
	// PayloadFile holds sample values, in place of random ones.
	PayloadFile string `json:"payloadFile,omitempty" yaml:"payloadFile,omitempty"`
	// PayloadFormat is lines (the default) or binary: the whole file, or each file of a folder.
	PayloadFormat string `json:"payloadFormat,omitempty" yaml:"payloadFormat,omitempty"`
	// PayloadOrder is sequential (the default) or random.
	PayloadOrder string `json:"payloadOrder,omitempty" yaml:"payloadOrder,omitempty"`
	// Template is JSON with fields, as [payload.Template] reads it, or @FILE.
	Template string `json:"template,omitempty" yaml:"template,omitempty"`
	// SchemaID puts Schema Registry's framing before each value. Zero means none.
	SchemaID int `json:"schemaId,omitempty" yaml:"schemaId,omitempty"`
	// CloudEvents wraps each value in an event of EventType from EventSource.
	CloudEvents bool   `json:"cloudEvents,omitempty" yaml:"cloudEvents,omitempty"`
	EventType   string `json:"eventType,omitempty" yaml:"eventType,omitempty"`
	EventSource string `json:"eventSource,omitempty" yaml:"eventSource,omitempty"`
	// Headers go on every record.
	Headers map[string]string `json:"headers,omitempty" yaml:"headers,omitempty"`

	// Compression is none (the default), gzip, snappy, lz4 or zstd.
	Compression string `json:"compression,omitempty" yaml:"compression,omitempty"`
}

// FieldError is a problem with one field of a [Spec].
type FieldError struct {
	// Field is the name in YAML and JSON, such as payloadFile.
	Field string
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// FieldErrors are all the problems of a [Spec].
type FieldErrors []*FieldError

func (e FieldErrors) Error() string {
	lines := make([]string, len(e))
	for i, err := range e {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

// note adds err, unless it is nil.
func (e *FieldErrors) note(field string, err error) {
	if err != nil {
		*e = append(*e, &FieldError{field, err})
	}
}

// require notes the message unless ok.
func (e *FieldErrors) require(ok bool, field, message string) {
	if !ok {
		e.note(field, errors.New(message))
	}
}

// choice returns value in lower case, or the first choice if it is empty.
func (e *FieldErrors) choice(field, value string, choices ...string) string {
	chosen := cmp.Or(strings.ToLower(strings.TrimSpace(value)), choices[0])
	e.require(slices.Contains(choices, chosen), field, fmt.Sprintf("%q is not one of %s", value, strings.Join(choices, ", ")))
	return chosen
}

// Load is a checked [Spec] with its files read. It is immutable, and any number of runs can share it.
type Load struct {
	Profile profile.Profile
	Poisson bool
	Keys    keys.Distribution

	payload payload.Payload
	// longestSample is the size of the longest value that a file gave.
	longestSample int
	headers       []kgo.RecordHeader
	codec         kgo.CompressionCodec
}

// Values returns the values that a seed gives, for a sender other than [Generator].
func (l *Load) Values(seed uint64) *payload.Maker { return l.payload.Maker(seed) }

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// Compile checks the spec and reads its files, whose relative paths start from dir. An error is [FieldErrors].
func (s Spec) Compile(dir string) (*Load, error) {
	var (
		load     Load
		problems FieldErrors
		err      error
	)
	load.Profile = s.profile(dir, &problems)
	load.Poisson = problems.choice("arrivals", s.Arrivals, "even", "poisson") == "poisson"
	problems.require(!load.Poisson || !load.Profile.Unpaced(), "arrivals", "the rate max has no timetable to draw arrivals on")
	load.Keys, err = keys.Parse(s.Keys)
	problems.note("keys", err)
	compression := problems.choice("compression", s.Compression, "none", "gzip", "snappy", "lz4", "zstd")
	load.codec = codecs[compression]
	load.payload, load.longestSample = s.payload(dir, compression != "none", &problems)
	load.headers = s.headers(&problems)
	if len(problems) > 0 {
		return nil, problems
	}
	return &load, nil
}

func (s Spec) profile(dir string, problems *FieldErrors) profile.Profile {
	known := len(*problems)
	problems.require(s.Speed >= 0, "speed", "must be above zero")
	problems.require(s.Scale >= 0, "scale", "must be above zero")
	recorded := strings.HasPrefix(strings.TrimSpace(s.Rate), "@")
	problems.require(recorded || s.Series == "", "series", "applies only to a recorded rate, such as @trace.csv")
	problems.require(recorded || s.Gaps == "", "gaps", "applies only to a recorded rate, such as @trace.csv")
	if s.Gaps != "" {
		s.Gaps = problems.choice("gaps", s.Gaps, "zero", "hold", "linear")
	}
	if len(*problems) > known {
		return profile.Profile{}
	}
	p, err := profile.Parse(s.Rate, profile.Options{Dir: dir, Speed: s.Speed, Scale: s.Scale, Series: s.Series, Gaps: trace.Fill(s.Gaps)})
	problems.note("rate", err)
	return p
}

func (s Spec) headers(problems *FieldErrors) []kgo.RecordHeader {
	var headers []kgo.RecordHeader
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		problems.require(name != "", "headers", "a header has no name")
		headers = append(headers, kgo.RecordHeader{Key: name, Value: []byte(s.Headers[name])})
	}
	if _, given := s.Headers["content-type"]; s.CloudEvents && !given {
		headers = append(headers, kgo.RecordHeader{Key: "content-type", Value: []byte(payload.EventContentType)})
	}
	return headers
}
