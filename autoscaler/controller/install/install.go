// Package install renders the manifests that put the bundled controller in a cluster. It imports nothing of
// Kubernetes, so that whoever only applies them does not compile the controller.
package install

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"text/template"
)

// Name is that of the controller's Deployment, ServiceAccount, Role and Lease.
const Name = "lag-autoscaler"

// DefaultNamespace is where the controller runs unless told otherwise.
const DefaultNamespace = "lagrig-system"

// Options say what to install, and where.
type Options struct {
	// Image has the lag-autoscaler program as its entry point.
	Image string
	// PullPolicy defaults to IfNotPresent.
	PullPolicy string
	// Namespace defaults to DefaultNamespace.
	Namespace string
	// Confined serves only Namespace, which must exist, and makes nothing outside it.
	Confined bool
}

var (
	//go:embed controller.yaml
	controllerYAML     string
	controllerTemplate = template.Must(template.New("controller").Parse(controllerYAML))

	namespaceName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
)

// Controller returns the controller's RBAC and Deployment as a stream of YAML documents. It needs the CRDs.
func Controller(options Options) ([]byte, error) {
	options.Namespace = cmp.Or(options.Namespace, DefaultNamespace)
	options.PullPolicy = cmp.Or(options.PullPolicy, "IfNotPresent")
	if options.Image == "" {
		return nil, errors.New("the controller's image is not named")
	}
	if !namespaceName.MatchString(options.Namespace) {
		return nil, fmt.Errorf("%q is not a namespace name: use up to 63 lower-case letters, digits and hyphens", options.Namespace)
	}
	var out bytes.Buffer
	err := controllerTemplate.Execute(&out, options)
	return out.Bytes(), err
}
