package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// DefaultSyncPeriod is the HPA's period in a cluster that does not set another.
const DefaultSyncPeriod = 15 * time.Second

// Settings is a ScaledObject that has been checked, with its defaults applied. Treat it as read-only: one value
// can then serve any number of goroutines.
type Settings struct {
	Policy Policy

	Min, Max int
	Idle     *int // The count while inactive, if there is one apart from Min.

	PollingInterval, SyncPeriod time.Duration
	PollAt, SyncAt              time.Time // See Options.
	Cooldown, InitialCooldown   time.Duration

	Paused                        bool
	PausedReplicas                *int // The count to hold while Paused; nil holds whatever there is.
	PausedScaleIn, PausedScaleOut bool
	ForceActivation               bool

	Triggers []Trigger
	Formula  *Formula  // Nil without scalingModifiers.
	Fallback *Fallback // Nil without one.
	Behavior *Behavior // Nil selects the HPA's older algorithm.

	Rate RateSettings

	policy policy
}

// Options are what a caller knows beyond the object. Each field overrides the annotation of the same meaning.
type Options struct {
	// Policy defaults to Lag for a keda.sh object. For a lagrig.io object it defaults to Rate.
	Policy Policy
	// Env gives a variable of the workload's container, or "", for the FromEnv keys.
	Env func(name string) string
	// Supplied lists, by index, the triggers whose value the caller will put in Reading.Value. Without an entry, only
	// kafka, apache-kafka, cron and prometheus triggers are accepted.
	Supplied map[int]Scalar
	// PollAt and SyncAt set the phases of the two clocks: each ticks at that instant, and at every whole period
	// before and after. Left zero, the first poll comes at once and the first sync one period later, as in KEDA.
	PollAt, SyncAt time.Time
	// SyncPeriod defaults to DefaultSyncPeriod.
	SyncPeriod time.Duration
}

// Scalar gives the thresholds of a supplied trigger. It can be left zero for the types that api.Keys knows.
type Scalar struct {
	Target     float64
	Activation float64
}

// Fallback is api.Fallback with its defaults applied.
type Fallback struct {
	FailureThreshold int
	Replicas         int
	Behavior         api.FallbackBehavior
}

// NewSettings checks an object and applies its defaults. Its error is an api.FieldErrors that lists every fault.
func NewSettings(object api.ScaledObject, options Options) (*Settings, error) {
	var (
		s      Settings
		faults api.FieldErrors
	)
	spec, advanced := object.Spec, valueOr(object.Spec.Advanced, api.Advanced{})
	if spec.ScaleTargetRef.Name == "" {
		faults.Addf("spec.scaleTargetRef.name", "is required")
	}
	s.readPolicy(object, options, &faults)
	s.readCounts(spec, &faults)
	s.readClocks(object, options, &faults)
	s.readPauses(object.Metadata, &faults)
	s.readTriggers(spec.Triggers, options, &faults)
	s.readFormula(valueOr(advanced.ScalingModifiers, api.ScalingModifiers{}), &faults)
	s.readFallback(spec.Fallback, &faults)
	behavior := valueOr(advanced.HorizontalPodAutoscalerConfig, api.HPAConfig{}).Behavior
	s.readBehavior(behavior, &faults)
	s.readRate(object.Metadata.Annotations, behavior, &faults)
	if len(faults) > 0 {
		return nil, faults
	}
	return &s, nil
}

// PolicyOf returns the policy that decides for an object in production.
func PolicyOf(object api.ScaledObject) Policy {
	if object.APIVersion != api.APIVersion {
		return Lag
	}
	return cmp.Or(Policy(object.Metadata.Annotations[api.AnnotationPolicy]), Rate)
}

// floor is the least count of an active workload, and the HPA's minimum.
func (s *Settings) floor() int { return max(1, s.Min) }

func (s *Settings) readPolicy(object api.ScaledObject, options Options, faults *api.FieldErrors) {
	s.Policy = cmp.Or(options.Policy, PolicyOf(object))
	if s.policy = policies[s.Policy]; s.policy == nil {
		faults.Addf(annotationField(api.AnnotationPolicy), "there is no policy %q; set it to %s",
			s.Policy, alternatives(slices.Sorted(maps.Keys(policies))))
	}
}

