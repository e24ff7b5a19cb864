package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

const (
	targetPath = "spec.scaleTargetRef"
	kindHPA    = "HorizontalPodAutoscaler"
	noTarget   = "nothing scales: KEDA finds no target, and marks the object not ready"
	// longestName is the limit on a label's value, which the names of a ScaledObject and of its HPA become.
	longestName = 63
)

var (
	scalableKinds = []string{api.DefaultTargetKind, "StatefulSet", "ReplicaSet", "Rollout", "DeploymentConfig"}
	// unscalableKinds have no scale subresource. Each has its advice.
	unscalableKinds = map[string]string{
		"DaemonSet": "run the consumer as a Deployment or StatefulSet",
		"Pod":       "run the consumer as a Deployment or StatefulSet",
		"Job":       "use a ScaledJob",
		"CronJob":   "use a ScaledJob",
		"Service":   "name the Deployment behind the Service",
	}
)

// targetKey identifies a workload within a folder. Other folders are often other environments.
type targetKey struct{ folder, namespace, kind, name string }

func targetOf(o *manifest.Object) targetKey {
	return targetKey{filepath.Dir(o.File), o.Namespace, manifest.TargetKind(o.Text(targetPath + ".kind")), o.Text(targetPath + ".name")}
}

// surveyTargets finds each workload's first autoscaler. An HPA comes before any ScaledObject, which it blocks.
func (c *checker) surveyTargets() {
	c.owners = map[targetKey]*manifest.Object{}
	for _, o := range c.set.Objects {
		if o.Kind == kindHPA && o.Find("metadata.ownerReferences") == nil || o.Kind == api.KindScaledObject && c.owners[targetOf(o)] == nil {
			c.owners[targetOf(o)] = o
		}
	}
}

func (s *scaler) target() {
	s.nameLengths()
	s.soleOwner()
	target := s.spec.ScaleTargetRef
	kind := manifest.TargetKind(target.Kind)
	group, _, _ := strings.Cut(cmp.Or(target.APIVersion, api.DefaultTargetAPIVersion), "/")
	builtIn := slices.Contains(scalableKinds[:3], kind)
	switch {
	case s.isExplained(targetPath + ".kind"), s.isExplained(targetPath + ".apiVersion"):
	case unscalableKinds[kind] != "":
		s.report(Error, RuleUnscalable, targetPath+".kind", "A %s has no scale subresource, so KEDA cannot scale it.", kind).
			InForcef(noTarget).Fixf("%s", unscalableKinds[kind])
	case !builtIn && group == "apps":
		s.report(Error, RuleUnscalable, targetPath+".kind", "There is no kind %s in apps/v1, where KEDA looks for it.", kind).
			InForcef(noTarget).Fixf("correct the kind, or give the apiVersion of the custom resource")
	case builtIn && !strings.Contains(group, ".") && cmp.Or(target.APIVersion, api.DefaultTargetAPIVersion) != api.DefaultTargetAPIVersion:
		s.report(Error, RuleUnscalable, targetPath+".apiVersion", "No current Kubernetes has a %s in %s.", kind, target.APIVersion).
			InForcef(noTarget).Fixf("write apiVersion: apps/v1")
	case s.scaled.Workload == nil:
		s.absentTarget(kind, target.Name)
	default:
		s.workload(s.scaled.Workload)
	}
}

func (s *scaler) nameLengths() {
	hpa := cmp.Or(s.Text(hpaPath+".name"), "keda-hpa-"+s.Name)
	if len(s.Name) > longestName || len(hpa) > longestName {
		s.report(Error, RuleInvalidValue, "metadata.name", "The names of a ScaledObject and of its HPA, %s, may have at most %d characters.", hpa, longestName).
			InForcef(refused).Fixf("shorten the name, or set %s.name", hpaPath)
	}
}

func (s *scaler) soleOwner() {
	key := targetOf(s.Object)
	other := s.owners[key]
	if key.name == "" || other.Kind == s.Kind && other.Name == s.Name || s.scaled.Value.Metadata.Flag("scaledobject.keda.sh/transfer-hpa-ownership") {
		return
	}
	s.report(errorIf(other.File == s.File), RuleSharedTarget, targetPath+".name", "%s %s is also scaled by %s %s (%s).",
		key.kind, key.name, other.Kind, other.Name, place(other, "")).
		InForcef("whichever is applied first: KEDA's webhook refuses a second autoscaler").Fixf("keep one ScaledObject, with all the triggers")
}

func (s *scaler) absentTarget(kind, name string) {
	const path = targetPath + ".name"
	if s.set.Nearest(s.Object, kind, s.Namespace, name) != nil {
		return
	}
	for _, otherKind := range append([]string{"DaemonSet", "CronJob", "Job"}, scalableKinds...) {
		if other := s.set.Referent(s.Object, otherKind, name); other != nil && !s.referenced[other] {
			advice := unscalableKinds[otherKind]
			rule := RuleUnscalable
			if advice == "" {
				rule, advice = RuleReference, "write kind: "+otherKind+" and apiVersion: "+other.APIVersion+" in scaleTargetRef"
			}
			s.report(Error, rule, path, "%s is a %s (%s), but KEDA looks for a %s.", name, otherKind, place(other, ""), kind).InForcef(noTarget).Fixf("%s", advice)
			return
		}
	}
	for _, other := range s.nearby(kind) {
		if name != "" && other.Text("spec.template.metadata.annotations."+daprAppID) == name {
			s.report(Error, RuleReference, path, "%s is the Dapr app id of %s %s (%s), not its name.", name, kind, other.Name, place(other, "")).
				InForcef(noTarget).Fixf("write name: %s", other.Name)
			return
		}
	}
	s.unresolved(path, kind, name, noTarget)
}

func (s *scaler) workload(w *manifest.Workload) {
	if name := s.spec.ScaleTargetRef.EnvSourceContainerName; name != "" && w.Containers != nil && w.Container(name) == nil {
		s.report(Error, RuleReference, targetPath+".envSourceContainerName", "%s %s has no container %s.", w.Kind, w.Name, name).
			InForcef(notBuilt).Fixf("name one of its containers, such as %s", w.Containers[0].Name)
	}
	if replicas := w.Text("spec.replicas"); replicas != "" && w.Find("status") == nil {
		subject{s.checker, w.Object}.report(Note, RuleFixedReplicas, "spec.replicas",
			"replicas lasts only until KEDA's first decision, and each later apply sets the count back to %s.", replicas).Fixf("leave replicas out")
	}
	for _, t := range s.triggers {
		if !t.api.IsResource() || t.api.MetricType == api.AverageValue || s.nearby("LimitRange") != nil {
			continue
		}
		for _, c := range w.Containers {
			named := cmp.Or(t.api.Metadata["containerName"], c.Name) == c.Name
			if named && request(w, c, t.api.Type) == "" {
				s.report(Warning, RuleUnscalable, t.path, "Container %s (%s) requests no %s, so it has no utilization.", c.Name, place(w.Object, c.Path), t.api.Type).
					InForcef("KEDA's webhook refuses the object, unless a LimitRange supplies a default").Fixf("set resources.requests.%s", t.api.Type)
			}
		}
	}
}

// request is a container's request for a resource, which defaults to its limit.
func request(w *manifest.Workload, c manifest.Container, resource string) string {
	return cmp.Or(w.Text(c.Path+".resources.requests."+resource), w.Text(c.Path+".resources.limits."+resource))
}
