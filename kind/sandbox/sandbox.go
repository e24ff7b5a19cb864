// Package sandbox runs containers on build machines that are themselves confined. Docker cannot start a kind node
// there, so Podman does, in a network namespace with no route out. The work is in sandbox.sh, which the Makefile
// shares.
package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/lagrig/lagrig/kind/internal/command"
)

//go:embed sandbox.sh
var script string

func invocation(args ...string) []string {
	return append([]string{"bash", "-c", script, "sandbox.sh"}, args...)
}

// Inside reports whether this process is in the sandbox, where nothing can be downloaded.
func Inside() bool { return os.Getenv("LAGRIG_SANDBOX") == "inside" }

// Needed reports whether containers on this machine must run in the sandbox.
func Needed(ctx context.Context) (bool, error) {
	if Inside() {
		return true, nil
	}
	err := run(ctx, "needed")
	if exited, ok := errors.AsType[*exec.ExitError](err); ok && exited.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}

// Remove removes the sandbox, if there is one, with its containers and images.
func Remove(ctx context.Context) error { return run(ctx, "remove") }

func run(ctx context.Context, verb string) error {
	argv := invocation(verb)
	if output, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("sandbox.sh %s: %w%s", verb, err, command.Tail(string(output)))
	}
	return nil
}

// Exec replaces this process with a command, which runs in the sandbox if one is needed. It returns only an error.
func Exec(argv []string) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return err
	}
	return syscall.Exec(bash, append(invocation("run"), argv...), os.Environ())
}
