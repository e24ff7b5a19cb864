package controller

import (
	"context"
	"sync"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// registry holds a scaler for each known object. Calls for one object never overlap, as reconciles of it do not.
type registry struct {
	client    client.Client
	log       logr.Logger
	brokers   brokerPool
	publisher *publisher

	// ctx is the life of the scalers' loops. It ends with leadership.
	ctx   context.Context
	end   context.CancelFunc
	loops sync.WaitGroup

	mu      sync.Mutex
	scalers map[client.ObjectKey]*scaler
}

func newRegistry(c client.Client, log logr.Logger) *registry {
	r := &registry{client: c, log: log, publisher: newPublisher(c, log), scalers: map[client.ObjectKey]*scaler{}}
	r.ctx, r.end = context.WithCancel(context.Background())
	return r
}

// Start implements manager.Runnable. It publishes statuses while this process leads, and then stops every loop.
func (r *registry) Start(ctx context.Context) error {
	var publishing sync.WaitGroup
	publishing.Go(r.publisher.run)
	<-ctx.Done()
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.loops.Wait()
	r.publisher.stop()
	publishing.Wait()
	return nil
}

// serve makes sure that the object's loop runs by this plan.
func (r *registry) serve(object *scaledObject, p *plan) {
	s := r.scalerFor(object)
	if p.equal(s.plan) {
		return
	}
	sensors := openSensors(p.sources, &r.brokers) // Before the old loop lets go, so that shared connections stay open.
	s.halt()
	s.adopt(object, p)

	ctx, cancel := context.WithCancel(r.ctx)
	done := make(chan struct{})
	s.halt = func() { cancel(); <-done }
	loop := func() {
		defer close(done)
		defer sensors.close(&r.brokers)
		s.run(ctx, sensors)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil {
		loop() // It only cleans up: Start may already be waiting, and cannot be given more to wait for.
		return
	}
	r.loops.Go(loop)
}

// refuse stops the object's loop, and says why in its status.
func (r *registry) refuse(object *scaledObject, why refusal) {
	s := r.scalerFor(object)
	s.halt()
	s.plan = nil
	s.report.refused(object.Generation, why)
	s.metrics.ready.Set(0)
}

// remove forgets a deleted object, and puts its target's count back if it asked for that.
func (r *registry) remove(ctx context.Context, key client.ObjectKey) error {
	r.mu.Lock()
	s := r.scalers[key]
	r.mu.Unlock()
	if s == nil {
		return nil
	}
	s.halt()
	if err := s.restore(ctx); err != nil {
		return err
	}
	forgetMetrics(key)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.scalers, key)
	return nil
}

func (r *registry) scalerFor(object *scaledObject) *scaler {
	key := client.ObjectKeyFromObject(object)
	r.mu.Lock()
	s := r.scalers[key]
	r.mu.Unlock()
	if s != nil && s.report.object.UID == object.UID {
		return s
	}
	if s != nil { // The object was deleted and made again.
		s.halt()
		forgetMetrics(key)
	}
	s = &scaler{
		client: r.client, log: r.log.WithValues("scaledObject", key.String()),
		report: newReport(object, r.publisher), metrics: newObjectMetrics(key), halt: func() {},
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scalers[key] = s
	return s
}
