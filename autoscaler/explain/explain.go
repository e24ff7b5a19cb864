// Package explain says why a workload has the replicas that it has: the chain from each partition's offsets to Kafka's
// lag, KEDA's metric, the figure that the HPA prints and the count. Package decide does all of that arithmetic; this
// one feeds it, and says what the offsets mean.
package explain

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/words"
)

// Explanation is one step of KEDA, taken apart.
type Explanation struct {
	Name     string `json:"name"`
	Replicas int    `json:"replicas"`
	// Metric is that of the first trigger. It is nil if that cannot be read, or scaling is paused.
	Metric  *float64    `json:"metric"`
	Active  bool        `json:"active"`
	Desired int         `json:"desired"`
	Rule    decide.Rule `json:"rule"`
	// Reasons is the chain in words, and Rules names the rule of each link.
	Reasons  []string      `json:"reasons"`
	Rules    []decide.Rule `json:"rules"`
	Triggers []Trigger     `json:"triggers"`
	// Composite is what scalingModifiers makes of the triggers.
	Composite *Trigger `json:"composite,omitempty"`
	// Outlook is what follows if the lag stays as it is, and Outage what follows if every read of it fails.
	Outlook  []Change        `json:"outlook"`
	Outage   []Change        `json:"outage,omitzero"`
	Actual   *Actual         `json:"actual,omitempty"`
	Findings []check.Finding `json:"findings"`

	state *State
}

// Trigger is one trigger's figures.
type Trigger struct {
	Name string `json:"name"`
	// Lag is what Kafka's tools print, and Waiting how many records a consumer would really get. Only Kafka triggers
	// have them.
	Lag     *int64   `json:"lag,omitempty"`
	Waiting *int64   `json:"waiting,omitempty"`
	Metric  *float64 `json:"metric"`
	Active  bool     `json:"active"`
	// HPAPrints is the TARGETS column of kubectl get hpa.
	HPAPrints string `json:"hpaPrints,omitempty"`
	// AsksFor is the count that this metric alone asks of the HPA.
	AsksFor *int `json:"asksFor,omitempty"`

	rule decide.Rule
	// resource says that the HPA measures it on the pods, without KEDA.
	resource bool
	group    string
	view     *view
}

// inquiry holds what the parts of one explanation share.
type inquiry struct {
	*Explanation
	scaled   *manifest.Scaled
	settings *decide.Settings
	seen     decide.Observation
	views    []*view // One for each trigger; nil unless it is a Kafka one.
	decision decide.Decision
	findings []*check.Finding
}

// Explain evaluates the operator's poll and, if that changes nothing, one HPA sync. The HPA has no history, and unless
// the state has LastActive the cooldown is over. actual may be nil.
func Explain(set *manifest.Set, scaled *manifest.Scaled, state *State, actual *Actual) (*Explanation, error) {
	settings, err := settingsFor(scaled, state)
	if err != nil {
		return nil, err
	}
	q := &inquiry{Explanation: &Explanation{Name: scaled.QualifiedName(), state: state, Actual: actual}, scaled: scaled, settings: settings}
	if err := q.observe(); err != nil {
		return nil, err
	}
	q.decide()
	q.Outlook = q.outlook(q.seen.Triggers)
	if settings.Fallback != nil && state.Error == "" && q.readsKafka() {
		q.Outage = q.outlook(q.readings(false, errors.New("an outage")))
	}
	q.diagnose()
	q.collect(set)
	return q.Explanation, nil
}

func (q *inquiry) readsKafka() bool {
	return slices.ContainsFunc(q.views, func(v *view) bool { return v != nil })
}

func (q *inquiry) observe() error {
	q.views = make([]*view, len(q.settings.Triggers))
	for i := range q.settings.Triggers {
		if trigger := &q.settings.Triggers[i]; trigger.Kafka != nil {
			var err error
			if q.views[i], err = newView(q.state, trigger, q.scaled.Setting(i, "topic").Secret); err != nil {
				return err
			}
		}
	}
	if err := q.countReplicas(); err != nil {
		return err
	}
	replicas := decide.Steady(q.Replicas)
	replicas.Ready = *cmp.Or(q.state.ReadyReplicas, new(max(0, q.Replicas-q.state.PendingPods)))
	var failure error
	if q.state.Error != "" {
		failure = errors.New(q.state.Error)
	}
	q.seen = decide.Observation{Time: cmp.Or(q.state.Time, time.Now()), Replicas: replicas, Triggers: q.readings(false, failure)}
	return nil
}

