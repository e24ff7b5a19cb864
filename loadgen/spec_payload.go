package loadgen

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/lagrig/lagrig/internal/textfile"
	"github.com/lagrig/lagrig/loadgen/payload"
)

// payload builds the spec's values. compressed says that a codec will see them.
func (s Spec) payload(dir string, compressed bool, problems *FieldErrors) (p payload.Payload, longestSample int) {
	known := len(*problems)
	s.checkPayload(problems)
	if len(*problems) > known {
		return payload.Payload{}, 0
	}
	data := payload.JSON
	switch {
	case s.Template != "":
		p = s.template(dir, compressed, problems)
	case s.PayloadFile != "":
		p, data, longestSample = s.samples(dir, problems)
	default:
		random := payload.Random{Size: cmp.Or(s.Size, DefaultSize), Fresh: compressed, Text: s.CloudEvents}
		if s.Compressibility != nil {
			random.Fresh, random.Compressibility = true, *s.Compressibility
		}
		p, data = random.Payload(), payload.Letters
	}
	switch {
	case s.CloudEvents:
		p = payload.Event{Type: cmp.Or(s.EventType, "com.dapr.event.sent"), Source: cmp.Or(s.EventSource, "loadgen")}.Wrap(p, data)
		longestSample += longestSample/3 + len(s.EventType) + len(s.EventSource) // Base64 at worst.
	case s.SchemaID > 0:
		p = p.Framed(uint32(s.SchemaID))
	}
	return p, longestSample
}

// checkPayload refuses settings that are out of range, or that would have no effect.
func (s Spec) checkPayload(problems *FieldErrors) {
	const randomOnly = "applies only to random values, not to a template (which has {{text:N}}) or a payload file"
	random := s.Template == "" && s.PayloadFile == ""
	problems.require(s.Template == "" || s.PayloadFile == "", "template", "cannot be combined with a payload file")
	problems.require(s.Size >= 0 && s.Size <= payload.MaxSize, "size", fmt.Sprintf("must be from 1 to %d bytes", payload.MaxSize))
	problems.require(random || s.Size == 0, "size", randomOnly)
	if c := s.Compressibility; c != nil {
		problems.require(*c >= 0 && *c <= 1, "compressibility", "must be from 0 to 1")
		problems.require(random, "compressibility", randomOnly)
	}
	problems.require(s.PayloadFile != "" || s.PayloadFormat == "", "payloadFormat", "needs a payload file")
	problems.require(s.PayloadFile != "" || s.PayloadOrder == "", "payloadOrder", "needs a payload file")
	problems.require(s.SchemaID >= 0 && s.SchemaID <= math.MaxInt32, "schemaId", "must be from 1 to 2147483647")
	problems.require(s.SchemaID == 0 || !s.CloudEvents, "schemaId", "cannot be combined with CloudEvents, whose readers expect plain JSON")
	problems.require(s.CloudEvents || s.EventType == "", "eventType", "needs CloudEvents turned on")
	problems.require(s.CloudEvents || s.EventSource == "", "eventSource", "needs CloudEvents turned on")
}

func (s Spec) template(dir string, compressed bool, problems *FieldErrors) payload.Payload {
	text, place := s.Template, ""
	if path, ok := strings.CutPrefix(text, "@"); ok {
		content, err := textfile.Read(textfile.Path(dir, path))
		if err != nil {
			problems.note("template", err)
			return payload.Payload{}
		}
		text, place = string(content), path+": "
	}
	p, err := payload.Template(text, compressed)
	if err != nil {
		problems.note("template", fmt.Errorf("%s%w", place, err))
	}
	return p
}

func (s Spec) samples(dir string, problems *FieldErrors) (p payload.Payload, data payload.Data, longest int) {
	read := payload.ReadLines
	if problems.choice("payloadFormat", s.PayloadFormat, "lines", "binary") == "binary" {
		read = payload.ReadBinary
	}
	shuffled := problems.choice("payloadOrder", s.PayloadOrder, "sequential", "random") == "random"
	samples, err := read(textfile.Path(dir, s.PayloadFile))
	if err != nil {
		problems.note("payloadFile", err)
		return p, data, 0
	}
	if s.CloudEvents && !samples.JSON() {
		data = payload.Binary
	}
	if shuffled {
		return samples.AtRandom(), data, samples.Longest()
	}
	return samples.InOrder(), data, samples.Longest()
}
