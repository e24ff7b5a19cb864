package explain

import (
	"fmt"
	"slices"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/words"
)

// The rules that only offsets can show. Where check foresees a trouble that is now happening, its rule's name is used.
const (
	RuleAssumed           = "assumed"
	RuleReadFailed        = "read-failed"
	RuleNoCommit          = "no-commit"
	RuleExpiredRecords    = "expired-records"
	RuleTransactionMarker = "transaction-markers"
	RuleCommitPastEnd     = "commit-past-end"
	RuleWrongGroup        = "wrong-group"
	RuleMissingPartitions = "missing-partitions"
	RulePartitionCap      = "partition-cap"
	RuleCapLeak           = "partition-cap-leak"
	RuleHotPartition      = "hot-partition"
	RuleStuckPartition    = "stuck-partition"
	RuleUnevenPartitions  = "uneven-partitions"
	RuleThroughput        = "throughput"
	RuleSlowDrain         = "slow-drain"
	RulePendingPods       = "pending-pods"
	RuleClusterStatus     = "cluster-status"
)

// report adds a finding on the line of the manifest's field at path or, for "", with no place.
func (q *inquiry) report(severity check.Severity, rule, path, format string, args ...any) *check.Finding {
	finding := &check.Finding{Severity: severity, Rule: rule, Problem: fmt.Sprintf(format, args...)}
	if path != "" {
		finding.File, finding.Line = q.scaled.File, q.scaled.Line(path)
	}
	q.findings = append(q.findings, finding)
	return finding
}

// kafkaCase is one Kafka trigger under examination.
type kafkaCase struct {
	*inquiry
	*view
	trigger *decide.Trigger
	figures Trigger
	path    string
}

func (c kafkaCase) key(name string) string { return c.path + ".metadata." + name }

func (q *inquiry) diagnose() {
	if policy := decide.PolicyOf(q.scaled.Value); policy != decide.Lag && q.readsKafka() {
		q.report(check.Warning, RuleAssumed, "apiVersion", "This object is scaled by policy %s, which decides from a history of rates. What is shown is what KEDA would do.", policy)
	}
	for i, v := range q.views {
		c := kafkaCase{q, v, &q.settings.Triggers[i], q.Triggers[i], fmt.Sprintf("spec.triggers[%d]", i)}
		switch {
		case v == nil:
		case c.figures.view == nil:
			c.unreadable()
		default:
			c.falseLag()
			c.limits()
		}
	}
	q.winner()
	q.pendingPods()
	q.clusterStatus()
}

func (c kafkaCase) unreadable() {
	cause := "The offsets cannot be read: " + c.state.Error + "."
	if c.state.Error == "" {
		cause = fmt.Sprintf("The topic %s does not exist.", shown(some(c.trigger.Kafka.Topics), c.secret))
	}
	finding := c.report(check.Error, RuleReadFailed, c.path, "%s That is not lag 0: there is no metric.", cause).
		InForcef("the count is frozen, since there is no fallback")
	switch fallback := c.settings.Fallback; {
	case c.figures.Metric != nil && c.figures.rule != decide.RuleFallback:
		finding.Problem, finding.InForce = cause, "lag 0: the apache-kafka trigger does not report an unknown topic"
	case fallback != nil:
		finding.InForcef("the count is frozen until failed read %d in a row, when the fallback takes over", fallback.FailureThreshold+1)
	}
}

// winner says which of several metrics the HPA follows.
func (q *inquiry) winner() {
	var requests []string
	var best *Trigger
	for i, t := range q.Triggers {
		if t.AsksFor != nil {
			requests = append(requests, fmt.Sprintf("%s asks for %d", t.Name, *t.AsksFor))
			if best == nil || *t.AsksFor > *best.AsksFor {
				best = &q.Triggers[i]
			}
		}
	}
	if len(requests) > 1 {
		q.report(check.Note, check.RuleSeveralTriggers, "spec.triggers", "The largest request wins, and nothing is summed: %s.", some(requests)).
			InForcef("%d, from %s", *best.AsksFor, best.Name).Fixf("to scale on a sum, use scalingModifiers, or one kafka trigger without a topic")
	}
}

func (q *inquiry) pendingPods() {
	if pending := q.state.PendingPods; pending > 0 {
		finding := q.report(check.Warning, RulePendingPods, "", "%s of %d cannot start, so asking for more replicas cannot help.", words.Count(pending, "pending pod"), q.Replicas).
			Fixf("see why with kubectl describe pod: usually node capacity, a volume or an image")
		if q.Actual != nil && q.Actual.PendingReason != "" {
			finding.InForce = q.Actual.PendingReason
		}
	}
}

// collect puts the findings in order, and adds what check says of the manifest now that the partitions are known. Of
// its notes, which are about what may happen, only those that give figures for the present are kept.
func (q *inquiry) collect(set *manifest.Set) {
	q.Findings = []check.Finding{}
	told := map[string]bool{}
	for _, finding := range q.findings {
		told[finding.Rule], q.Findings = true, append(q.Findings, *finding)
	}
	told[check.RuleAddress] = true // Whether KEDA reaches the brokers cannot be told from here.
	sizes, widest := check.Partitions{}, 0
	for _, v := range slices.DeleteFunc(slices.Clone(q.views), func(v *view) bool { return v == nil }) {
		widest = max(widest, len(v.rows))
		for _, r := range v.rows {
			sizes[r.Topic] = min(max(sizes[r.Topic], int(r.ID)+1), check.MaxPartitions)
		}
	}
	told[check.RuleAbovePartitions] = told[RuleCapLeak] || max(q.Replicas, q.Desired) <= widest
	told[check.RuleStrandedReplicas] = true
	for _, finding := range check.One(set, q.scaled, check.Options{Partitions: sizes}) {
		present := finding.Rule == check.RuleEvenDistribution || finding.Rule == check.RuleLowThreshold && q.atMaximum()
		if finding.Severity == check.Error || !told[finding.Rule] && (finding.Severity == check.Warning || present) {
			q.Findings = append(q.Findings, finding)
		}
	}
	slices.SortStableFunc(q.Findings, func(a, b check.Finding) int { return a.Severity.Compare(b.Severity) })
}

func (q *inquiry) atMaximum() bool {
	return slices.ContainsFunc(q.Triggers, func(t Trigger) bool { return t.AsksFor != nil && *t.AsksFor >= q.settings.Max })
}
