package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/kind/program"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// maxRemoteDuration keeps the record, which comes back through a pod's log, well within a kubelet's 10 MiB for one.
const maxRemoteDuration = 4 * time.Hour

// Remote is the environment of the user's own cluster and broker. A run makes one namespace, and its own topics and
// group. It is played by a Job in that namespace, and scaled by the autoscaler that is installed there.
type Remote struct {
	Client *kube.Client
	// Broker is as pods reach it. This process never connects to it.
	Broker kafkaconn.Settings
	// Registry is where our images are pushed for the cluster to pull.
	Registry string
	// Binaries is as in kind.Options.
	Binaries string
	Keeper

	mu     sync.Mutex
	images map[program.Name]string
}

// Name implements scenarios.Environment.
func (*Remote) Name() string { return scenarios.Cluster }

// Check implements scenarios.Environment.
func (r *Remote) Check(plan *scenarios.Plan) error {
	for _, kind := range []scenarios.FaultKind{scenarios.Kill, scenarios.StopBroker, scenarios.RestartAutoscaler} {
		if plan.Has(kind) {
			return fmt.Errorf("fault %s cannot be produced on your cluster, whose nodes, broker and autoscaler a run leaves alone: use --env kind", kind)
		}
	}
	if plan.Duration > maxRemoteDuration {
		return fmt.Errorf("a run on your cluster lasts at most %s: use --env sim, or lagrig watch", maxRemoteDuration)
	}
	if !plan.Committed && plan.Object != nil && slices.ContainsFunc(plan.Object.Spec.Triggers, namesNoTopic) {
		return errors.New("a trigger with no topic and a group with no commit would count every topic of your broker: name the topic, or leave initial.committed true")
	}
	_, unusable := authParameters(r.Broker)
	_, tooLarge := plan.Pack()
	return errors.Join(unusable, tooLarge, check(plan))
}

func namesNoTopic(t api.Trigger) bool { return t.IsKafka() && len(scenarios.TopicsOf(t)) == 0 }

// Play implements scenarios.Environment.
func (r *Remote) Play(ctx context.Context, plan *scenarios.Plan, rec *recorder.Recorder) error {
	if err := r.survey(plan, rec); err != nil {
		return err
	}
	names := live.NewNames(live.NewID(), plan)
	objects, err := r.jobFor(ctx, names)
	if err != nil {
		return err
	}
	n := namespaceFor(r.Client, names.ID)
	rec.Fact(namespaceFact, n.name)
	if err := n.create(ctx); err != nil {
		return err
	}
	if r.Progress != nil {
		fmt.Fprintf(r.Progress, "cluster: %s runs in namespace %s\n", plan.Name, n.name)
	}
	defer r.clearUp(ctx, n, n.stopJob)
	if err := n.apply(ctx, objects...); err != nil {
		return err
	}
	return n.followJob(ctx, rec)
}

// survey notes the cluster's version, and checks that it serves the autoscaler's API. Nothing is installed.
func (r *Remote) survey(plan *scenarios.Plan, rec *recorder.Recorder) error {
	discovery := r.Client.Clientset().Discovery()
	version, err := discovery.ServerVersion()
	if err != nil {
		return fmt.Errorf("reaching the cluster: %w", err)
	}
	rec.Fact("Kubernetes", version.GitVersion)
	if plan.Autoscaler == scenarios.None {
		return nil
	}
	_, err = discovery.ServerResourcesForGroupVersion(apiVersionOf(plan.Autoscaler))
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("the cluster does not serve %s, so autoscaler %s is not installed there", apiVersionOf(plan.Autoscaler), plan.Autoscaler)
	}
	return err
}

// jobFor pushes the images that a run needs, and returns the Job that plays it, with all that it reads.
func (r *Remote) jobFor(ctx context.Context, names live.Names) ([]runtime.Object, error) {
	agentImage, err := r.push(ctx, program.Lagrig)
	var workerImage string
	if err == nil && !names.Plan.Own() {
		workerImage, err = r.push(ctx, program.Worker)
	}
	if err != nil {
		return nil, err
	}
	order := order{ID: names.ID}
	if order.Workload, err = workloadFor(names, r.Broker, workerImage); err != nil {
		return nil, err
	}
	if order.Plan, err = names.Plan.Pack(); err != nil {
		return nil, err
	}
	return jobObjects(agentImage, order, r.Broker)
}

func (r *Remote) push(ctx context.Context, name program.Name) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ref, pushed := r.images[name]; pushed {
		return ref, nil
	}
	image, err := name.Image(ctx, r.Binaries, r.Progress)
	if err != nil {
		return "", err
	}
	ref, err := image.Push(ctx, r.Registry)
	if err != nil {
		return "", err
	}
	if r.images == nil {
		r.images = map[program.Name]string{}
	}
	r.images[name] = ref
	return ref, nil
}
