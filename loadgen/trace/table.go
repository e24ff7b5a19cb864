package trace

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	maxRows = 1_000_000
	// maxPreamble is how many rows may stand above the data.
	maxPreamble = 50
)

// table is a file's header, if it has one, and the rows from the first that starts with a time.
type table struct {
	separator rune
	header    row
	rows      []row
	width     int
}

type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// comment leaves out spreadsheets' error values, such as #N/A and #DIV/0!.
var comment = regexp.MustCompile(`(?m)^#([^A-Z\n]|[A-Z][a-z]|$).*`)

// readTable uses the first separator that leads to a row of data. The comma comes late, since the other files may
// have decimal commas.
func readTable(text string) (table, error) {
	if last := strings.LastIndex("\n"+text, "\n#"); last >= 0 { // The search is slow, and comments stand near the top.
		line, _, _ := strings.Cut(text[last:], "\n")
		end := last + len(line)
		text = comment.ReplaceAllString(text[:end], "") + text[end:]
	}
	for _, separator := range "\t;|, " {
		if t, err := split(text, separator); err != nil || len(t.rows) > 0 {
			return t, err
		}
	}
	return table{}, errors.New("no row has a time (seconds, epoch seconds or milliseconds, or a date and time) and then a rate")
}

func split(text string, separator rune) (table, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	t := table{separator: separator}
	for above := 0; above < maxPreamble; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return t, err
		}
		r := row{cells: trim(cells)}
		r.line, _ = reader.FieldPos(0)
		switch {
		case len(r.cells) == 0:
		case len(t.rows) == maxRows:
			return t, fmt.Errorf("it has over %d rows; export it with a longer interval", maxRows)
		case len(t.rows) > 0 || len(cells) > 1 && isData(r, t.header):
			if len(t.header.cells) > 1 && len(r.cells) > len(t.header.cells) {
				return t, atLine(r.line, "the row has more columns than the header; put quotes around a number with a comma in it")
			}
			t.rows, t.width = append(t.rows, r), max(t.width, len(r.cells))
		default:
			t.header = r
			above++
		}
	}
	return t, nil
}

// trim drops the spaces around cells, and the empty cells at the end.
func trim(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

var (
	startsWithDigit = regexp.MustCompile(`^-?\d`)
	plainNumber     = regexp.MustCompile(`^-?[\d.]+$`)
)

// isData tells the first row of data from a title or a header. A row counts even if its time or its rate is
// mistyped, so that it is reported and not skipped.
func isData(r, above row) bool {
	if first := r.cells[0]; plainNumber.MatchString(first) || isDate(first) {
		return true
	}
	hasFigure := func(r row) bool { return slices.ContainsFunc(r.cells, number.MatchString) }
	underHeader := len(above.cells) == len(r.cells) && !hasFigure(above)
	return hasFigure(row{cells: r.cells[1:]}) && (underHeader || startsWithDigit.MatchString(r.cells[0]))
}
