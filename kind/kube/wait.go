package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/lagrig/lagrig/internal/wait"
)

const (
	// WaitLimit ends a wait whose context has no earlier deadline.
	WaitLimit    = 5 * time.Minute
	pollInterval = 250 * time.Millisecond
)

// Wait calls check until it returns nil. If time runs out, the error holds what check last reported.
func Wait(ctx context.Context, what string, check func(context.Context) error) error {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, WaitLimit)
	defer cancel()
	if seen := wait.Retry(ctx, pollInterval, check); seen != nil {
		return fmt.Errorf("%s not ready after %s: %w (%w)", what, time.Since(start).Round(time.Second), seen, ctx.Err())
	}
	return nil
}

// readyConditions holds, for each kind that reports readiness as a condition, that condition's type.
var readyConditions = map[string]string{
	"APIService":               "Available",
	"CustomResourceDefinition": "Established",
	"Node":                     "Ready",
	"Pod":                      "Ready",
}

// WaitReady waits until each Deployment and StatefulSet has rolled out, and each Pod, Node, APIService and
// CustomResourceDefinition says that it is ready. Objects of other kinds only have to exist.
func (c *Client) WaitReady(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if err := Wait(ctx, describe(object), func(ctx context.Context) error { return c.Ready(ctx, object) }); err != nil {
			return err
		}
	}
	return nil
}

// Ready is one look of WaitReady. Its error says what is lacking.
func (c *Client) Ready(ctx context.Context, object *unstructured.Unstructured) error {
	current := Ref(object.GetAPIVersion(), object.GetKind(), "", "")
	if err := c.objects.Get(ctx, client.ObjectKeyFromObject(object), current); err != nil {
		return err
	}
	if kind := current.GetKind(); kind == "Deployment" || kind == "StatefulSet" {
		return c.rolledOut(ctx, current)
	}
	if condition, ok := readyConditions[current.GetKind()]; ok {
		return conditionHolds(current, condition)
	}
	return nil
}

func conditionHolds(object *unstructured.Unstructured, conditionType string) error {
	var fields struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &fields); err != nil {
		return err
	}
	for _, condition := range fields.Status.Conditions {
		if condition.Type != conditionType {
			continue
		}
		if condition.Status == metav1.ConditionTrue {
			return nil
		}
		return fmt.Errorf("%s is %s: %s", conditionType, condition.Status, condition.Message)
	}
	return fmt.Errorf("no %s condition yet", conditionType)
}

func (c *Client) rolledOut(ctx context.Context, object *unstructured.Unstructured) error {
	var workload appsv1.Deployment // A StatefulSet gives the same names to the fields that are read here.
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &workload); err != nil {
		return err
	}
	want, status := *workload.Spec.Replicas, workload.Status
	if status.ObservedGeneration < workload.Generation {
		return errors.New("its controller has not seen it yet")
	}
	if status.Replicas == want && status.UpdatedReplicas == want && status.ReadyReplicas == want {
		return nil
	}
	pods, err := c.typed.CoreV1().Pods(workload.Namespace).List(ctx, metav1.ListOptions{
		LabelSelector: metav1.FormatLabelSelector(workload.Spec.Selector),
	})
	if err != nil {
		return err
	}
	report := []string{fmt.Sprintf("%d of %d replicas ready", status.ReadyReplicas, want)}
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure {
			report = append(report, condition.Message)
		}
	}
	for i := range pods.Items {
		report = append(report, "pod "+pods.Items[i].Name+" "+podState(&pods.Items[i]))
	}
	return errors.New(strings.Join(report, "; "))
}

// podState gives the phase, and the reason that a pod is stuck if it has one.
func podState(pod *corev1.Pod) string {
	state := "is " + string(pod.Status.Phase)
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			state += ": " + condition.Message
		}
	}
	for _, container := range containerStatuses(pod) {
		if waiting := container.State.Waiting; waiting != nil {
			state += strings.TrimSuffix(fmt.Sprintf(", %s: %s %s", container.Name, waiting.Reason, waiting.Message), " ")
		}
		if last := container.LastTerminationState.Terminated; last != nil {
			state += strings.TrimSpace(fmt.Sprintf(", %s exited with %d %s", container.Name, last.ExitCode, last.Message))
		}
	}
	return state
}
