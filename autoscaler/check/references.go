package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// crowd is the most objects that are searched for a near match. Among more, a similar name means nothing, and the
// search would make the check quadratic.
const crowd = 50

// keySources are the fields of a TriggerAuthentication that refer to keys, by the kind that holds the keys.
var keySources = map[string]string{manifest.KindSecret: "spec.secretTargetRef", manifest.KindConfigMap: "spec.configMapTargetRef"}

// surveyReferences marks the objects that some reference finds. The others are what a misspelled one could mean.
func (c *checker) surveyReferences() {
	c.referenced = map[*manifest.Object]bool{}
	for _, o := range c.set.Objects {
		mark := func(kind, name string) { c.referenced[c.set.Referent(o, kind, name)] = true }
		switch {
		case o.IsScaler():
			c.scalers++
			mark(manifest.TargetKind(o.Text("spec.scaleTargetRef.kind")), o.Text("spec.scaleTargetRef.name"))
			for i := range yamldoc.Items(o.Find("spec.triggers")) {
				ref := fmt.Sprintf("spec.triggers[%d].authenticationRef.", i)
				mark(cmp.Or(o.Text(ref+"kind"), api.KindTriggerAuthentication), o.Text(ref+"name"))
			}
		case o.IsAuthentication():
			for kind, source := range keySources {
				for i := range yamldoc.Items(o.Find(source)) {
					mark(kind, o.Text(fmt.Sprintf("%s[%d].name", source, i)))
				}
			}
		}
	}
}

// nearby returns the objects of a kind in the subject's namespace, unless they are a crowd.
func (s subject) nearby(kind string) []*manifest.Object {
	if found := s.set.Nearest(s.Object, kind, s.Namespace, manifest.Any); len(found) <= crowd {
		return found
	}
	return nil
}

// unresolved explains a reference at path that finds no object. consequence is what happens if there is none in the
// cluster either.
func (s subject) unresolved(path, kind, name, consequence string) {
	if name == "" || placeholderIn(name) != "" || s.set.Nearest(s.Object, kind, s.Namespace, name) != nil {
		return // Reported elsewhere, or there are several to choose from.
	}
	if found := s.set.Nearest(s.Object, kind, manifest.Any, name); len(found) == 1 && filepath.Dir(found[0].File) == filepath.Dir(s.File) {
		other := found[0]
		s.report(errorIf(!s.referenced[other]), RuleReference, path, "%s %s (%s) is in namespace %s, but KEDA looks for it only in %s.",
			kind, name, place(other, ""), other.Namespace, s.Namespace).InForcef("%s", consequence).Fixf("put both in one namespace")
		return
	}
	for _, other := range s.nearby(kind) {
		if !s.referenced[other] && suggest.Nearest(name, []string{other.Name}) != "" {
			s.report(errorIf(other.File == s.File), RuleReference, path, "There is no %s %s in these files, but there is %s (%s), which nothing refers to.",
				kind, name, other.Name, place(other, "")).InForcef("%s", consequence).Fixf("write name: %s", other.Name)
			return
		}
	}
	for _, other := range s.nearby(kind) {
		if !s.referenced[other] && other.File == s.File && kind != manifest.KindSecret && kind != manifest.KindConfigMap {
			s.report(Warning, RuleReference, path, "There is no %s %s in these files, while nothing refers to %s on line %d.", kind, name, other.Name, other.Line("")).
				InForcef("unless the cluster has it, %s", consequence).Fixf("write name: %s, if that is the one", other.Name)
			return
		}
	}
	s.report(Note, RuleNotChecked, path, "%s %s is not in these files, so it is not checked.", kind, name)
}

const noParameters = "no parameters: KEDA takes them for empty, and connects without credentials"

// references checks the trigger's authenticationRef.
func (t trigger) references() {
	ref, path := t.api.AuthenticationRef, t.path+".authenticationRef"
	if ref == nil || t.isExplained(path+".name") {
		return
	}
	kinds := []string{api.KindTriggerAuthentication, api.KindClusterTriggerAuthentication}
	kind := cmp.Or(ref.Kind, kinds[0])
	switch auth, i := t.scaled.Auth[t.index], slices.Index(kinds, kind); {
	case i < 0 || ref.Name == "":
		t.report(Error, RuleInvalidValue, path, "authenticationRef needs a name, and its kind can only be %s.", strings.Join(kinds, " or ")).
			InForcef(refused).Fixf("correct the reference")
	case auth.Object != nil:
		t.variables(auth.Object)
	case t.set.Referent(t.Object, kinds[1-i], ref.Name) != nil:
		t.report(Error, RuleReference, path+".name", "%s is a %s, but KEDA looks for a %s.", ref.Name, kinds[1-i], kind).
			InForcef(noParameters).Fixf("write kind: %s in the authenticationRef", kinds[1-i])
	default:
		t.unresolved(path+".name", kind, ref.Name, noParameters)
	}
}

