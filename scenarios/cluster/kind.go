package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/dustin/go-humanize"
	corev1 "k8s.io/api/core/v1"

	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/kind/program"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/app"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// maxKindBytes bounds what one run stores on the node's disk.
const maxKindBytes = 20 << 30

// Kind is the environment of a local kind cluster, which is created when it is first needed and left running.
type Kind struct {
	Options kind.Options
	Keeper

	mu      sync.Mutex
	cluster *kind.Cluster
	images  map[program.Name]string
}

// Name implements scenarios.Environment.
func (*Kind) Name() string { return scenarios.Kind }

// Check implements scenarios.Environment.
func (*Kind) Check(plan *scenarios.Plan) error {
	if bytes := live.Bytes(plan); bytes > maxKindBytes {
		return fmt.Errorf("the load comes to %s, and a run on kind stores at most %s: use --env sim",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(maxKindBytes))
	}
	if plan.Has(scenarios.RestartAutoscaler) && plan.Autoscaler == scenarios.KEDA {
		return errors.New("fault restartAutoscaler cannot be produced under keda, which other runs share: use --autoscaler lag")
	}
	return check(plan)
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
	if !plan.Own() {
		if err := k.load(ctx, program.Worker); err != nil {
			return err
		}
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
	names := live.NewNames(live.NewID(), plan)
	s := &stage{namespace: namespaceFor(cluster.Client, names.ID), node: &node{cluster, cluster.Kafka}}
	describe(rec, plan, cluster.Info)
	rec.Fact(namespaceFact, s.name)
	if err := s.create(ctx); err != nil {
		return err
	}
	defer k.clearUp(ctx, s.namespace, s.release)

	if err := k.setUp(ctx, s, names); err != nil {
		return err
	}
	if s.session, err = live.Open(ctx, names, rec, kafkaconn.Settings{Brokers: []string{s.node.broker.HostAddr}}); err != nil {
		return err
	}
	return s.play(ctx)
}

// setUp gives the stage its broker, its workload and its autoscaler.
func (k *Kind) setUp(ctx context.Context, s *stage, names live.Names) (err error) {
	if names.Plan.Has(scenarios.StopBroker) { // The shared broker is not this run's to stop.
		if s.node.broker, err = s.node.cluster.PrivateKafka(ctx, s.name); err != nil {
			return err
		}
	}
	s.broker = kafkaconn.Settings{Brokers: []string{s.node.broker.ClusterAddr()}}
	if s.workload, err = workloadFor(names, s.broker, k.image(program.Worker)); err != nil {
		return err
	}
	if names.Plan.Own() {
		if err := fitToNode(ctx, s.node.cluster, s.workload); err != nil {
			return err
		}
	} else {
		claimCPU(s.workload)
	}
	if names.Plan.Bundled() {
		if s.controller, err = install.Controller(install.Options{
			Image: k.image(program.Autoscaler), PullPolicy: string(corev1.PullNever), Namespace: s.name, Confined: true,
		}); err != nil {
			return err
		}
	}
	return nil
}

// fitToNode loads the application's images into the one node, and drops the rules that would keep its pods off it.
func fitToNode(ctx context.Context, cluster *kind.Cluster, w *app.Workload) (err error) {
	spec := &w.Template.Spec
	spec.NodeName, spec.NodeSelector, spec.Affinity, spec.TopologySpreadConstraints, spec.RuntimeClassName = "", nil, nil, nil, nil
	for _, container := range w.Containers() {
		container.ImagePullPolicy = corev1.PullNever
		if container.Image, err = cluster.LoadImage(ctx, container.Image); err != nil {
			return fmt.Errorf("container %s: %w", container.Name, err)
		}
	}
	return nil
}

func describe(rec *recorder.Recorder, plan *scenarios.Plan, info kind.Info) {
	rec.Fact("Kubernetes", info.Kubernetes+", kind on "+info.Engine)
	rec.Fact("Broker", "Apache Kafka "+info.Kafka)
	rec.Fact("group.initial.rebalance.delay.ms", strconv.FormatInt(info.InitialRebalanceDelay.Milliseconds(), 10))
	if plan.Autoscaler == scenarios.KEDA {
		rec.Fact("KEDA", kind.KEDAVersion)
	}
	if plan.Own() && !info.EnforcesNetworkPolicy {
		rec.Fact("NetworkPolicy", "applied, but this node image does not enforce it")
	}
}
