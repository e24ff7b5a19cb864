package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Scaled is a ScaledObject, decoded, with what it refers to.
type Scaled struct {
	*Object
	// Value is the object as KEDA would see it. Of a ScaledJob it has only the metadata and the triggers.
	Value api.ScaledObject
	// Workload is nil if the target is not in the files.
	Workload *Workload
	// Auth has an entry for each trigger.
	Auth []Authentication
	// Problems are those met while decoding. After Select only unknown and repeated keys remain.
	Problems yamldoc.Problems
}

// envelope is an object as the API server returns it, with the fields that it adds.
type envelope[Spec any] struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		api.Metadata      `yaml:",inline"`
		GenerateName      ignored `yaml:"generateName"`
		Finalizers        ignored `yaml:"finalizers"`
		OwnerReferences   ignored `yaml:"ownerReferences"`
		UID               ignored `yaml:"uid"`
		ResourceVersion   ignored `yaml:"resourceVersion"`
		Generation        ignored `yaml:"generation"`
		CreationTimestamp ignored `yaml:"creationTimestamp"`
		DeletionTimestamp ignored `yaml:"deletionTimestamp"`
		DeletionGrace     ignored `yaml:"deletionGracePeriodSeconds"`
		ManagedFields     ignored `yaml:"managedFields"`
		SelfLink          ignored `yaml:"selfLink"`
	} `yaml:"metadata"`
	Spec   Spec    `yaml:"spec"`
	Status ignored `yaml:"status"`
}

// ignored accepts any value.
type ignored struct{}

func (*ignored) UnmarshalYAML(*yaml.Node) error { return nil }

type jobSpec struct {
	JobTargetRef               ignored       `yaml:"jobTargetRef"`
	PollingInterval            int32         `yaml:"pollingInterval"`
	SuccessfulJobsHistoryLimit int32         `yaml:"successfulJobsHistoryLimit"`
	FailedJobsHistoryLimit     int32         `yaml:"failedJobsHistoryLimit"`
	RolloutStrategy            string        `yaml:"rolloutStrategy"`
	Rollout                    ignored       `yaml:"rollout"`
	EnvSourceContainerName     string        `yaml:"envSourceContainerName"`
	MinReplicaCount            int32         `yaml:"minReplicaCount"`
	MaxReplicaCount            int32         `yaml:"maxReplicaCount"`
	ScalingStrategy            ignored       `yaml:"scalingStrategy"`
	Triggers                   []api.Trigger `yaml:"triggers"`
}

// Scaled decodes one of the set's ScaledObjects or ScaledJobs, as far as it can be.
func (s *Set) Scaled(o *Object) *Scaled {
	scaled := &Scaled{Object: o, Workload: s.workload(o), Value: api.ScaledObject{APIVersion: o.APIVersion, Kind: o.Kind}}
	if o.Kind == KindScaledJob {
		var job envelope[jobSpec]
		scaled.Problems = o.Decode(&job)
		scaled.Value.Metadata, scaled.Value.Spec.Triggers = job.Metadata.Metadata, job.Spec.Triggers
		scaled.Value.Spec.ScaleTargetRef = api.ScaleTarget{Name: o.Name, EnvSourceContainerName: job.Spec.EnvSourceContainerName}
	} else {
		var object envelope[api.ScaledObjectSpec]
		scaled.Problems = o.Decode(&object)
		scaled.Value.Metadata, scaled.Value.Spec = object.Metadata.Metadata, object.Spec
	}
	for _, trigger := range scaled.Value.Spec.Triggers {
		scaled.Auth = append(scaled.Auth, s.authentication(o, trigger.AuthenticationRef, scaled.Workload))
	}
	return scaled
}

