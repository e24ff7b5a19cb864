package decide

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide/rate"
)

// DefaultWait is the wait that policy Rate accepts unless an annotation states another.
const DefaultWait = 30 * time.Second

// RateSettings are the settings that only policy Rate has.
type RateSettings struct {
	rate.Config

	groups []watchedGroup
	// others is the object without its Kafka triggers, or nil if that leaves none. otherTriggers are their indexes.
	others        *Settings
	otherTriggers []int
	// behavior has the limits that the user wrote, without the HPA's defaults.
	behavior Behavior
}

// watchedGroup is the triggers on one consumer group. Its members share their time among all of them.
type watchedGroup struct {
	name, servers string
	triggers      []int
}

// readRate must come after all else is read.
func (s *Settings) readRate(annotations map[string]string, behavior *api.Behavior, faults *api.FieldErrors) {
	if s.Policy != Rate {
		return
	}
	r := &s.Rate
	r.readAnnotations(annotations, faults)
	others := *s
	others.Triggers, others.policy = nil, lagPolicy{}
	for i := range s.Triggers {
		if t := &s.Triggers[i]; t.Kafka != nil {
			r.watch(i, t)
		} else {
			others.Triggers, r.otherTriggers = append(others.Triggers, *t), append(r.otherTriggers, i)
		}
	}
	if len(r.groups) == 0 {
		s.policy = lagPolicy{} // There are no arrivals to go by.
		return
	}
	if len(others.Triggers) > 0 {
		r.others = &others
	}
	if s.Formula != nil {
		faults.Addf("spec.advanced.scalingModifiers", "policy rate has no lag metric to put in a formula: remove it, or annotate %s: lag", api.AnnotationPolicy)
	}
	if behavior != nil {
		r.behavior = Behavior{Up: written(behavior.ScaleUp, s.Behavior.Up), Down: written(behavior.ScaleDown, s.Behavior.Down)}
	}
}

func (r *RateSettings) readAnnotations(annotations map[string]string, faults *api.FieldErrors) {
	r.Wait = DefaultWait.Seconds()
	if text, given := annotations[api.AnnotationWait]; given {
		wait, err := time.ParseDuration(text)
		if err != nil || wait < time.Second {
			faults.Addf(annotationField(api.AnnotationWait), "must be a duration of at least 1s, such as 30s or 5m, not %q", text)
		}
		r.Wait = wait.Seconds()
	}
	if text, given := annotations[api.AnnotationCapacity]; given {
		var err error
		if r.Capacity, err = strconv.ParseFloat(text, 64); err != nil || !(r.Capacity > 0) || math.IsInf(r.Capacity, 0) {
			faults.Addf(annotationField(api.AnnotationCapacity), "must be the records that one replica finishes in a second, such as 250, not %q", text)
		}
	}
}

func (r *RateSettings) watch(i int, t *Trigger) {
	servers := t.Spec.Metadata["bootstrapServers"] + t.Spec.Metadata["bootstrapServersFromEnv"]
	g := slices.IndexFunc(r.groups, func(g watchedGroup) bool { return g.name == t.Kafka.Group && g.servers == servers })
	if g < 0 {
		g, r.groups = len(r.groups), append(r.groups, watchedGroup{name: t.Kafka.Group, servers: servers})
	}
	r.groups[g].triggers = append(r.groups[g].triggers, i)
}

// written returns a direction if the user limited it, and otherwise the zero Direction.
func written(rules *api.ScalingRules, read Direction) Direction {
	if rules == nil || len(rules.Policies) == 0 && rules.SelectPolicy != api.SelectDisabled {
		return Direction{}
	}
	return read
}
