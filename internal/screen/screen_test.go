package screen

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for _, c := range []struct {
		width  int
		colour bool
		want   string
	}{
		{0, false, "fix: one two three four five six seven \ufffd[2J\n"},
		{36, true, "\x1b[32mfix: \x1b[0mone two three four five six\n     seven \ufffd[2J\n"},
	} {
		var out strings.Builder
		s := New(&out)
		s.width, s.colour = c.width, c.colour
		s.Line(Green.Sprintf("fix: "), Plain.Sprintf("one two three four five six seven \x1b[2J"))
		if err := s.Flush(); err != nil || out.String() != c.want {
			t.Errorf("got %q, %v; want %q", out.String(), err, c.want)
		}
	}
}
