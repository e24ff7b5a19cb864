package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/yamldoc"
	"github.com/lagrig/lagrig/loadgen/profile"
)

// The names of a topic and a group that nothing else names.
const (
	defaultTopic = "records"
	defaultGroup = "consumer"
)

// resolveObject finds the ScaledObject, seals it, and ties its triggers to the scenario's topics and group.
func (r *resolver) resolveObject(override *manifest.Set) {
	s := &r.scenario
	earlier := len(r.problems)
	scaled, err := r.selectObject(override)
	if err != nil {
		r.problems = append(r.problems, err)
	}
	if known := len(r.problems) == earlier; known && (scaled == nil || !MayHaveQueue(scaled.Value.Spec.Triggers)) {
		r.requireTopic()
	}
	if scaled != nil && len(r.problems) == 0 {
		s.Manifest, s.Object = scaled, new(Seal(scaled))
		r.resolveSupplied()
		if s.Queue != nil {
			r.checkQueue()
		} else {
			r.requireTopic()
		}
		r.bindTopics()
		r.bindGroup()
	}
	if len(s.Topics) == 1 {
		s.Topics[0].Name = cmp.Or(s.Topics[0].Name, defaultTopic)
	}
	s.Consumer.Group = cmp.Or(s.Consumer.Group, defaultGroup)

	if scaled != nil && len(r.problems) == 0 {
		_, err := decide.NewSettings(*s.Object, decide.Options{Supplied: s.scalars()})
		if err != nil {
			r.problems = append(r.problems, scaled.Locate(err))
		}
	}
}

// selectObject returns nil and no error for a scenario with a fixed count, or one whose problem is already noted.
func (r *resolver) selectObject(set *manifest.Set) (_ *manifest.Scaled, err error) {
	inline := !r.file.ScaledObject.IsZero()
	switch {
	case set != nil:
	case inline && len(r.file.Manifests) > 0:
		r.problem("scaledObject", "stands in place of manifests: give one or the other")
		return nil, nil
	case inline:
		set = manifest.New(yamldoc.Document{File: r.document.File, Root: yamldoc.Resolve(&r.file.ScaledObject)})
		if len(set.Objects) == 0 {
			r.problem("scaledObject", "must be a whole object, with apiVersion, kind, metadata and spec")
			return nil, nil
		}
		if !slices.ContainsFunc(set.Objects, (*manifest.Object).IsScaler) {
			r.problem("scaledObject.kind", "must be %s, not %q", api.KindScaledObject, set.Objects[0].Kind)
			return nil, nil
		}
	case len(r.file.Manifests) > 0:
		paths, found := r.manifestPaths()
		if !found {
			return nil, nil
		}
		if set, err = manifest.Load(strings.NewReader(""), paths...); err != nil {
			return nil, err
		}
	case r.file.Initial.Replicas == nil:
		r.problem("manifests", "is required, or else scaledObject, or initial.replicas for a fixed count")
		return nil, nil
	default:
		return nil, nil
	}

	r.scenario.Manifests = set
	scaled, err := set.Select(r.file.Target)
	if err != nil {
		return nil, fmt.Errorf("%s: target: %w", r.document.File, err)
	}
	// An API server would drop or refuse such a key. Either way the run would not test what was meant.
	return scaled, scaled.Problems.Err()
}

func (r *resolver) manifestPaths() (paths []string, found bool) {
	found = true
	for i, written := range r.file.Manifests {
		path := r.scenario.beside(written)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			r.problem(fmt.Sprintf("manifests[%d]", i), "there is no %s: paths are relative to the scenario's own folder", path)
			found = false
		}
		paths = append(paths, path)
	}
	return paths, found
}

// resolveSupplied gives each trigger that a run cannot read its value from the scenario, or else a queue.
func (r *resolver) resolveSupplied() {
	s := &r.scenario
	s.Supplied = map[int]Supplied{}
	unused := maps.Clone(r.file.Triggers)
	for i, trigger := range s.Object.Spec.Triggers {
		if trigger.IsKafka() || trigger.Type == api.TriggerCron {
			continue
		}
		key := trigger.Type
		if _, named := r.file.Triggers[trigger.Name]; named {
			key = trigger.Name
		}
		delete(unused, key)
		spec, given := r.file.Triggers[key]
		if !given && r.bindQueue(i) {
			continue
		}
		if !given {
			r.problem("triggers", `a run cannot read the %s trigger, so give it a value over time: triggers: {%s: {value: "20:1m,80:2m"}}`,
				trigger.Type, cmp.Or(trigger.Name, trigger.Type))
			continue
		}
		value, err := profile.Parse(spec.Value, profile.Options{Dir: r.dir})
		if err != nil {
			r.problem("triggers."+key+".value", "%v", err)
		}
		s.Supplied[i] = Supplied{decide.Scalar{Target: spec.Target, Activation: spec.Activation}, value}
	}
	for _, key := range slices.Sorted(maps.Keys(unused)) {
		r.problem("triggers."+key, "no trigger of the ScaledObject that needs a value has this name or type")
	}
}

// bindTopics checks that the scenario has every topic that a trigger names. A lone topic takes the trigger's name.
func (r *resolver) bindTopics() {
	s := &r.scenario
	var watched []string
	for _, trigger := range s.Object.Spec.Triggers {
		watched = append(watched, TopicsOf(trigger)...)
	}
	slices.Sort(watched)
	watched = slices.Compact(watched)

	if len(watched) == 1 && s.Topics[0].Name == "" && !strings.Contains(watched[0], ",") {
		s.Topics[0].Name = watched[0]
	}
	path := "topics"
	if r.file.Topic != nil {
		path = "topic"
	}
	for _, name := range watched {
		switch {
		case strings.Contains(name, ","):
			r.problem(path, "the kafka trigger takes %q as one name: only apache-kafka reads a list", name)
		case s.topic(name) == nil:
			r.problem(path, "the ScaledObject watches %q, which is not here: list it under topics, with a name, partitions and a load", name)
		}
	}
}

// bindGroup makes every trigger watch the consumer's group, unless the scenario names that group itself.
func (r *resolver) bindGroup() {
	s := &r.scenario
	named := s.Consumer.Group != ""
	for _, trigger := range s.Object.Spec.Triggers {
		if group := trigger.Metadata[groupKey]; trigger.IsKafka() && group != "" && !named {
			s.Consumer.Group = cmp.Or(s.Consumer.Group, group)
			trigger.Metadata[groupKey] = s.Consumer.Group
		}
	}
}

// Ignored returns the keys of the ScaledObject that look like settings and are not. KEDA passes over them without a
// word, and so does a run, whose result may then be a surprise.
func (s *Scenario) Ignored() []check.Finding {
	if s.Manifest == nil {
		return nil
	}
	return slices.DeleteFunc(check.One(s.Manifests, s.Manifest, check.Options{}), func(finding check.Finding) bool {
		return finding.Rule != check.RuleMisspelledKey && finding.Rule != check.RuleMisplacedKey
	})
}