func (s *Settings) readCounts(spec api.ScaledObjectSpec, faults *api.FieldErrors) {
	s.Min = atLeast(0, "spec.minReplicaCount", valueOr(spec.MinReplicaCount, 0), faults)
	s.Max = atLeast(1, "spec.maxReplicaCount", valueOr(spec.MaxReplicaCount, api.DefaultMaxReplicaCount), faults)
	if s.Min > s.Max && s.Max > 0 {
		faults.Addf("spec.minReplicaCount", "%d is above maxReplicaCount, %d", s.Min, s.Max)
	}
	if spec.IdleReplicaCount == nil {
		return
	}
	const field = "spec.idleReplicaCount"
	s.Idle = new(atLeast(0, field, *spec.IdleReplicaCount, faults))
	if spec.MinReplicaCount == nil {
		faults.Addf(field, "needs minReplicaCount to be written out")
	} else if *s.Idle >= s.floor() {
		faults.Addf(field, "%d must be below minReplicaCount, %d", *s.Idle, s.Min)
	}
}

func (s *Settings) readClocks(object api.ScaledObject, options Options, faults *api.FieldErrors) {
	spec, annotations := object.Spec, object.Metadata.Annotations
	s.PollingInterval = seconds(atLeast(1, "spec.pollingInterval", valueOr(spec.PollingInterval, api.DefaultPollingInterval), faults))
	s.Cooldown = seconds(atLeast(0, "spec.cooldownPeriod", valueOr(spec.CooldownPeriod, api.DefaultCooldownPeriod), faults))
	s.InitialCooldown = seconds(atLeast(0, "spec.initialCooldownPeriod", valueOr(spec.InitialCooldownPeriod, 0), faults))

	instant := func(annotation string) time.Time {
		text, given := annotations[annotation]
		at, err := time.Parse(time.RFC3339Nano, text)
		if given && err != nil {
			faults.Addf(annotationField(annotation), "must be a time such as 2026-01-31T12:00:00.5Z, not %q", text)
		}
		return at
	}
	s.PollAt = cmp.Or(options.PollAt, instant(api.AnnotationPollAt))
	s.SyncAt = cmp.Or(options.SyncAt, instant(api.AnnotationSyncAt))

	text, given := annotations[api.AnnotationSyncPeriod]
	period, err := time.ParseDuration(text)
	if given && (err != nil || period < time.Second) {
		faults.Addf(annotationField(api.AnnotationSyncPeriod), "must be a duration of at least 1s, not %q", text)
	}
	s.SyncPeriod = cmp.Or(options.SyncPeriod, period, DefaultSyncPeriod)
}

func (s *Settings) readPauses(metadata api.Metadata, faults *api.FieldErrors) {
	s.Paused = metadata.Flag(api.AnnotationPaused)
	s.PausedScaleIn = metadata.Flag(api.AnnotationPausedScaleIn)
	s.PausedScaleOut = metadata.Flag(api.AnnotationPausedScaleOut)
	s.ForceActivation = metadata.Flag(api.AnnotationForceActivation)
	if text, given := metadata.Annotations[api.AnnotationPausedReplicas]; given {
		count, err := strconv.ParseInt(text, 10, 32)
		if err != nil || count < 0 {
			faults.Addf(annotationField(api.AnnotationPausedReplicas), "must be a count of replicas, not %q", text)
		}
		s.Paused, s.PausedReplicas = true, new(int(count))
	}
}

func (s *Settings) readFallback(fallback *api.Fallback, faults *api.FieldErrors) {
	if fallback == nil {
		return
	}
	required := func(field string, value *int32) int {
		if value == nil {
			faults.Addf(field, "is required")
		}
		return atLeast(0, field, valueOr(value, 0), faults)
	}
	s.Fallback = &Fallback{
		FailureThreshold: required("spec.fallback.failureThreshold", fallback.FailureThreshold),
		Replicas:         required("spec.fallback.replicas", fallback.Replicas),
		Behavior: oneOf("spec.fallback.behavior", fallback.Behavior, faults, api.FallbackStatic, api.FallbackCurrent,
			api.FallbackCurrentIfHigher, api.FallbackCurrentIfLower, api.FallbackScalingModifiers),
	}
	if s.Fallback.Behavior == api.FallbackScalingModifiers && s.Formula == nil {
		faults.Addf("spec.fallback.behavior", "scalingModifiers needs spec.advanced.scalingModifiers.formula")
	}
}

func annotationField(annotation string) string { return "metadata.annotations." + annotation }

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func valueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

func atLeast(least int32, field string, value int32, faults *api.FieldErrors) int {
	if value < least {
		faults.Addf(field, "must be at least %d, not %d", least, value)
	}
	return int(value)
}

// oneOf checks value against those allowed, of which the first is the default.
func oneOf[T ~string](field string, value T, faults *api.FieldErrors, allowed ...T) T {
	if value != "" && !slices.Contains(allowed, value) {
		faults.Addf(field, "must be %s, not %q", alternatives(allowed), value)
	}
	return cmp.Or(value, allowed[0])
}

func alternatives[T ~string](values []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", " or ")
}
