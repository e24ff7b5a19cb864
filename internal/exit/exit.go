// Package exit maps errors to the exit codes that every command shares.
package exit

import (
	"context"
	"errors"
	"fmt"
)

// Code is a process exit status. Scripts and CI gates rely on these values.
type Code int

const (
	// Passed means that everything asked for was done and held.
	Passed Code = 0
	// Failed means that the work was done and its verdict is negative.
	Failed Code = 1
	// BadInput means that a file or flag must change before anything can run.
	BadInput Code = 2
	// Environment means that a broker, cluster or disk failed, so there is no verdict.
	Environment Code = 3
	// Interrupted means that the user stopped the command.
	Interrupted Code = 130
)

type codedError struct {
	error
	code Code
}

func (e codedError) Unwrap() error { return e.error }

// Wrap marks err with the code. It returns nil for a nil error.
func (c Code) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return codedError{err, c}
}

// Errorf formats an error marked with the code.
func (c Code) Errorf(format string, args ...any) error {
	return c.Wrap(fmt.Errorf(format, args...))
}

// CodeOf returns the outermost code that err is marked with. An unmarked error blames the environment, so that
// nothing unforeseen is ever read as a verdict.
func CodeOf(err error) Code {
	var coded codedError
	switch {
	case err == nil:
		return Passed
	case errors.As(err, &coded):
		return coded.code
	case errors.Is(err, context.Canceled):
		return Interrupted
	default:
		return Environment
	}
}
