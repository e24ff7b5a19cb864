package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/kind/kafka"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
)

// clearUpLimit bounds the removal of a run, which must also end after an interrupt.
const clearUpLimit = 90 * time.Second

// workload is one run's namespace. It implements live.Workload.
type workload struct {
	cluster   *kind.Cluster
	namespace string
	broker    kafka.Broker
	session   *live.Session
	watcher   *watcher
}

func (w *workload) createNamespace(ctx context.Context) error {
	// An interrupt must not leave it open whether the namespace exists.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	_, err := w.cluster.Clientset().CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:   w.namespace,
		Labels: map[string]string{"app.kubernetes.io/managed-by": "lagrig"},
	}}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("creating namespace %s: %w", w.namespace, err)
	}
	return nil
}

// play deploys the replicas and the bundled autoscaler, if the plan has that, and plays the session.
func (w *workload) play(ctx context.Context, workerImage, autoscalerImage string) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if w.watcher, err = watch(ctx, w, fail); err != nil {
		return err
	}
	defer w.watcher.close()

	deployment := workerDeployment(workerImage, w.broker.ClusterAddr(), w.session)
	if _, err := w.cluster.Clientset().AppsV1().Deployments(w.namespace).Create(ctx, deployment, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("deploying the workers: %w", err)
	}
	if w.session.Plan.Bundled() {
		manifests, err := install.Controller(install.Options{
			Image: autoscalerImage, PullPolicy: string(corev1.PullNever), Namespace: w.namespace, Confined: true,
		})
		if err == nil {
			err = w.cluster.Install(ctx, w.namespace, manifests)
		}
		if err != nil {
			return fmt.Errorf("deploying the autoscaler: %w", err)
		}
	}
	if err := w.cluster.WaitReady(ctx, kube.Ref("apps/v1", "Deployment", w.namespace, workerName)); err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	return w.session.Play(ctx, w)
}

// remove deletes the namespace, and then the topics, which the pods would otherwise go on asking for.
func (w *workload) remove(ctx context.Context) error {
	var err error
	if w.session != nil && w.session.Plan.Has(scenarios.StopBroker) {
		w.session.Abandon() // Its broker goes with the namespace.
	} else if w.session != nil {
		err = errors.Join(w.stopWorkers(ctx), w.session.Close(ctx))
	}
	namespaces := w.cluster.Clientset().CoreV1().Namespaces()
	if deleted := namespaces.Delete(ctx, w.namespace, metav1.DeleteOptions{}); deleted != nil {
		return errors.Join(err, deleted)
	}
	return errors.Join(err, kube.Wait(ctx, "the namespace to go", func(ctx context.Context) error {
		if _, err := namespaces.Get(ctx, w.namespace, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("it is still there"), err)
		}
		return nil
	}))
}

// stopWorkers deletes the Deployment and waits for its pods, which leave their group as they go.
func (w *workload) stopWorkers(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, clearUpLimit/2)
	defer cancel()
	client, workers := w.cluster.Clientset(), metav1.ListOptions{LabelSelector: workerSelector}
	if err := client.AppsV1().Deployments(w.namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, workers); err != nil {
		return err
	}
	// A pod is not given its whole grace period to finish a record that no longer matters.
	pods := client.CoreV1().Pods(w.namespace)
	if err := pods.DeleteCollection(ctx, *metav1.NewDeleteOptions(5), workers); err != nil {
		return err
	}
	return kube.Wait(ctx, "the workers to stop", func(ctx context.Context) error {
		left, err := pods.List(ctx, workers)
		if err == nil && len(left.Items) > 0 {
			return fmt.Errorf("%d are left", len(left.Items))
		}
		return err
	})
}
