package check

import (
	"cmp"
	"slices"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// fallback says what an outage will do.
func (s *scaler) fallback() {
	const path = "spec.fallback"
	set, fallback := s.settings, s.settings.Fallback
	if fallback == nil {
		return
	}
	if !slices.ContainsFunc(s.spec.Triggers, func(t api.Trigger) bool { return !t.IsResource() }) {
		s.report(Error, RuleFallback, path, "fallback does not work with only cpu and memory triggers.").InForcef(refused).Fixf("remove it")
		return
	}
	held := min(max(fallback.Replicas, set.Min, 1), set.Max)
	if fallback.Replicas > set.Max || fallback.Replicas < set.Min {
		s.report(Warning, RuleFallback, path+".replicas", "The fallback's count of %d lies outside the minimum and maximum, which still apply.", fallback.Replicas).
			InForcef("a fallback of %d", held).Fixf("choose a count from %d to %d", set.Min, set.Max)
	}
	if lowers := fallback.Behavior == api.FallbackStatic || fallback.Behavior == api.FallbackCurrentIfLower; lowers && held < set.Max {
		s.report(Warning, RuleFallback, path, "This fallback can remove pods during an outage: from failed read %d in a row, the HPA goes to %d, down from as many as %d.",
			fallback.FailureThreshold+1, held, set.Max).InForcef("behavior %s", fallback.Behavior).Fixf("set behavior: currentReplicasIfHigher (KEDA 2.17 or later)")
	}
	if fallback.FailureThreshold > 0 && slices.ContainsFunc(s.spec.Triggers, func(t api.Trigger) bool { return t.Type == api.TriggerKafka }) {
		s.report(Note, RuleFallback, path+".failureThreshold", "With every broker down, KEDA cannot rebuild a kafka trigger and stops counting failures, so the fallback does not engage.").
			InForcef("in a total outage, the count stays where it is")
	}
	if s.Version < release(19) && s.sleeps() {
		s.report(Warning, RuleKEDAVersion, path, "Before KEDA 2.19 the fallback does not lift a workload from zero.").Fixf("upgrade KEDA, or set minReplicaCount to 1")
	}
	if s.Version < release(10) {
		s.report(Warning, RuleKEDAVersion, path, "Before KEDA 2.10 an error on a partition is read as lag 0, so an outage scales to zero and no failure is counted.").Fixf("upgrade KEDA")
	}
	if s.Version < release(20) && fallback.Behavior == api.FallbackScalingModifiers {
		s.tooNew(path+".behavior", "The fallback behavior scalingModifiers", 20).InForcef(refused)
	}
}

// scaleIn says how removing pods can hurt.
func (s *scaler) scaleIn() {
	const path = behaviorPath + ".scaleDown."
	set := s.settings
	if !slices.ContainsFunc(s.spec.Triggers, api.Trigger.IsKafka) || set.Max == 1 {
		return
	}
	if s.Text(path+"selectPolicy") == string(api.SelectDisabled) {
		finding := s.report(Note, RuleScaleIn, path+"selectPolicy", "The HPA never removes a pod.").InForcef("pods leave only all at once, by the drop to zero after the cooldown")
		if !s.sleeps() {
			finding.InForcef("the highest count ever reached, for good")
		}
	} else if window := set.ScaleDownWindow(); window <= set.SyncPeriod {
		s.report(Warning, RuleScaleIn, path+"stabilizationWindowSeconds", "With a scale-down window of %.0f s the count follows every dip in lag. "+
			"Each change rebalances the group, the stall makes lag, and the count can flap under steady load.", window.Seconds()).
			Fixf("lengthen the window, limit the step with a scaleDown policy, or raise minReplicaCount to what the load needs")
	}
	w := s.scaled.Workload
	if c := s.scaled.Container(); c != nil && mentions(w.Find(c.Path+".lifecycle.preStop"), "sleep") {
		grace := cmp.Or(w.Text(w.Template+".spec.terminationGracePeriodSeconds"), "30")
		subject{s.checker, w.Object}.report(Note, RuleScaleIn, c.Path+".lifecycle.preStop",
			"A preStop wait does not stop a consumer from fetching, and scale-in picks pods without knowing which are busy. "+
				"A record that outlasts the grace period is cut off, and then repeated or lost.").
			InForcef("a grace period of %s s, the wait included", grace).
			Fixf("stop fetching on shutdown and make the grace period longer than the slowest record, or use a ScaledJob")
	}
}