// Select returns the ScaledObject called NAME or NAMESPACE/NAME or, for "", the only one. Its errors are bad input.
func (s *Set) Select(name string) (*Scaled, error) {
	var names, places []string
	var chosen *Object
	for _, o := range s.Objects {
		if o.Kind != api.KindScaledObject {
			continue
		}
		names = append(names, o.Name)
		if name == "" || name == o.Name || name == o.QualifiedName() {
			chosen, places = o, append(places, fmt.Sprintf("%s (%s:%d)", o.QualifiedName(), o.File, o.Line("")))
		}
	}
	switch {
	case len(names) == 0:
		return nil, s.noScaledObject()
	case chosen == nil:
		return nil, exit.BadInput.Errorf("no ScaledObject is called %q%s; there are: %s", name, suggest.Hint(name, names), strings.Join(names, ", "))
	case len(places) > 1:
		return nil, exit.BadInput.Errorf("there are %d ScaledObjects, so name one (--target, or target: in a scenario): %s", len(places), strings.Join(places, ", "))
	}
	scaled := s.Scaled(chosen)
	fatal := slices.DeleteFunc(slices.Clone(scaled.Problems), func(p yamldoc.Problem) bool { return p.Kind != yamldoc.Invalid })
	if !chosen.Served() {
		fatal = append(fatal, chosen.Problem("apiVersion", "must be %s or %s", api.KEDAAPIVersion, api.APIVersion))
	}
	if err := fatal.Err(); err != nil {
		return nil, err
	}
	return scaled, nil
}

// noScaledObject points at what the user may have taken for one.
func (s *Set) noScaledObject() error {
	if slices.ContainsFunc(s.Objects, (*Object).IsScaler) {
		return exit.BadInput.Errorf("the manifests hold a ScaledJob but no ScaledObject; only `lagrig check` reads ScaledJobs")
	}
	for _, o := range s.Objects {
		if o.Served() && !o.IsAuthentication() {
			return exit.BadInput.Errorf("the manifests hold no ScaledObject; the kind at %s:%d is %q", o.File, o.Line("kind"), o.Kind)
		}
	}
	return exit.BadInput.Errorf("the manifests hold no ScaledObject")
}

// Served reports whether KEDA or the bundled autoscaler serves the object's API version.
func (o *Object) Served() bool {
	return o.APIVersion == api.KEDAAPIVersion || o.APIVersion == api.APIVersion
}

// Container is the one whose variables the FromEnv keys name, or nil if it is not in the files.
func (s *Scaled) Container() *Container {
	return s.Workload.Container(s.Value.Spec.ScaleTargetRef.EnvSourceContainerName)
}

// Env gives a variable of that container, or "" if the files do not tell. It suits decide.Options and api.Params.
func (s *Scaled) Env(name string) string {
	if value := s.Container().Variable(name); value.Known {
		return value.Text
	}
	return ""
}

// Setting returns what KEDA reads for one key of a trigger, and where that is written. A key that is certainly not
// given has its default, and no Object.
func (s *Scaled) Setting(trigger int, name string) Value {
	spec, auth := s.Value.Spec.Triggers[trigger], s.Auth[trigger]
	key, _ := api.LookupKey(spec.Type, name)
	path := fmt.Sprintf("spec.triggers[%d].metadata.%s", trigger, name)
	value := Value{Known: true}
	if key.From&api.FromMetadata != 0 {
		value = Value{Text: strings.TrimSpace(spec.Metadata[name]), Known: true, Secret: key.Secret, Object: s.Object, Path: path}
	}
	if variable := spec.Metadata[name+api.EnvSuffix]; value.Text == "" && key.From&api.FromEnv != 0 && variable != "" {
		value = s.Container().Variable(variable)
		value.Object, value.Path = s.Object, path+api.EnvSuffix
	}
	if value.Known && value.Text == "" && key.From&api.FromAuth != 0 {
		var given bool
		if value, given = auth.Parameters[name]; !given {
			value.Known = auth.Complete
		}
	}
	if value.Text = strings.TrimSpace(value.Text); value.Known && value.Text == "" {
		return Value{Text: key.Default, Known: true}
	}
	value.Secret = value.Secret || key.Secret
	return value
}

// Locate gives the api.FieldErrors in err their file and lines, and marks them as bad input. Other errors, and nil,
// pass unchanged.
func (s *Scaled) Locate(err error) error {
	faults, ok := errors.AsType[api.FieldErrors](err)
	if !ok {
		return err
	}
	var problems yamldoc.Problems
	for _, fault := range faults {
		problems = append(problems, s.Problem(fault.Field, "%s", fault.Message))
	}
	return problems.Err()
}
