package install_test

import (
	"bytes"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/controller/install"
)

type object struct {
	Kind     string
	Metadata struct{ Namespace string }
}

func objects(manifests []byte) (all []object) {
	decoder := yaml.NewDecoder(bytes.NewReader(manifests))
	for o := (object{}); decoder.Decode(&o) == nil; o = (object{}) {
		all = append(all, o)
	}
	return all
}

func TestAConfinedControllerMakesNothingOutsideItsNamespace(t *testing.T) {
	manifests, err := install.Controller(install.Options{Image: "x\n---\nkind: Pod", Namespace: "123", Confined: true})
	if err != nil {
		t.Fatal(err)
	}
	var kinds []string
	for _, o := range objects(manifests) {
		if kinds = append(kinds, o.Kind); o.Metadata.Namespace != "123" {
			t.Errorf("a %s is in namespace %q", o.Kind, o.Metadata.Namespace)
		}
	}
	if want := []string{"ServiceAccount", "Role", "RoleBinding", "Role", "RoleBinding", "Deployment"}; !slices.Equal(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
	if crds := objects(install.CRDs()); len(crds) != 3 {
		t.Errorf("got %d CRDs, want 3", len(crds))
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, options := range []install.Options{{}, {Image: "x", Namespace: "Shop Front"}} {
		if _, err := install.Controller(options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}
