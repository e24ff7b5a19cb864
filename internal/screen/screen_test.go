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
		{0, false, "fix: one two three four five six seven  [2J\n"},
		{36, true, "\x1b[32mfix: \x1b[0mone two three four five six\n     seven  [2J\n"},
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

func TestTable(t *testing.T) {
	var out strings.Builder
	s := New(&out)
	s.Table([][]Span{Plain.Spans("name", "lag", "note"), Plain.Spans("é", "7", ""), Plain.Spans("", "1,200", "hot")}, 1)
	const want = `  name    lag  note
  é         7
        1,200  hot
`
	if err := s.Flush(); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
