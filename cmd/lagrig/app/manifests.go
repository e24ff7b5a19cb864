package app

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// manifestFlag holds the paths that stand in place of a scenario's own manifests.
type manifestFlag []string

func (m *manifestFlag) register(flags *pflag.FlagSet) {
	flags.StringArrayVar((*[]string)(m), "manifest", nil, "`file` or folder that holds the ScaledObject, in place of the scenario's; - is stdin")
}

// load returns nil if the flag was not given.
func (m *manifestFlag) load(stdin io.Reader) (*manifest.Set, error) {
	if len(*m) == 0 {
		return nil, nil
	}
	return manifest.Load(stdin, *m...)
}
