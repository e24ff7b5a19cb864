package decide

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Rule is the stable name of one step in a decision. Results, Events and users' scripts rely on these.
type Rule string

// The rules that turn readings into a metric.
const (
	RuleLag                 Rule = "lag"                  // The sum of end minus committed offsets.
	RuleNoCommit            Rule = "no-commit"            // A stand-in for partitions without a commit.
	RulePersistentLag       Rule = "persistent-lag"       // Stuck partitions are left out.
	RulePartitionLimitation Rule = "partition-limitation" // Only some partitions count.
	RuleEvenDistribution    Rule = "even-distribution"    // Rounded up to a divisor of the partitions.
	RulePartitionCap        Rule = "partition-cap"        // At most one replica per partition.
	RuleLaggingCap          Rule = "lagging-partitions"   // At most one replica per partition with lag.
	RuleCapLeak             Rule = "partition-cap-leak"   // Just under the cap, yet asking for one more.
	RuleCron                Rule = "cron"                 // Inside or outside a cron window.
	RuleScalar              Rule = "metric"               // A figure taken as it was read.
	RuleFormula             Rule = "formula"              // The result of scalingModifiers.
	RuleCached              Rule = "cached-metric"        // The last poll's figure, not a fresh one.
	RuleFallback            Rule = "fallback"             // A stand-in for a source that keeps failing.
	RuleReadFailed          Rule = "read-failed"          // A source could not be read.
)

// The rules that move the count to and from zero.
const (
	RulePaused         Rule = "paused"
	RulePausedScaleIn  Rule = "paused-scale-in"
	RulePausedScaleOut Rule = "paused-scale-out"
	RuleWake           Rule = "wake"
	RuleActive         Rule = "active"
	RuleInactive       Rule = "inactive"
	RuleCooldown       Rule = "cooldown"
	RuleScaleToZero    Rule = "scale-to-zero"
)

// The rules that turn metrics into a count.
const (
	RuleAtZero          Rule = "at-zero"   // The HPA leaves a workload at zero alone.
	RuleThreshold       Rule = "threshold" // The metric divided by its target.
	RuleTolerance       Rule = "tolerance"
	RuleScaleUpWindow   Rule = "scale-up-window"
	RuleScaleDownWindow Rule = "scale-down-window"
	RuleScaleUpLimit    Rule = "scale-up-limit"
	RuleScaleDownLimit  Rule = "scale-down-limit"
	RuleMinimum         Rule = "minimum"
	RuleMaximum         Rule = "maximum"
)

// Reason is one step of a decision. It holds figures, and becomes words only when asked.
type Reason struct {
	Rule Rule
	// Trigger is the trigger that the step concerns, or nil for the object as a whole.
	Trigger *Trigger

	format  string // Each %v takes the next figure, and each {one|many} agrees with the figure before it.
	figures [4]float64
	err     error
}

var placeholder = regexp.MustCompile(`%v|\{.*?\}`)

// String puts the step into words, such as "kafka orders: lag is 5000 over 12 partitions".
func (r Reason) String() string {
	var figure string
	rest := r.figures[:]
	text := placeholder.ReplaceAllStringFunc(r.format, func(found string) string {
		one, many, choice := strings.Cut(strings.Trim(found, "{}"), "|")
		switch {
		case !choice:
			figure, rest = strconv.FormatFloat(math.Round(rest[0]*1000)/1000, 'f', -1, 64), rest[1:]
			return figure
		case figure == "1":
			return one
		default:
			return many
		}
	})
	if r.Trigger != nil {
		text = r.Trigger.Label + ": " + text
	}
	if r.err != nil {
		text += ": " + r.err.Error()
	}
	return text
}

// MarshalText makes a reason appear in JSON as its words.
func (r Reason) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Words returns the reasons in words.
func (d *Decision) Words() []string {
	words := make([]string, len(d.Reasons))
	for i, reason := range d.Reasons {
		words[i] = reason.String()
	}
	return words
}

// note adds a reason about trigger, which may be nil, and returns its rule.
func (d *Decision) note(trigger *Trigger, rule Rule, format string, figures ...float64) Rule {
	reason := Reason{Rule: rule, Trigger: trigger, format: format}
	copy(reason.figures[:], figures)
	d.Reasons = append(d.Reasons, reason)
	return rule
}

// failed notes that trigger has no value, and returns the metric that says so.
func (d *Decision) failed(trigger *Trigger, err error) Metric {
	d.Reasons = append(d.Reasons, Reason{Rule: RuleReadFailed, Trigger: trigger, format: "no value", err: err})
	return Metric{Rule: RuleReadFailed, Err: err}
}

// set changes the count by a rule, which is the deciding one unless another follows.
func (d *Decision) set(replicas int, rule Rule, format string, figures ...float64) {
	d.Replicas, d.Rule = replicas, d.note(nil, rule, format, figures...)
}

// keep leaves the count as it was observed.
func (d *Decision) keep(rule Rule, format string, figures ...float64) {
	d.set(d.From, rule, format, figures...)
}
