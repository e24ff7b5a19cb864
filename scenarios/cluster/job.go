package cluster

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

const (
	// agentName is that of the Job, of its account and role, and of the Secret that holds its order. The agent
	// stops when that Secret is deleted, which unlike deleting the pod leaves its log to be read.
	agentName = "lagrig-agent"
	orderDir  = "/order"
	orderKey  = "order.json"
	workDir   = "/work"
	// jobSilence is how long the cluster may be out of reach, or the Job without a running pod.
	jobSilence = 3 * time.Minute
)

func jobObjects(image string, order order, broker kafkaconn.Settings) ([]runtime.Object, error) {
	encoded, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	container := programContainer(agentName, image, broker, "agent")
	container.VolumeMounts = []corev1.VolumeMount{{Name: "order", MountPath: orderDir}, {Name: "work", MountPath: workDir}}
	named := metav1.ObjectMeta{Name: agentName}
	read, apply := []string{"get", "list", "watch"}, []string{"create", "patch"}
	all := slices.Concat(read, apply, []string{"delete", "deletecollection"})
	return []runtime.Object{
		newSecret(connectionSecret, map[string]string{kafkaconn.EnvName: broker.Encode()}),
		newSecret(agentName, map[string]string{orderKey: string(encoded)}),
		&corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: named},
		&rbacv1.Role{TypeMeta: metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "Role"}, ObjectMeta: named, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"pods", "configmaps", "secrets"}, Verbs: all},
			{APIGroups: []string{"apps"}, Resources: []string{"deployments", "statefulsets"}, Verbs: all},
			{APIGroups: []string{"autoscaling"}, Resources: []string{"horizontalpodautoscalers"}, Verbs: read},
			{APIGroups: []string{""}, Resources: []string{"resourcequotas"}, Verbs: apply},
			{APIGroups: []string{"networking.k8s.io"}, Resources: []string{"networkpolicies"}, Verbs: apply},
			{APIGroups: []string{api.KEDAGroup, api.Group}, Resources: []string{"scaledobjects", "triggerauthentications"}, Verbs: slices.Concat(read, apply)},
		}},
		&rbacv1.RoleBinding{
			TypeMeta: metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "RoleBinding"}, ObjectMeta: named,
			RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: agentName},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: agentName, Namespace: live.Prefix + order.ID}},
		},
		&batchv1.Job{TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}, ObjectMeta: named, Spec: batchv1.JobSpec{
			BackoffLimit:         new(int32(1)), // A second pod only removes the topics of a first that died.
			PodReplacementPolicy: new(batchv1.Failed),
			Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
				ServiceAccountName:            agentName,
				RestartPolicy:                 corev1.RestartPolicyNever,
				TerminationGracePeriodSeconds: new(int64(clearUpLimit.Seconds())),
				Containers:                    []corev1.Container{container},
				Volumes: []corev1.Volume{
					{Name: "order", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: agentName}}},
					{Name: "work", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
				},
			}},
		}},
	}, nil
}

// followJob relays the agent's progress until it has ended, and then takes its record. If ctx ends first, the agent
// is asked to stop, and its partial record is taken.
func (n namespace) followJob(ctx context.Context, rec *recorder.Recorder) error {
	var relaying sync.WaitGroup
	defer relaying.Wait()
	relay, stopRelay := context.WithCancel(ctx)
	defer stopRelay()

	pod, err := n.awaitAgent(ctx, func(running string) { relaying.Go(func() { n.relayProgress(relay, running, rec) }) })
	after, cancel := context.WithTimeout(context.WithoutCancel(ctx), clearUpLimit)
	defer cancel()
	if ctx.Err() != nil && n.stopJob(after) == nil {
		pod, _ = n.agentPod(after)
	}
	if pod == nil || pod.Status.Phase != corev1.PodSucceeded {
		return errors.Join(err, ctx.Err())
	}

	line, err := n.Clientset().CoreV1().Pods(n.name).GetLogs(pod.Name, &corev1.PodLogOptions{TailLines: new(int64(1))}).DoRaw(after)
	if err != nil {
		return fmt.Errorf("reading the log of pod %s: %w", pod.Name, err)
	}
	evidence, played, err := decodeOutcome(line)
	if err != nil {
		return fmt.Errorf("the log of pod %s does not end with the run's record: %w", pod.Name, err)
	}
	rec.Adopt(evidence)
	return errors.Join(played, ctx.Err())
}

// awaitAgent returns the agent's pod once it has succeeded. onRunning is called when a pod first runs.
func (n namespace) awaitAgent(ctx context.Context, onRunning func(pod string)) (*corev1.Pod, error) {
	running := ""
	for alive := time.Now(); wait.For(ctx, 500*time.Millisecond) == nil; {
		pod, err := n.agentPod(ctx)
		switch {
		case err != nil:
		case pod.Status.Phase == corev1.PodSucceeded:
			return pod, nil
		case pod.Status.Phase == corev1.PodRunning:
			if alive = time.Now(); running != pod.Name {
				running = pod.Name
				onRunning(running)
			}
		case cannotStart(pod) != nil:
			return nil, cannotStart(pod)
		default:
			err = fmt.Errorf("pod %s is %s", pod.Name, pod.Status.Phase)
		}
		if err != nil && time.Since(alive) > jobSilence {
			return nil, fmt.Errorf("the run's Job has not been running for %s: %w", jobSilence, err)
		}
	}
	return nil, ctx.Err()
}

var errNoAgent = errors.New("it has no pod: see the namespace's events")

// agentPod returns the Job's newest pod.
func (n namespace) agentPod(ctx context.Context) (*corev1.Pod, error) {
	pods, err := n.Clientset().CoreV1().Pods(n.name).List(ctx, metav1.ListOptions{LabelSelector: batchv1.JobNameLabel + "=" + agentName})
	if err != nil {
		return nil, err
	}
	if len(pods.Items) == 0 {
		return nil, errNoAgent
	}
	return new(slices.MaxFunc(pods.Items, byAge)), nil
}

// relayProgress is for show only, so a stream that breaks is let go.
func (n namespace) relayProgress(ctx context.Context, pod string, rec *recorder.Recorder) {
	stream, err := n.Clientset().CoreV1().Pods(n.name).GetLogs(pod, &corev1.PodLogOptions{Follow: true}).Stream(ctx)
	if err != nil {
		return
	}
	defer stream.Close()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		var line message
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Sample != nil {
			rec.Relay(*line.Sample)
		}
	}
}

// stopJob asks an agent that is still playing to stop, and waits until it has removed its topics and ended.
func (n namespace) stopJob(ctx context.Context) error {
	if err := n.Clientset().CoreV1().Secrets(n.name).Delete(ctx, agentName, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return kube.Wait(ctx, "the run's Job to end", func(ctx context.Context) error {
		pod, err := n.agentPod(ctx)
		if errors.Is(err, errNoAgent) {
			return nil
		}
		if err == nil && pod.Status.Phase == corev1.PodRunning {
			return fmt.Errorf("pod %s still runs", pod.Name)
		}
		return err
	})
}

// byAge orders pods from the oldest to the newest.
func byAge(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }
