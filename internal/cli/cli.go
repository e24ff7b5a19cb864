// Package cli runs a command the way all of the project's programs do: errors are printed once, on stderr, and
// become exit codes.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	_ "golang.org/x/crypto/x509roots/fallback" // Our images hold one binary, and so no certificate authorities.

	"github.com/lagrig/lagrig/internal/exit"
)

// version is set by the linker in release builds.
var version string

// Version names this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// Streams are a process's standard streams. Results go to Out, progress and errors to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Main runs root as the process. The first SIGINT or SIGTERM cancels the command's context, so that it can clean
// up; a second one ends the process at once.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(int(Run(ctx, root, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr})))
}

// Run executes root with args and returns its exit code. Tests call it in process.
func Run(ctx context.Context, root *cobra.Command, args []string, streams Streams) exit.Code {
	started := false
	onStart(root, func() { started = true })
	root.Version = Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(append([]string{}, args...)) // Cobra reads nil as "use os.Args".
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exit.Passed
	case !started: // Cobra refused the flags or arguments.
		fmt.Fprintf(streams.Err, "%s: %v\nSee '%s --help'.\n", root.Name(), err, cmd.CommandPath())
		return exit.BadInput
	case ctx.Err() != nil:
		fmt.Fprintf(streams.Err, "%s: interrupted\n", root.Name())
		return exit.Interrupted
	default:
		fmt.Fprintf(streams.Err, "%s: %v\n", root.Name(), err)
		return exit.CodeOf(err)
	}
}

// onStart calls notify when cmd, or any command below it, gets past cobra's checks and starts its work.
func onStart(cmd *cobra.Command, notify func()) {
	if work := cmd.RunE; work != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			notify()
			return work(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, notify)
	}
}
