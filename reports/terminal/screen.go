// Package terminal shows runs as text: their progress, their verdict and their trajectory.
package terminal

import (
	"io"
	"strings"
	"unicode/utf8"

	tty "github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// The parameters of the ANSI styles in use.
const (
	plain  = ""
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

var verdictColours = map[record.Verdict]string{record.Passed: green, record.Failed: red, record.Inconclusive: yellow}

// screen collects text for a writer. Only a terminal gets colour and wrapped lines, so that logs can be searched.
type screen struct {
	strings.Builder
	width  int // zero if it is no terminal
	colour bool
}

func screenOf(w io.Writer) *screen {
	width, colour := tty.Terminal(w)
	return &screen{width: width, colour: colour}
}

func (s *screen) paint(style, text string) string {
	if !s.colour || style == plain {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// paragraph writes text after lead, which takes up indent columns, and indents its further lines as far.
func (s *screen) paragraph(lead string, indent int, style, text string) {
	line := ""
	for word := range strings.FieldsSeq(human.Line(text)) {
		if s.width > 0 && line != "" && indent+length(line)+1+length(word) > min(s.width, tty.Widest) {
			s.WriteString(lead + s.paint(style, line) + "\n")
			lead, line = strings.Repeat(" ", indent), ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	s.WriteString(lead + s.paint(style, line) + "\n")
}

// table writes rows in columns. Those before firstRight are aligned left and the rest right.
func (s *screen) table(rows [][]string, firstRight int, style func(row, column int) string) {
	widths := map[int]int{}
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], length(cell))
		}
	}
	for i, row := range rows {
		line := ""
		for column, cell := range row {
			padding := strings.Repeat(" ", widths[column]-length(cell))
			if cell = s.paint(style(i, column), human.Line(cell)); column < firstRight {
				line += "  " + cell + padding
			} else {
				line += "  " + padding + cell
			}
		}
		s.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

func (s *screen) flush(w io.Writer) error {
	_, err := io.WriteString(w, s.String())
	return err
}

func length(text string) int { return utf8.RuneCountInString(text) }

// bar draws a share of width cells.
func bar(share float64, width int, full, empty string) string {
	filled := min(max(int(share*float64(width)+0.5), 0), width)
	return strings.Repeat(full, filled) + strings.Repeat(empty, width-filled)
}
