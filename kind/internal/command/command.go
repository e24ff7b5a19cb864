// Package command runs other programs, and keeps what they said when they fail.
package command

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// tailLines of a failed command's output are enough to hold the cause.
const tailLines = 20

// Output runs a program and returns its standard output, trimmed.
func Output(ctx context.Context, name string, args ...string) (string, error) {
	return Run(exec.CommandContext(ctx, name, args...))
}

// Run is Output for a command that needs a folder or an environment of its own.
func Run(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w%s", strings.Join(cmd.Args, " "), err, Tail(stdout.String()+stderr.String()))
	}
	return strings.TrimSpace(stdout.String()), nil
}

// Tail returns the last lines of output, indented, to follow an error message.
func Tail(output string) string {
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
	lines = lines[max(0, len(lines)-tailLines):]
	return strings.Join(append([]string{""}, lines...), "\n    ")
}
