// Package embedded plays scenarios in real time with only Go: the broker, the replicas and the autoscaler all run in
// this process, and speak Kafka's protocol to each other over loopback.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// What one process is asked to hold.
const (
	maxBytes   = 4 << 30
	maxMembers = 2000
)

// Environment is the embedded environment. The zero value is ready to use.
type Environment struct {
	// Broker, if set, is used in place of the embedded one. A run makes its own topics there, and deletes them.
	Broker *kafkaconn.Settings
}

// Name implements scenarios.Environment.
func (Environment) Name() string { return scenarios.Embedded }

// Check implements scenarios.Environment.
func (e Environment) Check(plan *scenarios.Plan) error {
	if e.Broker != nil && plan.Has(scenarios.StopBroker) {
		return errors.New("fault stopBroker cannot be produced on your own broker: leave --brokers out")
	}
	if bytes := live.Bytes(plan); e.Broker == nil && bytes > maxBytes {
		return fmt.Errorf("the load comes to %s, and the embedded broker keeps at most %s in memory: use --env sim",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(maxBytes))
	}
	replicas := plan.Replicas
	if plan.Settings != nil {
		replicas = max(replicas, plan.Settings.Max)
	}
	if members := replicas * plan.Consumer.Threads; members > maxMembers {
		return fmt.Errorf("the group may grow to %d members, and one process runs at most %d: use --env sim", members, maxMembers)
	}
	return nil
}

// Play implements scenarios.Environment.
func (e Environment) Play(ctx context.Context, plan *scenarios.Plan, rec *recorder.Recorder) error {
	if e.Broker != nil {
		rec.Fact("Broker", "the user's own")
		return play(ctx, plan, rec, *e.Broker, nil)
	}
	gate := &gate{}
	server, err := broker.Start(broker.Config{Extra: []kfake.Opt{kfake.ListenFn(gate.listen)}})
	if err != nil {
		return fmt.Errorf("starting the embedded broker: %w", err)
	}
	defer server.Close()
	rec.Fact("Broker", "kfake, in process")
	rec.Fact("group.initial.rebalance.delay.ms", "0")
	return play(ctx, plan, rec, kafkaconn.Settings{Brokers: []string{server.Addr()}}, gate)
}

func play(ctx context.Context, plan *scenarios.Plan, rec *recorder.Recorder, broker kafkaconn.Settings, gate *gate) error {
	session, err := live.Open(ctx, live.NewNames(live.NewID(), plan), rec, broker)
	if err != nil {
		return err
	}
	defer session.Close(ctx)

	ctx, fail := context.WithCancelCause(ctx)
	w := &workload{session: session, gate: gate, replicas: newReplicaSet(ctx, session, fail), restart: make(chan struct{}, 1)}
	defer w.replicas.close()
	defer w.scaling.Wait()
	defer fail(nil)

	w.replicas.scale(plan.Replicas)
	return session.Play(ctx, w)
}

// workload implements live.Workload.
type workload struct {
	session  *live.Session
	gate     *gate
	replicas *replicaSet
	scaling  sync.WaitGroup
	restart  chan struct{}
}

func (w *workload) Begin(ctx context.Context) (time.Time, error) {
	start := time.Now()
	if w.session.Plan.Settings == nil {
		return start, nil
	}
	scaler, err := newAutoscaler(w.session, w.replicas, start)
	if err == nil {
		w.scaling.Go(func() { scaler.run(ctx, w.restart) })
	}
	return start, err
}

func (w *workload) Inject(_ context.Context, fault scenarios.Fault, t time.Duration) error {
	switch fault.Kind() {
	case scenarios.Kill:
		w.replicas.kill(fault.Kill)
	case scenarios.Quota:
		w.replicas.limit(w.session.Plan.QuotaAt(t))
	case scenarios.StopBroker:
		w.gate.set(!w.session.Plan.BrokerStoppedAt(t))
	case scenarios.RestartAutoscaler:
		select {
		case w.restart <- struct{}{}:
		default:
		}
	default:
		return errors.ErrUnsupported
	}
	return nil
}
