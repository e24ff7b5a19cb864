package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/words"
)

// sleeps reports whether the operator ever takes the workload to zero, or to its idle count.
func (s *scaler) sleeps() bool { return s.settings.Min == 0 || s.settings.Idle != nil }

func (s *scaler) noEffect(severity Severity, path, format string, args ...any) *Finding {
	if s.Find(path) == nil {
		return &Finding{}
	}
	return s.report(severity, RuleNoEffect, path, format, args...)
}

func (s *scaler) paused() {
	annotation := api.AnnotationPaused
	if s.settings.PausedReplicas != nil {
		annotation = api.AnnotationPausedReplicas
	}
	if s.settings.Paused {
		s.report(Warning, RulePaused, "metadata.annotations."+annotation, "Scaling is paused by annotation, and no metric is read.").
			InForcef("a fixed count").Fixf("remove the annotation; paused-replicas pauses even beside paused: \"false\"")
	}
}

// rateEffects finds the settings that only KEDA's rules read, on an object that the rate policy scales.
func (s *scaler) rateEffects() {
	var paths []string
	for _, t := range s.triggers {
		if t.api.IsKafka() {
			paths = append(paths, t.key("lagThreshold"))
		}
	}
	if len(paths) == len(s.triggers) { // Triggers of other types keep the HPA's windows.
		paths = append(paths, behaviorPath+".scaleUp.stabilizationWindowSeconds", behaviorPath+".scaleDown.stabilizationWindowSeconds")
	}
	for _, path := range paths {
		s.noEffect(Note, path, "Policy %s does not read %s.", s.settings.Policy, lastKey(path)).
			Fixf("remove it or, for KEDA's rules, annotate the object with %s: lag", api.AnnotationPolicy)
	}
}

// effects finds valid settings that change nothing.
func (s *scaler) effects() {
	set := s.settings
	if !s.sleeps() {
		s.awakeEffects()
	}
	switch idle := set.Idle; {
	case idle != nil && *idle > 0:
		s.noEffect(Warning, "spec.idleReplicaCount", "Only 0 works as idleReplicaCount: the HPA lifts %d straight back to the minimum.", *idle).
			InForcef("a count that flaps between %d and %d while idle", *idle, set.Min).Fixf("set it to 0, or remove it")
	case idle != nil && set.Min == 0:
		s.noEffect(Warning, "spec.idleReplicaCount", "idleReplicaCount does nothing beside minReplicaCount 0.").
			InForcef("0 while inactive, and at least 1 while active").Fixf("remove it, or raise minReplicaCount to the count to wake to")
	case set.Min == set.Max:
		s.noEffect(Warning, "spec.maxReplicaCount", "The minimum equals the maximum, so no threshold has any effect.").
			InForcef("%s whenever it runs", words.Count(set.Max, "replica")).Fixf("raise maxReplicaCount")
	case set.Max == 1:
		s.noEffect(Note, "spec.maxReplicaCount", "With a maximum of 1 the triggers' targets do nothing. Only their activation thresholds choose between 0 and 1.")
	}
	for _, direction := range []string{"scaleUp", "scaleDown"} {
		s.noEffect(Warning, behaviorPath+"."+direction+".tolerance", "tolerance is dropped unless the cluster has HPAConfigurableTolerance, which is off in Kubernetes 1.34.").
			InForcef("without that gate, a tolerance of 10%%").Fixf("remove it, or turn the gate on")
	}
	for _, t := range s.triggers {
		t.triggerEffects()
	}
	s.severalTriggers()
}

// awakeEffects finds the settings of the step to and from zero, on a workload that never takes it.
func (s *scaler) awakeEffects() {
	set := s.settings
	for _, key := range []string{"cooldownPeriod", "initialCooldownPeriod"} {
		severity := Warning
		if s.Find(behaviorPath+".scaleDown.stabilizationWindowSeconds") != nil || s.Text("spec."+key) == homes[key].otherwise {
			severity = Note // The user has found the right setting, or has only written out the default.
		}
		s.noEffect(severity, "spec."+key, "%s does nothing with minReplicaCount %d: it times only the step to zero.", key, set.Min).
			InForcef("scale-in waits for the HPA's window of %.0f s", set.ScaleDownWindow().Seconds()).
			Fixf("remove it; the setting for scale-in is %s.scaleDown.stabilizationWindowSeconds", strings.TrimPrefix(behaviorPath, "spec."))
	}
	if set.PollingInterval < set.SyncPeriod && !slices.ContainsFunc(s.spec.Triggers, func(t api.Trigger) bool { return t.UseCachedMetrics }) {
		s.noEffect(Note, "spec.pollingInterval", "pollingInterval does not make scaling faster with minReplicaCount %d: it paces only the steps to and from zero.", set.Min).
			InForcef("the HPA's own period, %.0f s", set.SyncPeriod.Seconds())
	}
}

var activationKeys = []string{"activationLagThreshold", "activationThreshold", "activationQueueLength"}

func (t trigger) triggerEffects() {
	resolved := t.settings.Triggers[t.index]
	for _, key := range activationKeys {
		if _, known := api.LookupKey(t.api.Type, key); !known || resolved.Activation == 0 {
			continue
		}
		if t.settings.Formula != nil {
			t.noEffect(Warning, t.key(key), "%s does nothing beside scalingModifiers.", key).
				InForcef("activationTarget %v", t.settings.Formula.Activation).Fixf("set scalingModifiers.activationTarget in its place")
		} else if !t.sleeps() {
			t.noEffect(Warning, t.key(key), "%s does nothing with minReplicaCount %d: it decides only the steps to and from zero.", key, t.settings.Min).
				InForcef("the HPA scales on any value, however small").Fixf("remove it, or set minReplicaCount to 0")
		}
	}
	k := resolved.Kafka
	if k == nil {
		return
	}
	if len(k.Topics) == 0 {
		t.noEffect(Warning, t.key("partitionLimitation"), "partitionLimitation does nothing without a topic.").InForcef("all partitions count").Fixf("name the topic")
	}
	if k.EnsureEvenDistribution && k.AllowIdleConsumers {
		t.noEffect(Warning, t.key("allowIdleConsumers"), "allowIdleConsumers does nothing beside ensureEvenDistributionOfPartitions.").
			InForcef("at most one replica per partition").Fixf("keep one of the two")
	}
	if resolved.MetricType == api.Value {
		t.report(Warning, RuleLowThreshold, t.path+".metricType", "With metricType Value, any steady lag above %v multiplies the replicas at every sync.", resolved.Target).
			InForcef("growth up to maxReplicaCount, %d, which the partition cap does not stop", t.settings.Max).Fixf("use AverageValue, the default, unless that is intended")
	}
}

func (s *scaler) severalTriggers() {
	kafka := 0
	for i, t := range s.triggers[:min(len(s.triggers), crowd)] {
		same := func(other trigger) bool {
			return other.api.Type == t.api.Type && maps.Equal(other.api.Metadata, t.api.Metadata)
		}
		switch earlier := slices.IndexFunc(s.triggers[:i], same); {
		case s.settings.Formula != nil:
		case earlier >= 0:
			s.noEffect(Warning, t.path, "This trigger repeats the one on line %d.", s.Line(s.triggers[earlier].path)).Fixf("remove it, or name the topic that was meant")
		case t.api.IsKafka() && kafka == 0:
			kafka++
		case t.api.IsKafka():
			s.report(Note, RuleSeveralTriggers, t.path, "The lags of several triggers are not summed: the one that asks for the most replicas wins.").
				Fixf("to scale on the sum, use scalingModifiers, or one kafka trigger without a topic")
			return
		}
	}
}
