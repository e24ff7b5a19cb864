// Package screen writes text for people to read: coloured and wrapped on a terminal, and plain, one statement to a
// line, in a pipe or a log.
package screen

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"

	"github.com/lagrig/lagrig/internal/words"
)

// Style is an ANSI graphic rendition.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "1;33"
	Cyan   Style = "36"
)

// Span is a run of text in one style.
type Span struct {
	Style Style
	Text  string
}

// Span gives text the style.
func (s Style) Span(text string) Span { return Span{s, text} }

// Spans gives each text the style.
func (s Style) Spans(texts ...string) []Span {
	spans := make([]Span, len(texts))
	for i, text := range texts {
		spans[i] = s.Span(text)
	}
	return spans
}

// Sprintf formats a span.
func (s Style) Sprintf(format string, args ...any) Span { return Span{s, fmt.Sprintf(format, args...)} }

// Screen buffers lines until Flush.
type Screen struct {
	out    *bufio.Writer
	colour bool
	width  int // 0 never wraps.
}

// widest is the most columns that text is wrapped to. Longer lines are hard to follow.
const widest = 120

// Terminal returns the columns of the terminal that w writes to, and whether it is to get colour. A pipe, a file and a
// terminal that cannot move its cursor have no columns.
func Terminal(w io.Writer) (columns int, colour bool) {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil || columns <= 0 {
		return 0, false
	}
	return columns, os.Getenv("NO_COLOR") == ""
}

// New writes to w, in colour if that is a terminal and NO_COLOR is not set.
func New(w io.Writer) *Screen {
	columns, colour := Terminal(w)
	return &Screen{out: bufio.NewWriter(w), width: min(columns, widest), colour: colour}
}

// Line writes one line. Its last span wraps, and continues below its own beginning.
func (s *Screen) Line(spans ...Span) {
	const narrowest = 30
	indent := 0
	for i, span := range spans {
		text := words.Line(span.Text) // A name from a user's file must not move the cursor or forge a line.
		if room := s.width - indent; i == len(spans)-1 && room >= narrowest {
			text = strings.ReplaceAll(wordwrap.WrapString(text, uint(room)), "\n", "\n"+strings.Repeat(" ", indent))
		}
		indent += utf8.RuneCountInString(text)
		if s.colour && span.Style != Plain {
			text = "\x1b[" + string(span.Style) + "m" + text + "\x1b[0m"
		}
		_, _ = s.out.WriteString(text) // Flush reports a failure.
	}
	_ = s.out.WriteByte('\n')
}

// Indented writes a line that begins with that many spaces.
func (s *Screen) Indented(columns int, spans ...Span) {
	s.Line(append(Plain.Spans(strings.Repeat(" ", columns)), spans...)...)
}

// Verbatim writes lines that are meant to be copied, and so are never wrapped.
func (s *Screen) Verbatim(text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(s.out, words.Line(strings.TrimSuffix(line, "\n")))
	}
}

// Table writes rows in indented columns, which are set left unless their index is in right. A row's last cell wraps.
func (s *Screen) Table(rows [][]Span, right ...int) {
	widths := map[int]int{}
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell.Text))
		}
	}
	for _, row := range rows {
		var line []Span
		gap := 0
		for column, cell := range row {
			before, after := 0, widths[column]-utf8.RuneCountInString(cell.Text)
			if slices.Contains(right, column) {
				before, after = after, before
			}
			if gap += 2 + before; cell.Text != "" { // Padding is written only before text, so no line ends in spaces.
				line, gap = append(line, Plain.Span(strings.Repeat(" ", gap)), cell), 0
			}
			gap += after
		}
		s.Line(line...)
	}
}

// Flush writes out what is buffered, and returns the first error of any write.
func (s *Screen) Flush() error { return s.out.Flush() }
