package scenarios

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/reports/record"
)

// The environments.
const (
	Embedded = "embedded"
	Sim      = "sim"
	Kind     = "kind"
	Cluster  = "cluster"
)

// The autoscalers.
const (
	Lag  = string(decide.Lag)
	Rate = string(decide.Rate)
	KEDA = "keda"
	None = "none"
)

// Envs and Autoscalers list the valid names.
var (
	Envs        = []string{Embedded, Sim, Kind, Cluster}
	Autoscalers = []string{Lag, Rate, KEDA, None}
)

// defaultStart, a Monday at midnight UTC, keeps a run with a cron trigger the same whenever it is made.
var defaultStart = time.Date(2026, time.January, 5, 0, 0, 0, 0, time.UTC)

// Options choose one run of a scenario.
type Options struct {
	// Autoscaler is empty for whichever would scale the object in production.
	Autoscaler string
	Seed       uint64
	// Clocks, if set, replace the phases that the seed gives.
	Clocks *record.Clocks
	// Command is the command line that repeats the run, for the record.
	Command string
}

// Plan is a scenario that is ready to be played in one environment.
type Plan struct {
	*Scenario
	Environment Environment
	Seed        uint64
	// Autoscaler is what really scales. Requested differs from it where Lag stands in for KEDA.
	Autoscaler, Requested string
	// Start is what the autoscaler's clock shows at t = 0, in an environment that can set it.
	Start time.Time
	// Settings is nil for a fixed count. Its clocks tick at Clocks from Start.
	Settings *decide.Settings
	Clocks   record.Clocks
	// Replicas is the count at the start.
	Replicas int

	command string
}

// Plan prepares a run. It starts nothing, and its errors are bad input.
func (s *Scenario) Plan(env Environment, options Options) (*Plan, error) {
	plan := &Plan{
		Scenario:    s,
		Environment: env,
		Seed:        options.Seed,
		Requested:   cmp.Or(options.Autoscaler, s.productionAutoscaler(env)),
		Start:       cmp.Or(s.StartTime, defaultStart),
		command:     options.Command,
	}
	plan.Autoscaler = plan.Requested
	if plan.Requested == KEDA && !plan.onCluster() {
		plan.Autoscaler = Lag
	}
	if err := cmp.Or(plan.checkQueue(), plan.checkConsumer(), plan.resolveScaling(options.Clocks)); err != nil {
		return nil, exit.BadInput.Errorf("%s: %w", s.Source, err)
	}
	if err := env.Check(plan); err != nil {
		return nil, exit.BadInput.Errorf("%s: %w", s.Source, err)
	}
	return plan, nil
}

func (s *Scenario) productionAutoscaler(env Environment) string {
	switch {
	case s.Object == nil:
		return None
	case env.Name() == Cluster && s.Object.APIVersion != api.APIVersion:
		return KEDA
	}
	return string(decide.PolicyOf(*s.Object))
}

func (p *Plan) onCluster() bool {
	return p.Environment.Name() == Kind || p.Environment.Name() == Cluster
}

func (p *Plan) resolveScaling(clocks *record.Clocks) error {
	switch {
	case !slices.Contains(Autoscalers, p.Autoscaler):
		return unknownName("autoscaler", p.Autoscaler, Autoscalers)
	case p.Autoscaler == None:
		p.Replicas = p.initialReplicas(1)
		return nil
	case p.Object == nil:
		return exit.BadInput.Errorf("autoscaler %s needs a ScaledObject: add manifests or scaledObject", p.Requested)
	}

	settings, err := p.SettingsFor(*p.Object)
	if err != nil {
		return err
	}
	p.Clocks = *cmp.Or(clocks, seededClocks(p.Seed, settings))
	settings.PollAt, settings.SyncAt = p.Ticks(p.Start)
	p.Settings, p.Replicas = settings, p.initialReplicas(0)
	return nil
}

// Bundled reports whether the bundled autoscaler scales.
func (p *Plan) Bundled() bool { return p.Autoscaler == Lag || p.Autoscaler == Rate }

// AtRest reports whether the run starts in a state that the autoscaler would leave as it is.
func (p *Plan) AtRest() bool {
	waiting := slices.ContainsFunc(p.Topics, func(topic Topic) bool { return topic.Backlog > 0 })
	return p.Committed && !waiting && p.Replicas == p.restingReplicas()
}

// Policy is the policy that decides. Real KEDA's rules are those of Lag.
func (p *Plan) Policy() decide.Policy {
	if p.Autoscaler == Rate {
		return decide.Rate
	}
	return decide.Lag
}

// SettingsFor returns the plan's settings for its Object under other names.
func (p *Plan) SettingsFor(object api.ScaledObject) (*decide.Settings, error) {
	poll, sync := p.Ticks(p.Start)
	return decide.NewSettings(object, decide.Options{Policy: p.Policy(), Supplied: p.scalars(), PollAt: poll, SyncAt: sync})
}

// Ticks returns when the poll and the sync clock first tick, in a run that starts at start.
func (p *Plan) Ticks(start time.Time) (poll, sync time.Time) {
	after := func(seconds float64) time.Time { return start.Add(duration(seconds).Round(time.Millisecond)) }
	return after(p.Clocks.PollSeconds), after(p.Clocks.SyncSeconds)
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// seededClocks draws each phase as a share of its period, so that a seed is as lucky under one setting as another.
func seededClocks(seed uint64, settings *decide.Settings) *record.Clocks {
	random := rand.New(rand.NewPCG(seed, 0))
	phase := func(period time.Duration) float64 {
		return float64(int64(random.Float64()*float64(period.Milliseconds()))) / 1000
	}
	return &record.Clocks{PollSeconds: phase(settings.PollingInterval), SyncSeconds: phase(settings.SyncPeriod)}
}

// initialReplicas returns the scenario's own count or else what the object keeps while idle, but at least floor.
func (s *Scenario) initialReplicas(floor int) int {
	if s.InitialReplicas != nil {
		return *s.InitialReplicas
	}
	return max(s.restingReplicas(), floor)
}

func (s *Scenario) restingReplicas() int {
	return int(*cmp.Or(s.Object.Spec.IdleReplicaCount, s.Object.Spec.MinReplicaCount, new(int32)))
}

func (s *Scenario) scalars() map[int]decide.Scalar {
	scalars := map[int]decide.Scalar{}
	for i, supplied := range s.Supplied {
		scalars[i] = supplied.Scalar
	}
	return scalars
}

// WithObject returns the same scenario under a variation of its Object, with the same triggers.
func (s *Scenario) WithObject(object api.ScaledObject) *Scenario {
	varied := *s
	varied.Object = &object
	return &varied
}

// CheckEnv returns an error unless name is one of Envs.
func CheckEnv(name string) error {
	if slices.Contains(Envs, name) {
		return nil
	}
	return unknownName("environment", name, Envs)
}

func unknownName(what, name string, valid []string) error {
	return exit.BadInput.Errorf("unknown %s %q%s: use %s", what, name, suggest.Hint(name, valid), strings.Join(valid, ", "))
}
