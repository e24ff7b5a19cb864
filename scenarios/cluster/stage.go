// Package cluster plays scenarios on Kubernetes: on a local kind cluster, or on the user's own. The replicas are pods,
// and the autoscaler is the bundled controller or real KEDA. Each run has a namespace of its own, so any number can
// share a cluster.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/app"
	"github.com/lagrig/lagrig/scenarios/live"
)

// stage is one run in its namespace. It implements live.Workload.
type stage struct {
	namespace
	session  *live.Session
	workload *app.Workload
	// broker is as the pods reach it. advertised, if set, are its further addresses.
	broker     kafkaconn.Settings
	advertised []string
	// controller holds the manifests of a bundled autoscaler for this run alone, if it is to have one.
	controller []byte
	// node is nil in a cluster that is not ours.
	node    *node
	watcher *watcher
}

// check names anything in a plan that no cluster can produce.
func check(plan *scenarios.Plan) error {
	refuse := func(what, why string) error {
		return fmt.Errorf("%s cannot be produced on a cluster, %s: use --env sim or embedded", what, why)
	}
	switch {
	case plan.Consumer.SharedLimit > 0 && !plan.Own():
		return refuse("consumer.sharedLimit", "whose pods share nothing")
	case !plan.StartTime.IsZero():
		return refuse("startTime", "whose clock is the machine's")
	case len(plan.Supplied) > 0 && plan.Settings != nil:
		return refuse("a value under triggers", "whose autoscaler reads real sources")
	case plan.Own():
		return app.Check(plan.Scenario)
	}
	return nil
}

// play deploys the replicas, and plays the session.
func (s *stage) play(ctx context.Context) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	plan := s.session.Plan
	if s.watcher, err = watch(ctx, s.session.Observer, subject{
		namespace: s.namespace, kind: s.workload.Kind, name: s.workload.Name, pods: labels.SelectorFromSet(labels.Set{replicaLabel: "true"}),
		autoscaler: plan.Autoscaler, scaledObject: scaledObjectName, ours: true, mayCrash: plan.Own(),
	}, fail); err != nil {
		return err
	}
	defer s.watcher.close()

	if err := s.deploy(ctx); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	return s.session.Play(ctx, s)
}

func (s *stage) deploy(ctx context.Context) error {
	if s.session.Plan.Own() { // The fence is up before the first pod starts.
		if err := s.fence(ctx); err != nil {
			return fmt.Errorf("making the NetworkPolicy: %w", err)
		}
	}
	if err := s.apply(ctx, objectsOf(s.workload, s.session.Plan)...); err != nil {
		return err
	}
	if s.controller != nil {
		if err := s.Install(ctx, s.name, s.controller); err != nil {
			return fmt.Errorf("deploying the autoscaler: %w", err)
		}
	}
	return s.WaitReady(ctx, kube.Ref("apps/v1", s.workload.Kind, s.name, s.workload.Name))
}

// release stops the replicas, and then deletes the topics, which they would otherwise go on asking for.
func (s *stage) release(ctx context.Context) error {
	if s.session == nil {
		return nil
	}
	if s.session.Plan.Has(scenarios.StopBroker) {
		s.session.Abandon() // Its broker goes with the namespace.
		return nil
	}
	defer s.session.Close(ctx)
	return s.stopReplicas(ctx)
}

// stopReplicas deletes the workload and waits for its pods, which leave their group as they go.
func (s *stage) stopReplicas(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	apps, pods, replicas := s.Clientset().AppsV1(), s.Clientset().CoreV1().Pods(s.name), metav1.ListOptions{LabelSelector: replicaSelector}
	if err := errors.Join(
		apps.Deployments(s.name).DeleteCollection(ctx, metav1.DeleteOptions{}, replicas),
		apps.StatefulSets(s.name).DeleteCollection(ctx, metav1.DeleteOptions{}, replicas),
	); err != nil {
		return err
	}
	return kube.Wait(ctx, "the replicas to stop", func(ctx context.Context) error {
		left, err := pods.List(ctx, replicas)
		if err != nil || len(left.Items) == 0 {
			return err
		}
		// A pod is not given its whole grace period for a record that no longer matters.
		if left.Items[0].DeletionTimestamp != nil {
			err = pods.DeleteCollection(ctx, *metav1.NewDeleteOptions(5), replicas)
		}
		return errors.Join(fmt.Errorf("%d are left", len(left.Items)), err)
	})
}
