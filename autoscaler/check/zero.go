package check

import (
	"slices"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/words"
)

// zero finds a zero that can never be reached, or never be left.
func (s *scaler) zero() {
	set := s.settings
	if !s.sleeps() || set.Paused {
		return
	}
	switch {
	case !slices.ContainsFunc(s.spec.Triggers, func(t api.Trigger) bool { return !t.IsResource() }):
		s.report(errorIf(set.Min == 0), RuleNeverZero, "spec.minReplicaCount", "Zero cannot be reached with only cpu and memory triggers, since no pods give no metric.").
			InForcef("KEDA's webhook refuses a minimum of 0; without it, a minimum of 1").Fixf("set minReplicaCount to 1, or add a trigger of another type")
	case set.ForceActivation:
		s.report(Warning, RuleNeverZero, kedaAnnotationsPath+"force-activation", "force-activation keeps the workload awake, so it never reaches zero.").
			InForcef("a minimum of %d", max(1, set.Min)).Fixf("remove the annotation")
	case set.PausedScaleIn:
		s.report(Warning, RuleNeverZero, kedaAnnotationsPath+"paused-scale-in", "paused-scale-in forbids all scale-in, so the workload never reaches zero.").
			Fixf("remove the annotation")
	}
	if set.PausedScaleOut {
		s.report(Warning, RuleNeverWakes, kedaAnnotationsPath+"paused-scale-out", "paused-scale-out forbids waking, so a workload that reaches zero never leaves it.").
			Fixf("remove the annotation")
	}
	for _, t := range s.triggers {
		if resolved := set.Triggers[t.index]; resolved.Kafka != nil {
			t.kafkaWakes()
			t.kafkaSleeps()
		} else if resolved.Activation < 0 && set.Formula == nil {
			t.report(Warning, RuleNeverZero, t.path, "The activation threshold is below 0, so the trigger is always active and the workload never reaches zero.").
				Fixf("set it to 0 or more")
		}
	}
}

func (t trigger) kafkaWakes() {
	resolved := t.settings.Triggers[t.index]
	if t.api.Type == api.TriggerApacheKafka && len(resolved.Kafka.Topics) == 0 {
		t.report(errorIf(len(t.triggers) == 1), RuleNeverWakes, t.path, "Without a topic, an apache-kafka trigger fails while the group has no members, so it can never wake the workload from zero.").
			InForcef("0 replicas for good, once they are reached").Fixf("name the topics, or set minReplicaCount to 1")
	}
	if resolved.Kafka.ScaleToZeroOnInvalidOffset {
		t.report(Warning, RuleNeverWakes, t.key("scaleToZeroOnInvalidOffset"), "With a minimum of 0 this can deadlock. Once the group's commits are missing or have expired, "+
			"the lag is 0 whatever arrives, and no consumer runs to commit, so the workload never wakes.").
			InForcef("lag 0 on every partition without a commit").Fixf("set it to false and commit an offset on every partition, or set minReplicaCount to 1")
	}
	if waiting := int64(resolved.Activation); waiting > 0 && t.settings.Formula == nil {
		severity := Note
		if waiting == 1 { // Nearly always meant as "wake at one record".
			severity = Warning
		}
		t.report(severity, RuleActivation, t.key("activationLagThreshold"), "The test is \"more than\", so up to %s can wait without limit at zero replicas.", words.Count(waiting, "record")).
			InForcef("the workload wakes at a lag of %d", waiting+1).Fixf("use \"0\" to wake for every record")
	}
}

func (t trigger) kafkaSleeps() {
	resolved := t.settings.Triggers[t.index]
	k := resolved.Kafka
	switch {
	case k.ScaleToZeroOnInvalidOffset:
	case k.Earliest && t.Version < release(21):
		t.report(Note, RuleNeverZero, t.key("offsetResetPolicy"), "Under earliest, a partition without a commit counts its whole end offset as lag, "+
			"deleted records included, which can keep an idle workload from ever reaching zero.").Fixf("commit an offset on every partition; KEDA 2.21 leaves deleted records out")
	case !k.Earliest && resolved.Activation == 0:
		t.report(Note, RuleNeverZero, t.key("offsetResetPolicy"), "Under offsetResetPolicy latest, each partition without a commit counts as lag 1, "+
			"so the workload never reaches zero until every partition has one.").Fixf("commit an offset on every partition, the empty ones too")
	}
	if k.ExcludePersistentLag && resolved.Activation == 0 {
		t.report(Note, RuleNeverZero, t.key("excludePersistentLag"), "excludePersistentLag changes the metric but not the activity test, "+
			"so a stuck partition or a transaction marker still keeps one replica.")
	}
}
