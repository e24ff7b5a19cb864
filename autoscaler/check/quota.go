package check

import (
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// quota compares the maximum with the pods that the namespace's ResourceQuotas admit.
func (s *scaler) quota() {
	most := api.DefaultMaxReplicaCount
	if s.spec.MaxReplicaCount != nil {
		most = int(*s.spec.MaxReplicaCount)
	}
	for _, quota := range s.nearby("ResourceQuota") {
		if quota.Find("spec.scopes") != nil || quota.Find("spec.scopeSelector") != nil {
			continue // It may not cover these pods.
		}
		fit, tightest := most, yamldoc.Entry{}
		for _, limit := range yamldoc.Entries(quota.Find("spec.hard")) {
			hard, valid := amount(limit.Value.Value)
			if each := s.podNeeds(limit.Key.Value); valid && each > 0 && hard/each < float64(fit) {
				fit, tightest = int(hard/each), limit
			}
		}
		if fit < most {
			s.report(Warning, RuleAboveQuota, "spec.maxReplicaCount", "maxReplicaCount is %d, but ResourceQuota %s admits only %d of these pods, with %s: %s (%s:%d).",
				most, quota.Name, fit, tightest.Key.Value, tightest.Value.Value, quota.File, tightest.Key.Line).
				InForcef("at most %s, and fewer if others share the namespace; the HPA asks for more and they are never created", words.Count(fit, "pod")).
				Fixf("raise the quota, or set maxReplicaCount to %d or less", max(fit, 1))
		}
	}
}

// podNeeds is how much of a quota's resource one replica takes, in thousandths, or 0 if the files do not tell.
func (s *scaler) podNeeds(name string) float64 {
	if name == "pods" || name == "count/pods" {
		return 1000
	}
	w, total := s.scaled.Workload, 0.0
	for i := 0; w != nil && i < len(w.Containers); i++ {
		text := request(w, w.Containers[i], strings.TrimPrefix(name, "requests."))
		if strings.HasPrefix(name, "limits.") {
			text = w.Text(w.Containers[i].Path + ".resources." + name)
		}
		each, _ := amount(text)
		total += each
	}
	return total
}

// amount reads a Kubernetes quantity in thousandths, which keeps 100m whole.
func amount(text string) (thousandths float64, valid bool) {
	const longest = 20
	if exponent := strings.IndexAny(text, "eE"); len(text) > longest || exponent >= 0 && len(text)-exponent > 4 {
		return 0, false // The parser would work out 1e999999999 digit by digit.
	}
	quantity, err := resource.ParseQuantity(text)
	return math.Round(quantity.AsApproximateFloat64() * 1000), err == nil
}
