package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// scaler is a ScaledObject or ScaledJob under examination.
type scaler struct {
	subject
	scaled   *manifest.Scaled
	spec     api.ScaledObjectSpec
	triggers []trigger
	// settings is nil if the object is not valid.
	settings *decide.Settings
	// explained holds the paths of fields whose fault has been reported, so that its echoes are not.
	explained map[string]bool
}

// trigger is one trigger of a scaler.
type trigger struct {
	*scaler
	api   api.Trigger
	index int
	path  string
}

func newScaler(o subject) *scaler {
	s := &scaler{subject: o, scaled: o.set.Scaled(o.Object), explained: map[string]bool{}}
	s.spec = s.scaled.Value.Spec
	for i, spec := range s.spec.Triggers {
		s.triggers = append(s.triggers, trigger{s, spec, i, fmt.Sprintf("spec.triggers[%d]", i)})
	}
	return s
}

func (s *scaler) check() {
	s.fields()
	for _, path := range s.placeholders() {
		s.explained[path] = true
	}
	for _, t := range s.triggers {
		t.triggerType()
		t.keys()
		t.credentials()
		t.references()
		t.addresses()
		if t.api.IsKafka() {
			t.topicName()
			t.security()
			t.workloadAgrees()
			t.daprAgrees()
		}
	}
	s.validate()
	if s.Kind == manifest.KindScaledJob {
		return
	}
	s.annotations()
	s.target()
	s.quota()
	switch {
	case s.settings == nil:
	case s.settings.Policy != decide.Lag && slices.ContainsFunc(s.spec.Triggers, api.Trigger.IsKafka):
		// The caps, timers and flaws below are KEDA's, which policy rate follows only without a Kafka trigger.
		s.paused()
		s.rateEffects()
	default:
		s.paused()
		s.effects()
		s.zero()
		s.capacity()
		s.fallback()
		s.scaleIn()
	}
}

// fields reports the keys and types that the API server would not take.
func (s *scaler) fields() {
	s.onlyStrings("spec.advanced.scalingModifiers")
	for _, p := range s.scaled.Problems {
		s.explained[p.Path] = p.Kind == yamldoc.Invalid
		if p.Kind != yamldoc.UnknownKey || !s.strayField(p) {
			s.decodingProblem(p)
		}
	}
}

// strayField explains an unknown field that is a known one, misspelled or misplaced.
func (s *scaler) strayField(p yamldoc.Problem) bool {
	written := lastKey(p.Path)
	parent := strings.TrimSuffix(p.Path, "."+written)
	key := cmp.Or(p.Nearest, synonyms[suggest.Fold(written)], suggest.Nearest(written, homeKeys))
	if _, exact := homes[written]; exact {
		key = written
	}
	for _, t := range s.triggers {
		if setting, known := api.LookupKey(t.api.Type, written); known && (parent == t.path || parent == "spec") && setting.From&api.FromMetadata != 0 {
			s.explained[t.key(written)] = true
			s.problem(p, Error, RuleMisplacedKey, "%s belongs in the trigger's metadata. %s", written, dropped).
				InForcef("%s", t.inForce(written)).Fixf("move it under metadata, with its value as a string")
			return true
		}
	}
	home, known := homes[key]
	switch {
	case key == p.Nearest && key != "", known && home.parent == parent, key == "name" && parent == "spec.scaleTargetRef":
		s.explained[parent+"."+key] = true
		s.problem(p, Error, RuleMisspelledKey, "%s is not a field of a %s. %s", written, s.Kind, dropped).
			InForcef("%s", s.inForce(key)).Fixf("rename it to %s", key)
	case known && s.Kind == api.KindScaledObject:
		s.explained[home.parent+"."+key] = true
		s.problem(p, Error, RuleMisplacedKey, "%s does not belong at %s. %s", written, p.Path, dropped).
			InForcef("%s", s.inForce(key)).Fixf("%s", moveTo(written, key, home.parent))
	default:
		return false
	}
	return true
}

