package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/lagrig/lagrig/internal/screen"
	"github.com/lagrig/lagrig/internal/words"
)

var severityStyles = map[Severity]screen.Style{Error: screen.Red, Warning: screen.Yellow, Note: screen.Cyan}

// Print writes a finding. Its first line begins with FILE:LINE, which editors and terminals can follow.
func (f Finding) Print(s *screen.Screen) {
	var place screen.Span
	if f.File != "" {
		place = screen.Bold.Sprintf("%s: ", f.place())
	}
	s.Line(place, severityStyles[f.Severity].Sprintf("%s", f.Severity), screen.Faint.Sprintf(" [%s]", f.Rule))
	s.Indented(4, screen.Plain.Span(f.Problem))
	if f.InForce != "" {
		s.Line(screen.Faint.Span("    in force  "), screen.Plain.Span(f.InForce))
	}
	if f.Fix != "" {
		s.Line(screen.Green.Span("    fix       "), screen.Plain.Span(f.Fix))
	}
}

func (f Finding) place() string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// WriteText writes the findings that are at least as grave as least, and a summary of all.
func (r *Report) WriteText(w io.Writer, least Severity) error {
	s := screen.New(w)
	for _, finding := range r.Findings {
		if finding.Severity.Compare(least) <= 0 {
			finding.Print(s)
			s.Line()
		}
	}
	style, counts := screen.Green, []string(nil)
	for _, severity := range Severities {
		count := r.Count(severity)
		if count > 0 && counts == nil && severity != Note {
			style = severityStyles[severity]
		}
		if count > 0 {
			counts = append(counts, words.Count(count, string(severity)))
		}
	}
	verdict := strings.Join(counts, ", ")
	if r.Count(Error)+r.Count(Warning) == 0 && len(r.Objects) > 0 {
		verdict = strings.Join(append([]string{"No errors or warnings"}, counts...), "; ")
	}
	if len(r.Objects) > 0 {
		s.Line(style.Sprintf("%s.", verdict), screen.Plain.Sprintf(" Checked %s for KEDA %s.", r.scope(), r.version))
	}
	if r.unsized {
		s.Line(screen.Faint.Span("Add --partitions [TOPIC=]N to compare the replica counts with the partitions."))
	}
	return s.Flush()
}

func (r *Report) scope() string {
	objects := words.Count(len(r.Objects), "object")
	if r.scalers == 0 {
		return fmt.Sprintf("%s, with no ScaledObject among them,", objects)
	}
	return objects
}
