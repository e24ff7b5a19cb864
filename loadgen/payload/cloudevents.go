package payload

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// EventContentType is the content-type header of a record whose value is a whole CloudEvent.
const EventContentType = "application/cloudevents+json"

// Data says what a payload's values are, which decides how an event carries them.
type Data int

const (
	// JSON values go in "data" as they are.
	JSON Data = iota
	// Letters are values that need no escaping, and go in "data" as a string.
	Letters
	// Binary values go in "data_base64".
	Binary
)

// Event describes a CloudEvents 1.0 envelope in the structured JSON mode, which is how Dapr publishes.
type Event struct {
	Type, Source string
}

// Wrap puts each value of p in an event.
func (e Event) Wrap(p Payload, data Data) Payload {
	opening, closing, body := `"application/json","data":`, `}`, p.parts
	switch data {
	case Letters:
		opening, closing = `"text/plain","data":"`, `"}`
	case Binary:
		opening, closing, body = `"application/octet-stream","data_base64":"`, `"}`, []part{inBase64(p)}
	}
	// Consumers drop an event whose ID they have seen. With the time in the ID, a second run is not taken for a
	// redelivery of the first.
	head := fmt.Sprintf(`{"specversion":"1.0","type":%s,"source":%s,"time":"`, quote(e.Type), quote(e.Source))
	upToNumber := perTime(func(dst []byte, t time.Time) []byte {
		dst = append(appendTimestamp(append(dst, head...), t), `","id":"`...)
		return append(strconv.AppendInt(dst, t.UnixMilli(), 36), '-')
	})
	return Payload{parts: slices.Concat([]part{upToNumber, sequence, literal(`","datacontenttype":` + opening)}, body, []part{literal(closing)})}
}

func inBase64(p Payload) part {
	return func(seed uint64) writer {
		maker := p.Maker(seed)
		var value, scratch []byte
		return func(dst []byte, r *Record) []byte {
			value, scratch = maker.Value(scratch[:0], r)
			return base64.StdEncoding.AppendEncode(dst, value)
		}
	}
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return quoted
}
