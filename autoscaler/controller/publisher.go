package controller

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/lagrig/lagrig/autoscaler/controller/install"
)

const (
	publishers = 4
	// lastWrites is how long a stopping controller goes on sending the statuses that are due.
	lastWrites = 2 * time.Second
)

// publisher sends reports to the API server. A report that changes again while it waits is sent once.
type publisher struct {
	client client.Client
	log    logr.Logger
	queue  workqueue.TypedRateLimitingInterface[*report]

	ctx    context.Context
	cancel context.CancelFunc
}

func newPublisher(c client.Client, log logr.Logger) *publisher {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[*report](100*time.Millisecond, 30*time.Second)
	p := &publisher{client: c, log: log, queue: workqueue.NewTypedRateLimitingQueue(backoff)}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

func (p *publisher) publish(r *report, delay time.Duration) { p.queue.AddAfter(r, delay) }

// run returns after stop.
func (p *publisher) run() {
	defer p.cancel()
	var workers sync.WaitGroup
	for range publishers {
		workers.Go(func() {
			for r, stopped := p.queue.Get(); !stopped; r, stopped = p.queue.Get() {
				if err := p.send(r); err != nil && p.ctx.Err() == nil {
					p.log.Error(err, "Writing a status", "namespace", r.object.Namespace, "name", r.object.Name)
					p.queue.AddRateLimited(r)
				} else {
					p.queue.Forget(r)
				}
				p.queue.Done(r)
			}
		})
	}
	workers.Wait()
}

func (p *publisher) stop() {
	p.queue.ShutDown()
	time.AfterFunc(lastWrites, p.cancel)
}

func (p *publisher) send(r *report) error {
	ctx, cancel := context.WithTimeout(p.ctx, 2*writeTimeout)
	defer cancel()
	patch, events, err := r.take()
	if err != nil {
		return err
	}
	object := &scaledObject{ObjectMeta: metav1.ObjectMeta{Namespace: r.object.Namespace, Name: r.object.Name}}
	err = p.client.Status().Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch))
	if apierrors.IsNotFound(err) {
		return nil
	}
	if apierrors.IsInvalid(err) { // As when another object has taken the name. No retry can succeed.
		p.log.Error(err, "Dropping a status", "namespace", r.object.Namespace, "name", r.object.Name)
		return nil
	}
	// Events are made directly: client-go's recorders merge or drop those that come in a burst, as scale-ups do.
	for _, n := range events {
		at := metav1.NewTime(n.at)
		if err := p.client.Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: r.object.Namespace, GenerateName: r.object.Name + "-"},
			InvolvedObject: r.object, Type: n.kind, Reason: n.reason, Message: n.message,
			Source: corev1.EventSource{Component: install.Name}, FirstTimestamp: at, LastTimestamp: at, Count: 1,
		}); err != nil {
			p.log.Error(err, "Creating an Event", "namespace", r.object.Namespace, "name", r.object.Name)
		}
	}
	return err
}
