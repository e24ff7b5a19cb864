package payload

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lagrig/lagrig/loadgen/internal/draw"
)

const (
	fieldList = "{{seq}}, {{time}}, {{millis}}, {{key}}, {{uuid}}, {{int:1..100}}, {{decimal:0..9.99}}, {{text:20}} and {{pick:a|b|c}}"
	// maxTemplate is the size of the longest template, and of the longest text field, in bytes.
	maxTemplate = 1 << 20
	maxFields   = 1000
	// freshText is the longest text field that is made anew for each record. Longer ones come from a pool.
	freshText = 32
	// trialRecords is how many values are checked to be JSON.
	trialRecords = 16
)

// Template reads a JSON document in which these fields are filled in for each record:
//
//	{{seq}}              the record's number, from 0
//	{{time}}             its scheduled time, as 2027-01-02T15:04:05.000Z
//	{{millis}}           the same, in milliseconds since 1970
//	{{key}}              its key
//	{{uuid}}             a random UUID
//	{{int:1..100}}       a random whole number, both ends included
//	{{decimal:0..9.99}}  a random number with two decimals
//	{{text:20}}          that many random letters and digits
//	{{pick:a|b|c}}       one of the choices
//
// fresh means what it does in [Random], for long text fields.
func Template(text string, fresh bool) (Payload, error) {
	if len(text) > maxTemplate || strings.Count(text, "{{") > maxFields {
		return Payload{}, fmt.Errorf("a template can have %d KiB and %d fields at most", maxTemplate>>10, maxFields)
	}
	var p Payload
	size := 0
	for rest := strings.TrimSpace(text); rest != ""; {
		before, after, found := strings.Cut(rest, "{{")
		p.parts = append(p.parts, literal(before))
		if !found {
			break
		}
		inside, after, closed := strings.Cut(after, "}}")
		if !closed {
			return Payload{}, errors.New("a {{ is never closed")
		}
		part, err := field{purpose: "field " + strconv.Itoa(len(p.parts)), fresh: fresh, textSize: &size}.parse(inside)
		if err != nil {
			return Payload{}, fmt.Errorf("{{%s}}: %w", inside, err)
		}
		p.parts, rest = append(p.parts, part), after
	}
	return p, checkJSON(p)
}

func checkJSON(p Payload) error {
	maker := p.Maker(1)
	for n := range int64(trialRecords) {
		value, _ := maker.Value(nil, &Record{Number: n, Time: time.Unix(1e9, 0), Key: []byte("key-0")})
		if err := json.Unmarshal(value, new(json.RawMessage)); err != nil {
			return fmt.Errorf("it gives %.200s, which is not JSON (a field that gives text needs quotes around it): %w", value, err)
		}
	}
	return nil
}

// field is the place of one {{...}} in a template.
type field struct {
	// purpose gives the field random numbers of its own.
	purpose string
	fresh   bool
	// textSize adds up the template's text fields.
	textSize *int
}

func (f field) parse(text string) (part, error) {
	name, argument, hasArgument := strings.Cut(text, ":")
	name = strings.ToLower(strings.TrimSpace(name))
	if plain, ok := map[string]part{"seq": sequence, "time": timestamp, "millis": millis, "key": key, "uuid": uuid(f.purpose)}[name]; ok && !hasArgument {
		return plain, nil
	}
	switch name {
	case "int":
		return f.number(argument, 1, func(dst []byte, n int64) []byte { return strconv.AppendInt(dst, n, 10) })
	case "decimal":
		return f.number(argument, 100, appendHundredths)
	case "text":
		return f.text(argument)
	case "pick":
		return f.pick(argument)
	}
	return nil, errors.New("the fields are " + fieldList)
}

func sequence(uint64) writer {
	return func(dst []byte, r *Record) []byte { return strconv.AppendInt(dst, r.Number, 10) }
}

func key(uint64) writer {
	return func(dst []byte, r *Record) []byte { return append(dst, r.Key...) }
}

var (
	timestamp = perTime(appendTimestamp)
	millis    = perTime(func(dst []byte, t time.Time) []byte { return strconv.AppendInt(dst, t.UnixMilli(), 10) })
)

func appendTimestamp(dst []byte, t time.Time) []byte {
	return t.UTC().AppendFormat(dst, "2006-01-02T15:04:05.000Z")
}

// perTime formats once for all the records that share a scheduled time.
func perTime(format func([]byte, time.Time) []byte) part {
	return func(uint64) writer {
		var last time.Time
		text := format(nil, last)
		return func(dst []byte, r *Record) []byte {
			if r.Time != last { // Equal is slower, and a false miss only formats again.
				last, text = r.Time, format(text[:0], r.Time)
			}
			return append(dst, text...)
		}
	}
}

func uuid(purpose string) part {
	return func(seed uint64) writer {
		stream := draw.New(seed, purpose)
		return func(dst []byte, r *Record) []byte {
			var id [16]byte
			binary.BigEndian.PutUint64(id[:8], stream.At(2*r.Number))
			binary.BigEndian.PutUint64(id[8:], stream.At(2*r.Number+1))
			id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // Version 4, variant 1.
			text := [36]byte{8: '-', 13: '-', 18: '-', 23: '-'}
			hex.Encode(text[:8], id[:4])
			hex.Encode(text[9:13], id[4:6])
			hex.Encode(text[14:18], id[6:8])
			hex.Encode(text[19:23], id[8:10])
			hex.Encode(text[24:], id[10:])
			return append(dst, text[:]...)
		}
	}
}

// number draws whole multiples of 1/per from a range.
func (f field) number(bounds string, per float64, format func([]byte, int64) []byte) (part, error) {
	left, right, _ := strings.Cut(bounds, "..")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(left), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(right), 64)
	if lowErr != nil || highErr != nil || !(-1e15 <= low*per && low <= high && high*per <= 1e15) {
		return nil, errors.New("it needs a range LOW..HIGH of up to 15 digits, such as 1..100")
	}
	first := int64(math.Round(low * per))
	count := uint64(int64(math.Round(high*per)) - first + 1)
	return func(seed uint64) writer {
		stream := draw.New(seed, f.purpose)
		return func(dst []byte, r *Record) []byte { return format(dst, first+int64(stream.Below(r.Number, count))) }
	}, nil
}

func appendHundredths(dst []byte, n int64) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	return append(strconv.AppendInt(dst, n/100, 10), '.', '0'+byte(n/10%10), '0'+byte(n%10))
}

func (f field) text(length string) (part, error) {
	size, err := strconv.Atoi(strings.TrimSpace(length))
	if *f.textSize += size; err != nil || size < 1 || size > maxTemplate || *f.textSize > maxTemplate {
		return nil, fmt.Errorf("it needs a length, such as text:20; a template's text fields can have %d KiB in all", maxTemplate>>10)
	}
	return Random{Size: size, Text: true, Fresh: f.fresh || size <= freshText}.payload(f.purpose).parts[0], nil
}

func (f field) pick(list string) (part, error) {
	choices := strings.Split(list, "|")
	if len(choices) < 2 {
		return nil, errors.New("it needs choices, such as pick:new|paid|sent")
	}
	return func(seed uint64) writer {
		stream := draw.New(seed, f.purpose)
		return func(dst []byte, r *Record) []byte {
			return append(dst, choices[stream.Below(r.Number, uint64(len(choices)))]...)
		}
	}, nil
}
