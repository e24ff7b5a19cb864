package kube

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// logTailLines keeps a chatty pod's log to the part that is likely to matter.
const logTailLines = 20_000

// CollectLogs writes what a namespace shows into dir: events.txt, pods.txt, and POD.CONTAINER.log for each container
// that has run, with POD.CONTAINER.previous.log for one that restarted. It goes on after a failure, and returns all.
// Specs are left out, because their environment may hold secrets.
func (c *Client) CollectLogs(ctx context.Context, namespace, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	errs := []error{c.saveEvents(ctx, namespace, filepath.Join(dir, "events.txt"))}
	pods, err := c.typed.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return errors.Join(append(errs, err)...)
	}
	var states bytes.Buffer
	for i := range pods.Items {
		pod := &pods.Items[i]
		fmt.Fprintln(&states, pod.Name, podState(pod))
		for _, container := range containerStatuses(pod) {
			path := filepath.Join(dir, pod.Name+"."+container.Name)
			if container.State.Waiting == nil {
				errs = append(errs, c.saveLog(ctx, pod, &corev1.PodLogOptions{Container: container.Name}, path+".log"))
			}
			if container.LastTerminationState.Terminated != nil {
				errs = append(errs, c.saveLog(ctx, pod, &corev1.PodLogOptions{Container: container.Name, Previous: true}, path+".previous.log"))
			}
		}
	}
	return errors.Join(append(errs, os.WriteFile(filepath.Join(dir, "pods.txt"), states.Bytes(), 0o644))...)
}

func containerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func (c *Client) saveLog(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions, path string) error {
	options.Timestamps, options.TailLines = true, new(int64(logTailLines))
	stream, err := c.typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return fmt.Errorf("log of pod %s: %w", pod.Name, err)
	}
	defer stream.Close()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, stream)
	return errors.Join(err, file.Close())
}

func (c *Client) saveEvents(ctx context.Context, namespace, path string) error {
	events, err := c.typed.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("events of namespace %s: %w", namespace, err)
	}
	// Each generation of the events API fills in another of the times.
	when := func(e corev1.Event) time.Time {
		return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
	}
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return when(a).Compare(when(b)) })
	var text bytes.Buffer
	for _, e := range events.Items {
		fmt.Fprintf(&text, "%s %-7s %s/%s %s: %s\n",
			when(e).UTC().Format(time.RFC3339), e.Type, e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Reason, e.Message)
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