// countReplicas takes the count from the state or, failing that, from the hosts of the group's members.
func (q *inquiry) countReplicas() error {
	if q.state.Replicas == nil {
		i := slices.IndexFunc(q.views, func(v *view) bool { return v != nil && v.members != nil && !v.borrowed })
		if i < 0 {
			return exit.BadInput.Errorf("the number of replicas is not known; give --replicas N")
		}
		hosts := map[string]bool{}
		for _, member := range q.views[i].members {
			hosts[cmp.Or(member.Host, member.ID)] = true
		}
		q.state.Replicas = new(len(hosts))
		q.report(check.Note, RuleAssumed, "", "The replicas are taken to be the %s with members in the group. Idle pods, and pods that share a host, do not show there.",
			words.Count(len(hosts), "host")).Fixf("give --replicas N")
	}
	q.Replicas = *q.state.Replicas
	return nil
}

func (q *inquiry) readings(earlier bool, failure error) []decide.Reading {
	readings := make([]decide.Reading, len(q.views))
	for i, v := range q.views {
		switch value, _ := q.state.Values.of(i, q.settings.Triggers[i].Spec); {
		case v == nil:
			readings[i].Value = value.Value
		case failure != nil:
			readings[i].Err = failure
		default:
			readings[i] = v.reading(earlier, q.Replicas)
		}
	}
	return readings
}

func (q *inquiry) decide() {
	var earlier []decide.Reading
	if q.state.Earlier != nil {
		earlier = q.readings(true, nil)
	}
	// awake is the HPA's view, which shows what each metric asks for even when the operator has the word.
	awake, seen := *q.settings, q.seen
	awake.ForceActivation, awake.Paused = true, false
	if held := min(max(q.Replicas, awake.Min, 1), awake.Max); held != q.Replicas {
		seen.Replicas = decide.Steady(held)
	}
	sync := decide.Once(&awake, seen, earlier)
	q.decision = decide.OnceSince(q.settings, q.seen, earlier, q.state.LastActive)

	d := &q.decision
	q.Active, q.Desired, q.Rule, q.Reasons = d.Active, d.Replicas, d.Rule, d.Words()
	for _, reason := range d.Reasons {
		q.Rules = append(q.Rules, reason.Rule)
	}
	for i := range q.settings.Triggers {
		trigger := &q.settings.Triggers[i]
		q.Triggers = append(q.Triggers, q.figures(trigger, sync.Triggers[i], sync.Composite == nil || trigger.Spec.IsResource()))
		q.addOffsets(i)
	}
	if sync.Composite != nil {
		q.Composite = new(q.figures(&q.settings.Formula.Trigger, *sync.Composite, true))
	}
	q.Metric = q.Triggers[0].Metric
}

func (q *inquiry) figures(trigger *decide.Trigger, metric decide.Metric, seenByHPA bool) Trigger {
	t := Trigger{Name: trigger.Label, Active: metric.Active, rule: metric.Rule, resource: trigger.Spec.IsResource()}
	if q.settings.Paused {
		return t
	}
	if metric.Err == nil {
		t.Metric = &metric.Value
	}
	if seenByHPA {
		t.HPAPrints = hpaPrints(trigger, t.Metric, q.Replicas)
	}
	if seenByHPA && metric.Err == nil {
		t.AsksFor = &metric.Recommended
	}
	return t
}

func (q *inquiry) addOffsets(i int) {
	t, v := &q.Triggers[i], q.views[i]
	if v == nil || v.rows == nil || q.state.Error != "" {
		return
	}
	k := q.settings.Triggers[i].Kafka
	t.view, t.group = v, shown(k.Group, q.scaled.Setting(i, "consumerGroup").Secret)
	t.Lag = new(sum(v.rows, row.lag))
	t.Waiting = new(sum(v.rows, func(r row) int64 {
		if !r.committed() && !k.Earliest {
			return 0 // A consumer would start at the end.
		}
		return r.readable()
	}))
}

// hpaPrints formats a metric as kubectl does. An average is per replica, rounded up to thousandths: 1500m is 1.5.
func hpaPrints(trigger *decide.Trigger, metric *float64, replicas int) string {
	format := func(value float64) string {
		if trigger.MetricType == api.Utilization {
			return number(math.Floor(value)) + "%"
		}
		return resource.NewMilliQuantity(int64(math.Ceil(math.Round(value*1e6)/1e3)), resource.DecimalSI).String()
	}
	current, suffix, shares := "<unknown>", "", 1
	if trigger.MetricType == api.AverageValue && !trigger.Spec.IsResource() {
		suffix, shares = " (avg)", replicas
	}
	if metric != nil && replicas > 0 {
		current = format(*metric / float64(shares))
	}
	return current + "/" + format(trigger.Target) + suffix
}
