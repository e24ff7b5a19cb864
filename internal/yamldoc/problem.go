package yamldoc

import (
	"fmt"
	"strings"

	"github.com/lagrig/lagrig/internal/exit"
)

// Kind sorts problems for callers that treat some of them differently.
type Kind int

const (
	// Invalid is a value, or a whole file, that cannot be used.
	Invalid Kind = iota
	// UnknownKey is a key that nothing reads. The rest of the document is still decoded.
	UnknownKey
	// RepeatedKey is a key given twice in one mapping. The last one is decoded.
	RepeatedKey
)

// Problem is one fault in a file.
type Problem struct {
	File  string
	Line  int    // 0 if the fault has no one place.
	Path  string // Such as "topics[1].load.rate"; empty for the document itself.
	Cause string
	Kind  Kind
	// Nearest is the valid key that an unknown one is close to, if any.
	Nearest string
}

func (p Problem) Error() string {
	place := p.File
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Path != "" {
		place += ": " + p.Path
	}
	return place + ": " + p.Cause
}

// Problems are all the faults found in some input, printed one to a line.
type Problems []Problem

func (ps Problems) Error() string {
	const shown = 50
	lines := make([]string, 0, shown+1)
	for _, p := range ps[:min(len(ps), shown)] {
		lines = append(lines, p.Error())
	}
	if len(ps) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-shown))
	}
	return strings.Join(lines, "\n")
}

// Err returns nil if there are no problems, and otherwise all of them, marked as bad input. errors.As finds them again.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return exit.BadInput.Wrap(ps)
}
