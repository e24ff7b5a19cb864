//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/e2e-framework/klient/wait"
	"sigs.k8s.io/e2e-framework/klient/wait/conditions"

	sleep "github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/cluster"
)

// trial is one run of a scenario.
type trial struct {
	// source is a bundled name or a file.
	source     string
	autoscaler string
	// vary, if set, changes the scenario once it is loaded.
	vary func(*scenarios.Scenario)

	done chan struct{}
	plan *scenarios.Plan
	run  *record.Run
	err  error
}

// wave is a set of specs whose trials are played at the same time, since a run mostly waits. Whichever spec comes
// first starts them all, and each then waits for its own.
type wave struct {
	labels Labels
	// stagger is the time between the starts of its trials.
	stagger time.Duration
	trials  []*trial
	start   sync.Once
}

// It declares a spec that judges a trial's run.
func (w *wave) It(text string, t *trial, judge func(run *record.Run)) {
	t.done = make(chan struct{})
	w.trials, trials = append(w.trials, t), append(trials, t)
	It(text, w.labels, Offset(1), func(ctx context.Context) {
		w.start.Do(w.play)
		select {
		case <-t.done:
		case <-ctx.Done():
			Fail("interrupted")
		}
		DeferCleanup(t.explainFailure)
		Expect(t.err).NotTo(HaveOccurred())
		AddReportEntry("scale-up latency", latency(t.run))
		judge(t.run)
		expectGone(ctx, cluster.NamespaceOf(t.run))
	})
}

// play readies the cluster for every trial first, so that no image is built while a run is being timed. The longest
// starts first.
func (w *wave) play() {
	var ready []*trial
	for _, t := range w.trials {
		if t.plan, t.err = t.load(); t.err == nil {
			_, t.err = environment.Prepare(suiteContext, t.plan)
		}
		if t.err != nil {
			close(t.done)
			continue
		}
		ready = append(ready, t)
	}
	slices.SortStableFunc(ready, func(a, b *trial) int { return cmp.Compare(b.plan.Duration, a.plan.Duration) })
	for i, t := range ready {
		playing.Go(func() {
			defer close(t.done)
			if t.err = sleep.For(suiteContext, time.Duration(i)*w.stagger); t.err == nil {
				t.run, t.err = t.plan.Run(suiteContext, nil)
			}
		})
	}
}

func (t *trial) load() (*scenarios.Plan, error) {
	scenario, err := scenarios.Load(t.source, nil)
	if err != nil {
		return nil, err
	}
	options := scenarios.Options{Autoscaler: t.autoscaler, Seed: 1, Command: "make e2e"}
	if t.vary != nil {
		t.vary(scenario)
	}
	if t.autoscaler != "" {
		scenario.Name += " under " + t.autoscaler
	}
	return scenario.Plan(environment, options)
}

// explainFailure prints the trajectory of a run whose spec failed, and where its pod logs and events are.
func (t *trial) explainFailure() {
	if !CurrentSpecReport().Failed() || t.run == nil {
		return
	}
	var text strings.Builder
	_ = terminal.Verdict(&text, t.run)
	if t.run.Verdict != record.Failed { // The verdict of a failed run has the trajectory in it.
		text.WriteString(terminal.Trajectory(t.run))
	}
	AddReportEntry("trajectory", text.String())
	AddReportEntry("pod logs and events", environment.LogsOf(t.run))
}

// latency gives the time to capacity and, since that is null when no count keeps up, the time to the first replica.
func latency(run *record.Run) string {
	show := func(seconds *float64) string {
		if seconds == nil {
			return "not reached"
		}
		return fmt.Sprintf("%.1fs", *seconds)
	}
	return fmt.Sprintf("first replica %s, capacity %s, partitions assigned %s", show(run.Summary.TimeToFirstReplicaSeconds),
		show(run.Summary.TimeToCapacitySeconds), show(run.Summary.TimeToAssignedSeconds))
}

func expectGone(ctx context.Context, name string) {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	Expect(namespace.Name).NotTo(BeEmpty())
	gone := conditions.New(config.Client().Resources()).ResourceDeleted(namespace)
	Expect(wait.For(gone, wait.WithContext(ctx), wait.WithImmediate(), wait.WithTimeout(time.Minute))).
		To(Succeed(), "namespace %s is still there", namespace.Name)
}
