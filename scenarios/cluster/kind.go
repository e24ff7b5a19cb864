// Package cluster plays scenarios on Kubernetes: the replicas are pods, the broker is Apache Kafka, and the autoscaler
// is the bundled controller or real KEDA. Each run has a namespace of its own, so any number can share a cluster.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/kind/program"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

const (
	// maxBytes bounds what one run stores on the node's disk.
	maxBytes = 20 << 30
	// namespaceFact names the run's namespace in its record.
	namespaceFact = "Namespace"
)

// Kind is the environment of a local kind cluster, which is created when it is first needed and left running.
type Kind struct {
	Options kind.Options
	// Logs, if set, gets a folder of pod logs and events for each run that does not pass.
	Logs string

	mu      sync.Mutex
	cluster *kind.Cluster
	images  map[program.Name]string
}

// Name implements scenarios.Environment.
func (*Kind) Name() string { return scenarios.Kind }

// Check implements scenarios.Environment.
func (*Kind) Check(plan *scenarios.Plan) error {
	const instead = "use --env sim or embedded"
	switch bytes := live.Bytes(plan); {
	case bytes > maxBytes:
		return fmt.Errorf("the load comes to %s, and a run on kind stores at most %s: use --env sim",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(maxBytes))
	case plan.Consumer.SharedLimit > 0:
		return errors.New("consumer.sharedLimit cannot be produced on kind, whose pods share nothing: " + instead)
	case !plan.StartTime.IsZero():
		return errors.New("startTime cannot be produced on kind, whose clock is the machine's: " + instead)
	case len(plan.Supplied) > 0 && plan.Settings != nil:
		return errors.New("triggers cannot be given their values on kind: " + instead)
	case plan.Has(scenarios.RestartAutoscaler) && plan.Autoscaler == scenarios.KEDA:
		return errors.New("fault restartAutoscaler cannot be produced under keda, which other runs share: use --autoscaler lag")
	}
	return nil
}

// Prepare readies the cluster for plans, and returns it. Play does so itself, but runs that are to start at the
// same time measure better once it is done.
func (k *Kind) Prepare(ctx context.Context, plans ...*scenarios.Plan) (_ *kind.Cluster, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.cluster == nil {
		if k.cluster, err = kind.Up(ctx, k.Options); err != nil {
			return nil, err
		}
		k.images = map[program.Name]string{}
	}
	for _, plan := range plans {
		if err := k.prepareFor(ctx, plan); err != nil {
			return nil, err
		}
	}
	return k.cluster, nil
}

func (k *Kind) prepareFor(ctx context.Context, plan *scenarios.Plan) error {
	if err := k.load(ctx, program.Worker); err != nil {
		return err
	}
	switch {
	case plan.Autoscaler == scenarios.KEDA:
		return k.cluster.InstallKEDA(ctx)
	case plan.Autoscaler == scenarios.None || k.images[program.Autoscaler] != "":
		return nil
	}
	if err := k.cluster.Install(ctx, "", install.CRDs()); err != nil {
		return err
	}
	return k.load(ctx, program.Autoscaler)
}

func (k *Kind) load(ctx context.Context, name program.Name) (err error) {
	if k.images[name] == "" {
		k.images[name], err = k.cluster.LoadProgram(ctx, name)
	}
	return err
}

func (k *Kind) image(name program.Name) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.images[name]
}

// Play implements scenarios.Environment.
func (k *Kind) Play(ctx context.Context, plan *scenarios.Plan, rec *recorder.Recorder) error {
	cluster, err := k.Prepare(ctx, plan)
	if err != nil {
		return err
	}
	id := live.NewID()
	w := &workload{cluster: cluster, namespace: "lagrig-" + id, broker: cluster.Kafka}
	describe(rec, plan, cluster.Info, w.namespace)
	if err := w.createNamespace(ctx); err != nil {
		return err
	}
	defer k.clearUp(context.WithoutCancel(ctx), w)

	if plan.Has(scenarios.StopBroker) { // The shared broker is not this run's to stop.
		if w.broker, err = cluster.PrivateKafka(ctx, w.namespace); err != nil {
			return err
		}
	}
	if w.session, err = live.Open(ctx, id, plan, rec, kafkaconn.Settings{Brokers: []string{w.broker.HostAddr}}); err != nil {
		return err
	}
	return w.play(ctx, k.image(program.Worker), k.image(program.Autoscaler))
}

// clearUp saves the run's logs and removes what it created. By now the run has its verdict, so whatever cannot be
// removed is named, but is no error.
func (k *Kind) clearUp(ctx context.Context, w *workload) {
	ctx, cancel := context.WithTimeout(ctx, clearUpLimit)
	defer cancel()
	var collected error
	if k.Logs != "" {
		collected = w.cluster.CollectLogs(ctx, w.namespace, filepath.Join(k.Logs, w.namespace))
	}
	if err := errors.Join(collected, w.remove(ctx)); err != nil && k.Options.Progress != nil {
		fmt.Fprintf(k.Options.Progress, "kind: clearing up namespace %s: %v\n", w.namespace, err)
	}
}

// Review implements scenarios.Reviewer: it discards the logs of a run that passed.
func (k *Kind) Review(run *record.Run) {
	if logs := k.LogsOf(run); logs != "" && run.Verdict == record.Passed {
		_ = os.RemoveAll(logs)
		_ = os.Remove(k.Logs) // Only if that leaves it empty.
	}
}

// LogsOf returns the folder of a run's pod logs and events, or "" if it has none.
func (k *Kind) LogsOf(run *record.Run) string {
	if namespace := NamespaceOf(run); namespace != "" && k.Logs != "" {
		return filepath.Join(k.Logs, namespace)
	}
	return ""
}

// NamespaceOf returns the namespace that a run had, or "" if it was not on a cluster.
func NamespaceOf(run *record.Run) string {
	for _, fact := range run.Facts {
		if fact.Name == namespaceFact {
			return fact.Value
		}
	}
	return ""
}

func describe(rec *recorder.Recorder, plan *scenarios.Plan, info kind.Info, namespace string) {
	rec.Fact("Kubernetes", info.Kubernetes+", kind on "+info.Engine)
	rec.Fact("Broker", "Apache Kafka "+info.Kafka)
	rec.Fact("group.initial.rebalance.delay.ms", strconv.FormatInt(info.InitialRebalanceDelay.Milliseconds(), 10))
	if plan.Autoscaler == scenarios.KEDA {
		rec.Fact("KEDA", kind.KEDAVersion)
	}
	rec.Fact(namespaceFact, namespace)
}
