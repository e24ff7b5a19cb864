package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

var (
	kedaKinds  = []string{api.KindScaledObject, manifest.KindScaledJob, api.KindTriggerAuthentication, api.KindClusterTriggerAuthentication}
	objectName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)
)

// separators finds two objects that ran together, of which only the last was read.
func (s subject) separators() {
	if s.runTogether() {
		s.report(Error, RuleRepeatedKey, "apiVersion", "A second object begins here, inside the same YAML document.").
			InForcef("only the last of them, if the file is accepted at all").Fixf("put a line with --- between the objects")
	}
}

func (s subject) runTogether() bool {
	return len(slices.DeleteFunc(yamldoc.Entries(s.Root), func(e yamldoc.Entry) bool { return e.Key.Value != "kind" })) > 1
}

func (s subject) misspelledKind() {
	if group := s.Group(); group != api.KEDAGroup && group != api.Group {
		return
	}
	if s.Kind != "KedaController" { // That of the operator for OpenShift.
		s.report(Error, RuleAPIVersion, "kind", "KEDA has no kind %q.", s.Kind).InForcef(refused).
			Fixf("write kind: %s", cmp.Or(suggest.Nearest(s.Kind, kedaKinds), api.KindScaledObject))
	}
}

// identity checks what every KEDA object has: its API version, name and labels.
func (s subject) identity() {
	if s.Legacy() {
		s.report(Warning, RuleLegacyAPI, "apiVersion", "%s is the API of KEDA 1, which KEDA 2 does not serve. It is checked as converted to %s.",
			manifest.LegacyAPIVersion, api.KEDAAPIVersion).Fixf("apply what `lagrig check --convert` prints")
	} else if !s.Served() {
		s.report(Error, RuleAPIVersion, "apiVersion", "No KEDA serves a %s with apiVersion %q.", s.Kind, s.APIVersion).
			InForcef(refused).Fixf("write apiVersion: %s", api.KEDAAPIVersion)
	}
	for _, doubt := range s.Doubts {
		s.problem(doubt, Warning, RuleLegacyAPI, "In the conversion from KEDA 1: %s.", doubt.Cause)
	}
	if !objectName.MatchString(s.Name) && placeholderIn(s.Name) == "" && s.Find("metadata.generateName") == nil {
		s.report(Error, RuleInvalidValue, "metadata.name", "%q is not a valid name for an object.", s.Name).
			InForcef(refused).Fixf("set metadata.name, using lower-case letters, digits, - and . only")
	}
	s.onlyStrings("metadata.labels")
	s.onlyStrings("metadata.annotations")
	s.newerFields("", fieldSince)
}

// oldBooleans are text to YAML 1.2, but kubectl and Helm read YAML 1.1.
var oldBooleans = []string{"y", "n", "yes", "no", "on", "off"}

// onlyStrings checks that the values of the mapping at path are text.
func (s subject) onlyStrings(path string) {
	for _, entry := range yamldoc.Entries(s.Find(path)) {
		if entry.Value.Kind != yaml.ScalarNode {
			continue
		}
		kind := yamldoc.Describe(entry.Value)
		if entry.Value.Style == 0 && slices.Contains(oldBooleans, strings.ToLower(entry.Value.Value)) {
			kind = "a boolean"
		}
		if kind != "a boolean" && kind != "a number" {
			continue
		}
		name := yamldoc.KeyName(entry.Key)
		finding := s.report(Error, RuleWrongType, path+"."+entry.Key.Value, "%s is %s, but every value under %s must be a string.", name, kind, lastKey(path)).
			InForcef(refused).Fixf("put the value in quotes")
		if !looksSecret(name) {
			finding.Fixf("quote it, as %s: %q", name, entry.Value.Value)
		}
	}
}

// newerFields reports the fields below prefix that the user's KEDA does not have yet.
func (s subject) newerFields(prefix string, since map[string]int) {
	if s.Version >= Latest {
		return
	}
	for path, minor := range since {
		if release(minor) > s.Version && s.Find(prefix+path) != nil {
			s.tooNew(prefix+path, lastKey(path), minor).InForcef("nothing: KEDA %s does not read it", s.Version)
		}
	}
}

func (s subject) tooNew(path, what string, minor int) *Finding {
	return s.report(Error, RuleKEDAVersion, path, "%s needs KEDA %s, and this check is for %s.", what, release(minor), s.Version).
		Fixf("upgrade KEDA to %s or later, or do without it", release(minor))
}

// decodingProblem reports a value of the wrong type, a repeated key, or an unknown key with no better explanation.
func (s subject) decodingProblem(p yamldoc.Problem) {
	key := lastKey(p.Path)
	switch {
	case p.Kind == yamldoc.RepeatedKey && key == p.Path && s.runTogether():
	case p.Kind == yamldoc.RepeatedKey:
		s.problem(p, Error, RuleRepeatedKey, "%s %s.", key, p.Cause).
			InForcef("the last one, unless strict validation refuses the file").Fixf("keep one of them")
	case p.Kind == yamldoc.UnknownKey && p.Nearest != "":
		s.problem(p, Error, RuleMisspelledKey, "%s is not a field of a %s. %s", key, s.Kind, dropped).Fixf("rename it to %s", p.Nearest)
	case p.Kind == yamldoc.UnknownKey:
		s.problem(p, Error, RuleUnknownKey, "%s is not a field of a %s. %s", p.Path, s.Kind, dropped).Fixf("remove it, or correct its indentation")
	case placeholderIn(s.Text(p.Path)) == "":
		finding := s.problem(p, Error, RuleWrongType, "%s %s.", p.Path, p.Cause).InForcef(refused)
		switch node := s.Find(p.Path); {
		case node == nil:
		case yamldoc.Describe(node) == "quoted text":
			finding.Fixf("write the value without quotes or a unit")
		case node.Kind == yaml.ScalarNode:
			finding.Fixf("write a value of that type; periods are plain numbers of seconds")
		default:
			finding.Fixf("correct the indentation; the items of a list, and only they, begin with a dash")
		}
	}
}

const dropped = "The API server drops it, or under strict validation refuses the object."

func lastKey(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }
