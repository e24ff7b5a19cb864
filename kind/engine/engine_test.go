package engine_test

import (
	"strings"
	"testing"

	"github.com/lagrig/lagrig/kind/engine"
	"github.com/lagrig/lagrig/kind/internal/fakepath"
)

func TestDetect(t *testing.T) {
	const (
		docker     = `echo Docker version 28.2.2`
		podman     = `echo podman version 4.3.1`
		clientOnly = `[ "$1" = --version ] && echo Docker version 28.2.2 || { echo Cannot connect to the daemon >&2; exit 1; }`
	)
	for name, tc := range map[string]struct {
		installed map[string]string
		setting   string
		want      engine.Engine
		wantErr   string
	}{
		"both answer":           {installed: map[string]string{"docker": docker, "podman": podman}, want: engine.Docker},
		"client with no daemon": {installed: map[string]string{"docker": clientOnly, "podman": podman}, want: engine.Podman},
		"docker is an alias":    {installed: map[string]string{"docker": podman, "podman": podman}, want: engine.Podman},
		"chosen":                {installed: map[string]string{"docker": docker, "podman": podman}, setting: "podman", want: engine.Podman},
		"chosen but silent":     {installed: map[string]string{"docker": clientOnly, "podman": podman}, setting: "docker", wantErr: "Cannot connect"},
		"none":                  {wantErr: "no container engine answers"},
		"unknown":               {setting: "lxc", wantErr: "use docker or podman"},
	} {
		t.Run(name, func(t *testing.T) {
			fakepath.Set(t, tc.installed)
			t.Setenv("LAGRIG_ENGINE", tc.setting)
			got, err := engine.Detect(t.Context())
			if got != tc.want || (err != nil && !strings.Contains(err.Error(), tc.wantErr)) {
				t.Errorf("got %q, %v; want %q, %q", got, err, tc.want, tc.wantErr)
			}
		})
	}
}
