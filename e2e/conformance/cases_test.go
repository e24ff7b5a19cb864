//go:build conformance

package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/kind/kube"
)

// pollSeconds keeps all cases together inside the operator's limit of 20 API requests a second.
const pollSeconds = 12

// failingPollSeconds keeps the polls of a trigger that fails well clear of the HPA's syncs. When the two read it within
// milliseconds of each other, KEDA 2.20 loses the poll's error, takes the object for inactive and may scale it to zero.
// That race cannot be predicted, so it is not modelled.
const failingPollSeconds = 100

// session is one run of all cases, side by side in one namespace.
type session struct {
	*lab
	namespace string
	// The second stand is stopped for the second stage.
	stands [2]*stand
	log    *countLog
}

// TestCases shows each case to KEDA in two stages, and compares every count that it sets, its activity and its metrics.
func TestCases(t *testing.T) {
	now := time.Now().UTC().Truncate(time.Second)
	experiments := slices.Concat(written(t, now), generate(*seed, *generated, now))
	s := openSession(openLab(t))
	each(s.lab, experiments, s.prepare)
	each(s.lab, experiments, s.submit)
	s.must(kube.Wait(t.Context(), "KEDA to take up every ScaledObject", s.reconciled))
	for stage, length := range stageLengths {
		if stage > 0 {
			each(s.lab, experiments, func(e *experiment) error { return s.standOf(e).commit(t.Context(), e, stage) })
			s.must(s.stands[1].Stop(t.Context()))
		}
		t.Logf("stage %d of %d cases starts after %v", stage+1, len(experiments), time.Since(now).Round(time.Second))
		time.Sleep(length)
		each(s.lab, experiments, func(e *experiment) error { return s.conclude(e, stage) })
	}
	trials := make([]trial, len(experiments))
	for i, e := range experiments {
		trials[i] = e.trial
	}
	save(s.lab, casesFile, trials)
	checkTrials(t, trials)
}

func openSession(l *lab) *session {
	s := &session{lab: l}
	l.must(l.Install(l.Context(), "", []byte(targetCRD)))
	homes := []string{l.newNamespace(), l.newNamespace()}
	each(l, []int{0, 1}, func(i int) (err error) {
		s.stands[i], err = l.newStand(homes[i])
		return err
	})
	s.namespace = l.newNamespace()
	s.log = l.followTargets(s.namespace)
	return s
}

func (s *session) standOf(e *experiment) *stand {
	if e.outage {
		return s.stands[1]
	}
	return s.stands[0]
}

func (s *session) prepare(e *experiment) error {
	object := &e.Object
	object.APIVersion, object.Kind, object.Metadata.Name = api.KEDAAPIVersion, api.KindScaledObject, e.Name
	object.Spec.ScaleTargetRef = targetRef(e.Name)
	for i, trigger := range object.Spec.Triggers {
		if trigger.IsKafka() {
			trigger.Metadata["bootstrapServers"], trigger.Metadata["consumerGroup"] = s.standOf(e).ClusterAddr(), fmt.Sprint(e.Name, "-", i)
		}
	}
	if err := s.standOf(e).commit(s.Context(), e, 0); err != nil {
		return err
	}
	return cmp.Or(s.createPods(s.namespace, e), s.createTarget(s.namespace, e))
}

func (s *session) submit(e *experiment) error {
	var object unstructured.Unstructured
	err := convert(e.Object, &object)
	if err == nil {
		_, err = s.dynamic.Resource(scaledObjects).Namespace(s.namespace).Create(s.Context(), &object, metav1.CreateOptions{})
	}
	if e.KEDA.Refused = apierrors.IsInvalid(err); e.KEDA.Refused {
		return nil
	}
	return err
}

// kedaStatus is the part of a keda.sh ScaledObject's status that is compared.
type kedaStatus struct {
	Conditions          []metav1.Condition
	ExternalMetricNames []string
	CompositeScalerName string
	HPAName             string
}

func statusOf(object *unstructured.Unstructured) (status kedaStatus, err error) {
	err = convert(object.Object["status"], &status)
	return status, err
}

func (s *session) reconciled(ctx context.Context) error {
	list, err := s.dynamic.Resource(scaledObjects).Namespace(s.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, object := range list.Items {
		status, err := statusOf(&object)
		if err != nil {
			return err
		}
		if status.HPAName == "" && !meta.IsStatusConditionFalse(status.Conditions, "Ready") && !meta.IsStatusConditionTrue(status.Conditions, "Paused") {
			return fmt.Errorf("%s has no HPA, and is neither refused nor paused", object.GetName())
		}
	}
	return nil
}

// conclude notes what KEDA and the broker show at the end of a stage.
func (s *session) conclude(e *experiment, stage int) error {
	if e.KEDA.Refused {
		return nil
	}
	object, err := s.dynamic.Resource(scaledObjects).Namespace(s.namespace).Get(s.Context(), e.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	status, err := statusOf(object)
	if e.KEDA.Refused = status.HPAName == "" && !meta.IsStatusConditionTrue(status.Conditions, "Paused"); e.KEDA.Refused || err != nil {
		return err
	}
	result := outcome{Counts: s.log.take(e.Name), Active: meta.IsStatusConditionTrue(status.Conditions, "Active")}
	if e.outage && stage > 0 && e.Object.Spec.Triggers[0].Type == api.TriggerKafka {
		result.Active = false // KEDA stops updating the condition, so it only shows which loop met the outage first.
	}
	names := status.ExternalMetricNames
	if status.CompositeScalerName != "" {
		names = []string{status.CompositeScalerName}
	}
	for _, name := range names {
		result.Metrics = append(result.Metrics, s.metric(e.Name, name))
	}
	e.KEDA.Stages[stage] = result
	s.standOf(e).read(s.Context(), e, stage)
	return nil
}

// metric asks KEDA for a metric in the way that the HPA does.
func (s *session) metric(object, name string) string {
	var answer struct {
		Items []struct{ Value resource.Quantity }
	}
	data, err := s.Clientset().Discovery().RESTClient().Get().
		AbsPath("/apis/external.metrics.k8s.io/v1beta1/namespaces", s.namespace, name).
		Param("labelSelector", "scaledobject.keda.sh/name="+object).DoRaw(s.Context())
	if err != nil || json.Unmarshal(data, &answer) != nil || len(answer.Items) != 1 {
		return failedMetric
	}
	return fmt.Sprintf("%.3f", answer.Items[0].Value.AsApproximateFloat64())
}
