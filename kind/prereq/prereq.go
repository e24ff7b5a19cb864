// Package prereq checks that the programs a set-up needs are installed, and installs them where it may.
package prereq

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/kind/internal/command"
)

// Program is something that must be on PATH.
type Program struct {
	Name string
	// Debian lists the packages that provide it. Without any, Help says how to get it.
	Debian []string
	Help   string
}

// Packaged is a program that Debian's packages provide.
func Packaged(name string, packages ...string) Program { return Program{Name: name, Debian: packages} }

// Missing returns the programs that are not on PATH.
func Missing(programs ...Program) []Program {
	return slices.DeleteFunc(slices.Clone(programs), func(p Program) bool {
		_, err := exec.LookPath(p.Name)
		return err == nil
	})
}

// Check names each missing program, with the command that installs it.
func Check(programs ...Program) error {
	missing := Missing(programs...)
	if len(missing) == 0 {
		return nil
	}
	var names, advice []string
	for _, p := range missing {
		names = append(names, p.Name)
		if len(p.Debian) == 0 {
			advice = append(advice, p.Name+": "+p.Help)
		}
	}
	if packages := debianPackages(missing); len(packages) > 0 {
		advice = append(advice, installAdvice(packages))
	}
	return fmt.Errorf("not installed: %s\n  %s", strings.Join(slices.Compact(names), ", "), strings.Join(slices.Compact(advice), "\n  "))
}

func installAdvice(packages []string) string {
	apt := "apt-get update && apt-get install " + strings.Join(packages, " ")
	switch {
	case CanInstall():
		return "run 'lagrig kind prepare --install', or: " + apt
	case runtime.GOOS == "darwin":
		return "with Homebrew: brew install podman && podman machine init --now"
	default:
		return "on Debian or Ubuntu, as root: " + apt
	}
}

// CanInstall reports whether this is root on Debian or a system derived from it.
func CanInstall() bool {
	_, err := os.Stat("/etc/debian_version")
	return err == nil && os.Geteuid() == 0
}

// Install installs the Debian packages of programs.
func Install(ctx context.Context, programs ...Program) error {
	install := []string{"install", "--yes", "-o", "DPkg::Lock::Timeout=600"}
	for _, args := range [][]string{{"update"}, append(install, debianPackages(programs)...)} {
		cmd := exec.CommandContext(ctx, "apt-get", args...)
		cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		if _, err := command.Run(cmd); err != nil {
			return err
		}
	}
	return nil
}

func debianPackages(programs []Program) []string {
	var packages []string
	for _, p := range programs {
		packages = append(packages, p.Debian...)
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}
