package profile

import (
	"fmt"
	"strconv"
	"strings"
)

// String returns text that [Parse] reads back as the same curve, with no options and no file. That is the text as
// it was written, unless it named a trace or was scaled.
func (p Profile) String() string {
	if p.text != "" {
		return p.text
	}
	if p.repeats {
		first, second := p.pieces[0], p.pieces[1]
		if first.eased {
			return fmt.Sprintf("sine:min=%s,max=%s,period=%v", number(first.From), number(first.To), second.End)
		}
		return fmt.Sprintf("burst:base=%s,peak=%s,every=%v,for=%v", number(first.From), number(second.From), second.End, second.End-second.Start)
	}
	steps := make([]string, len(p.pieces))
	for i, piece := range p.pieces {
		steps[i] = number(piece.From)
		if piece.To != piece.From {
			steps[i] += ".." + number(piece.To)
		}
		if piece.End != Forever {
			steps[i] += ":" + (piece.End - piece.Start).String()
		}
	}
	return strings.Join(steps, ",")
}

// MarshalText implements [encoding.TextMarshaler].
func (p Profile) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what MarshalText wrote. It opens no file, whatever the text says.
func (p *Profile) UnmarshalText(text []byte) (err error) {
	switch stored := strings.TrimSpace(string(text)); {
	case stored == "":
		*p = Profile{}
	case stored[0] == '@':
		err = fmt.Errorf("%q: a stored profile cannot name a file", stored)
	default:
		*p, err = Parse(stored, Options{})
	}
	return err
}

func number(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) }
