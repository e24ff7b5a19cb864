//go:build conformance

package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/cmd/lagrig/app"
	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/scenarios/cluster"
)

const kedaNamespace, kedaOperator = "keda", "keda-operator"

// witness gathers, by namespace, what the API server shows of the runs.
type witness struct {
	mu          sync.Mutex
	objects     map[string]*unstructured.Unstructured
	deployments map[string][]sighting
}

type sighting struct {
	at            time.Time
	desired, pods int
}

// TestScenarios runs the bundled scenarios under KEDA, learns from its debug log what it read and when, and replays
// that through policy lag.
func TestScenarios(t *testing.T) {
	l := openLab(t)
	log := l.debugOperator()
	w := l.newWitness()
	out := t.TempDir()
	each(l, tracedScenarios, func(scenario string) error {
		var output, progress bytes.Buffer
		args := []string{"run", scenario, "--env", "kind", "--autoscaler", "keda", "--out", filepath.Join(out, scenario)}
		if code := cli.Run(t.Context(), app.New(), args, cli.Streams{Out: &output, Err: &progress}); code != exit.Passed {
			t.Errorf("%s exits with %d:\n%s", scenario, code, &progress)
		}
		t.Log(&output)
		return nil
	})
	reads := parseReads(log())

	w.mu.Lock()
	defer w.mu.Unlock()
	var traces []trace
	for _, scenario := range tracedScenarios {
		run, err := reports.Read(filepath.Join(out, scenario, "result.json"))
		l.must(err)
		namespace := cluster.NamespaceOf(run)
		if object := w.objects[namespace]; object != nil {
			tr := trace{Scenario: scenario, Created: object.GetCreationTimestamp().UTC()}
			l.must(convert(object, &tr.Object))
			tr.fill(reads[namespace], w.deployments[namespace])
			traces = append(traces, tr)
		}
	}
	save(l, tracesFile, traces)
	checkTraces(t, traces)
}

func (l *lab) newWitness() *witness {
	w := &witness{objects: map[string]*unstructured.Unstructured{}, deployments: map[string][]sighting{}}
	l.watch(scaledObjects, "", func(object *unstructured.Unstructured) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.objects[object.GetNamespace()] == nil {
			w.objects[object.GetNamespace()] = object
		}
	})
	l.watch(appsv1.SchemeGroupVersion.WithResource("deployments"), "", func(object *unstructured.Unstructured) {
		desired, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
		pods, _, _ := unstructured.NestedInt64(object.Object, "status", "replicas")
		w.mu.Lock()
		defer w.mu.Unlock()
		w.deployments[object.GetNamespace()] = append(w.deployments[object.GetNamespace()], sighting{time.Now(), int(desired), int(pods)})
	})
	return w
}

// debugOperator restarts KEDA's operator with a debug log until the test ends, and returns a function that gives the log.
func (l *lab) debugOperator() func() []byte {
	deployments := l.Clientset().AppsV1().Deployments(kedaNamespace)
	operator, err := deployments.Get(l.Context(), kedaOperator, metav1.GetOptions{})
	l.must(err)
	restart := func(ctx context.Context, args []string) error {
		patch, _ := json.Marshal([]map[string]any{{"op": "replace", "path": "/spec/template/spec/containers/0/args", "value": args}})
		if _, err := deployments.Patch(ctx, kedaOperator, types.JSONPatchType, patch, metav1.PatchOptions{}); err != nil {
			return err
		}
		return l.WaitReady(ctx, kube.Ref("apps/v1", "Deployment", kedaNamespace, kedaOperator))
	}
	usual := operator.Spec.Template.Spec.Containers[0].Args
	l.atEnd(func(ctx context.Context) error { return restart(ctx, usual) })
	l.must(restart(l.Context(), append(slices.Clone(usual), "--zap-log-level=debug", "--zap-encoder=json", "--zap-time-encoding=rfc3339nano")))

	pods := l.Clientset().CoreV1().Pods(kedaNamespace)
	var pod string
	l.must(kube.Wait(l.Context(), "the old operator to end", func(ctx context.Context) error {
		list, err := pods.List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(operator.Spec.Selector)})
		if err != nil || len(list.Items) != 1 {
			return fmt.Errorf("not exactly one pod: %w", err)
		}
		pod = list.Items[0].Name
		return nil
	}))
	return func() []byte {
		log, err := pods.GetLogs(pod, &corev1.PodLogOptions{}).DoRaw(l.Context())
		l.must(err)
		return log
	}
}

// logLine is the part of the operator's log lines that tells of a read.
type logLine struct {
	TS          time.Time
	Msg         string
	Namespace   string `json:"scaledObject.Namespace"`
	Metrics     []struct{ Value resource.Quantity }
	Activity    bool
	ScalerError string
}

var causeOfLine = map[string]decide.Cause{
	"Getting metrics and activity from scaler": decide.Poll,
	"Getting metrics from trigger":             decide.Sync,
}

func parseReads(log []byte) map[string][]logLine {
	reads := map[string][]logLine{}
	for text := range bytes.Lines(log) {
		var line logLine
		if json.Unmarshal(text, &line) == nil && causeOfLine[line.Msg] != "" {
			reads[line.Namespace] = append(reads[line.Namespace], line)
		}
	}
	return reads
}

// fill ends the trace at the last read, after which the run's own clean-up changes the count.
func (tr *trace) fill(lines []logLine, sightings []sighting) {
	if len(lines) == 0 {
		return
	}
	since := func(at time.Time) float64 { return math.Round(at.Sub(tr.Created).Seconds()*1000) / 1000 }
	last, next := lines[len(lines)-1], 0
	for _, line := range lines[:len(lines)-1] {
		for next < len(sightings) && sightings[next].at.Before(line.TS) {
			next++
		}
		r := read{T: since(line.TS), Cause: causeOfLine[line.Msg], Active: line.Activity, Failed: line.ScalerError != "", Pods: sightings[max(0, next-1)].pods}
		for _, metric := range line.Metrics {
			r.Metric += metric.Value.AsApproximateFloat64()
		}
		tr.Reads = append(tr.Reads, r)
	}
	for _, s := range sightings {
		if s.at.Before(last.TS) && (tr.Counts == nil || s.desired != tr.Counts[len(tr.Counts)-1].Replicas) {
			tr.Counts = append(tr.Counts, count{since(s.at), s.desired})
		}
	}
}
