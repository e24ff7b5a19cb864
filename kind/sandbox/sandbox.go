// Package sandbox runs containers on build machines that are themselves confined. Docker cannot start a kind node
// there, so Podman does, in a network namespace with no route out. The work is in sandbox.sh, which the Makefile
// shares.
package sandbox

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/lagrig/lagrig/internal/exit"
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
	argv := invocation("needed")
	output, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput()
	exited, _ := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return true, nil
	case exited == nil:
		return false, err
	case exited.ExitCode() == 1:
		return false, nil
	default: // The script exits with the project's codes.
		return false, exit.Code(exited.ExitCode()).Errorf("%s", bytes.TrimSpace(output))
	}
}

// Exec replaces this process with a command, which runs in the sandbox if one is needed. It returns only an error.
func Exec(argv []string) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return err
	}
	return syscall.Exec(bash, append(invocation("run"), argv...), os.Environ())
}
