// Package kind provides a Kubernetes cluster with Apache Kafka in it, on Docker or Podman.
//
// [Up] creates the cluster or finds it running, and any number of processes may use it at once. It has a kubeconfig
// of its own, and the user's is never read or written. A cluster that this package did not create is never changed.
//
// Images are the pinned official ones. Where those cannot be pulled, they are built from packages and cached.
package kind

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/internal/cache"
)

// DefaultName is the cluster's name unless another is chosen.
const DefaultName = "lagrig"

// Options describe a cluster. The zero value is ready to use.
type Options struct {
	// Name is the cluster's name. The default is $LAGRIG_CLUSTER, and then DefaultName.
	Name string
	// FromPackages builds images from packages and never pulls. LAGRIG_IMAGES=packages does the same.
	FromPackages bool
	// Binaries is a folder of static Linux builds of lagrig's programs. The default is libexec/ beside the
	// executable, and then a build of lagrig's source.
	Binaries string
	// Install allows missing prerequisites to be installed, which is possible as root on Debian.
	Install bool
	// Progress gets a line as each step starts and ends. Nil is silent.
	Progress io.Writer
}

// validName leaves room for kind's suffix in a host name.
var validName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$`)

func (o Options) withDefaults() (Options, error) {
	o.Name = cmp.Or(o.Name, os.Getenv("LAGRIG_CLUSTER"), DefaultName)
	if !validName.MatchString(o.Name) {
		return o, exit.BadInput.Errorf("cluster name %q: use up to 40 lower-case letters, digits and inner hyphens", o.Name)
	}
	switch source := os.Getenv("LAGRIG_IMAGES"); source {
	case "packages":
		o.FromPackages = true
	case "", "auto":
	default:
		return o, exit.BadInput.Errorf("LAGRIG_IMAGES is %q: use packages or auto", source)
	}
	return o, nil
}

// Kubeconfig returns the path of the cluster's kubeconfig, which exists while the cluster does.
func (o Options) Kubeconfig() (string, error) {
	o, err := o.withDefaults()
	if err != nil {
		return "", err
	}
	dir, err := cache.Dir("clusters")
	return filepath.Join(dir, o.Name+".kubeconfig"), err
}