// variables checks that the workload sets the variables that a TriggerAuthentication names.
func (t trigger) variables(auth *manifest.Object) {
	for i := range yamldoc.Items(auth.Find("spec.env")) {
		path := fmt.Sprintf("spec.env[%d]", i)
		name, container := auth.Text(path+".name"), t.scaled.Workload.Container(auth.Text(path+".containerName"))
		if value := container.Variable(name); value.Known && value.Object == nil {
			subject{t.checker, auth}.report(Error, RuleReference, path, "%s %s sets no variable %s. KEDA reads it from the scaled workload, not from its own process.",
				t.scaled.Workload.Kind, t.scaled.Workload.Name, name).InForcef("an empty parameter").Fixf("set it in the pod template, or use secretTargetRef")
		}
	}
}

var identityProviders = []string{"none", "aws", "aws-eks", "azure-workload", "gcp"}

// authenticationObject checks a TriggerAuthentication by itself.
func (s subject) authenticationObject() {
	auth, problems := s.TriggerAuthentication()
	for _, p := range problems {
		s.decodingProblem(p)
	}
	s.placeholders()
	if identity := auth.Spec.PodIdentity; identity != nil && s.Version >= release(15) && !s.Legacy() && !slices.Contains(identityProviders, identity.Provider) {
		s.report(Error, RuleInvalidValue, "spec.podIdentity.provider", "KEDA %s has no pod identity provider %q.", s.Version, identity.Provider).
			InForcef(refused).Fixf("use one of %s", strings.Join(identityProviders, ", "))
	}
	if path := "spec.hashiCorpVault.credential.token"; isCredential("token", s.Text(path)) {
		s.inlineCredential(path, "token")
	}
	s.keyReferences(manifest.KindSecret, auth.Spec.SecretTargetRef, problems == nil)
	s.keyReferences(manifest.KindConfigMap, auth.Spec.ConfigMapTargetRef, problems == nil)
}

func (s subject) keyReferences(kind string, refs []api.KeyRef, wellFormed bool) {
	missing := map[string]bool{}
	for i, ref := range refs {
		path := fmt.Sprintf("%s[%d]", keySources[kind], i)
		switch store := s.set.Referent(s.Object, kind, ref.Name); {
		case ref.Parameter == "" || ref.Name == "" || ref.Key == "":
			if wellFormed {
				s.report(Error, RuleInvalidValue, path, "Each entry needs parameter, name and key.").InForcef(refused).Fixf("add the one that is missing")
			}
		case store != nil:
			s.storedKey(path, store, ref)
		case !missing[ref.Name]:
			missing[ref.Name] = true
			s.unresolved(path+".name", kind, ref.Name, "empty parameters: KEDA does not treat a missing "+kind+" as an error")
		}
	}
}

// storedKey checks one key of a Secret or ConfigMap, and never quotes its value.
func (s subject) storedKey(path string, store *manifest.Object, ref api.KeyRef) {
	value, found := store.Data(ref.Key)
	written := store.Text(value.Path)
	switch {
	case !found:
		s.report(errorIf(store.Keys() != nil), RuleReference, path+".key", "%s %s (%s) has no key %s.", store.Kind, store.Name, place(store, ""), ref.Key).
			InForcef("an empty %s", ref.Parameter).Fixf("add the key, or name one that it has%s", suggest.Hint(ref.Key, store.Keys()))
	case store.Find("sops") != nil:
	case written != "" && placeholderIn(written) == written, value.Known && value.Text != "" && placeholderIn(value.Text) == value.Text:
		s.at(value, Error, RulePlaceholder, "Key %s of %s %s still holds a placeholder.", ref.Key, store.Kind, store.Name).
			InForcef("no usable %s", ref.Parameter).Fixf("put in the real value, which under a Secret's data must be base64")
	case !value.Known:
		s.at(value, Error, RuleInvalidValue, "Key %s of Secret %s is not base64.", ref.Key, store.Name).
			InForcef(refused).Fixf("encode it, or move it from data to stringData")
	}
}