func moveTo(written, key, parent string) string {
	if written == key {
		return "move it to " + parent
	}
	return fmt.Sprintf("write it as %s in %s", key, parent)
}

// inForce says what holds for a key of the ScaledObject, or "" if that is not worth saying.
func (s *scaler) inForce(key string) string {
	home := homes[key]
	path := home.parent + "." + key
	switch {
	case s.Text(path) != "":
		return fmt.Sprintf("%s %s, from line %d", key, s.Text(path), s.Line(path))
	case home.otherwise == "" || s.Find(path) != nil:
		return ""
	}
	return fmt.Sprintf("%s %s (the default)", key, home.otherwise)
}

// validate asks the decision's own validation, so that check accepts exactly what a run accepts.
func (s *scaler) validate() {
	object, options := s.scaled.Value, decide.Options{Env: s.envOrStandIn, Supplied: map[int]decide.Scalar{}}
	object.Spec.Triggers = slices.Clone(object.Spec.Triggers)
	for i, t := range s.spec.Triggers {
		switch {
		case api.Keys(t.Type) == nil:
			options.Supplied[i] = decide.Scalar{Target: 1}
		case t.IsResource():
			object.Spec.Triggers[i].MetricType = cmp.Or(t.MetricType, api.MetricType(t.Metadata["type"])) // See keys.
			fallthrough
		case t.Type == api.TriggerSQS:
			options.Supplied[i] = decide.Scalar{}
		}
	}
	var err error
	s.settings, err = decide.NewSettings(object, options)
	faults, _ := errors.AsType[api.FieldErrors](err)
	for _, fault := range faults {
		if s.isExplained(fault.Field) {
			continue
		}
		finding := s.report(Error, RuleInvalidValue, fault.Field, "%s %s.", shortPath(fault.Field), faultPhrase(fault.Message)).InForcef(
			"nothing scales: the object is refused, or KEDA marks it not ready")
		if finding.Fixf("correct the value"); s.Find(fault.Field) == nil {
			finding.Fixf("add %s", fault.Field)
		} else if strings.HasSuffix(fault.Field, api.EnvSuffix) {
			finding.Rule = RuleReference
			finding.Fixf("set the variable in the pod template of %s, or write the value in the trigger", s.spec.ScaleTargetRef.Name)
		}
	}
}

// envOrStandIn keeps a variable that the files do not show from counting as missing.
func (s *scaler) envOrStandIn(name string) string {
	if value := s.scaled.Container().Variable(name); value.Known {
		return value.Text
	}
	return "$" + name
}

func (s *scaler) isExplained(path string) bool {
	for ; !s.explained[path]; path = path[:strings.LastIndexAny(path, ".[")] {
		if !strings.ContainsAny(path, ".[") {
			return false
		}
	}
	return true
}

// shortPath is the name that the user knows a field by; the finding's line says where it is.
func shortPath(path string) string {
	if _, key, found := strings.Cut(path, "].metadata."); found {
		return key
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, hpaPath+"."), "spec.")
}

// faultPhrase makes a fault's message follow the field's name.
func faultPhrase(message string) string {
	if verb, _, _ := strings.Cut(message, " "); slices.Contains([]string{"is", "must", "needs", "cannot"}, verb) {
		return message
	}
	return "is wrong: " + message
}

var kedaAnnotations = []string{api.AnnotationPaused, api.AnnotationPausedReplicas, api.AnnotationPausedScaleIn,
	api.AnnotationPausedScaleOut, api.AnnotationForceActivation}

func (s *scaler) annotations() {
	for name := range s.scaled.Value.Metadata.Annotations {
		if slices.Contains(kedaAnnotations, name) {
			continue
		}
		nearest := suggest.Nearest(name, kedaAnnotations)
		if nearest != "" || strings.HasPrefix(name, kedaAnnotationPrefix) {
			s.report(errorIf(nearest != ""), RuleMisspelledKey, "metadata.annotations."+name, "KEDA has no annotation %s, and ignores it.", name).
				Fixf("use %s", cmp.Or(nearest, "one of "+strings.Join(kedaAnnotations, ", ")))
		}
	}
}
