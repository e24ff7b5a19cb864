package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// replicaSet keeps the desired number of workers running, as a Kubernetes ReplicaSet keeps pods.
type replicaSet struct {
	session    *live.Session
	downstream *worker.Downstream
	// alive ends when all replicas are to be killed.
	alive   context.Context
	killAll context.CancelFunc
	fail    func(error)
	running sync.WaitGroup

	mu      sync.Mutex
	desired int
	room    int
	created int
	// replicas are those that are not stopping, oldest first.
	replicas []*replica
}

type replica struct {
	name       string
	state      recorder.PodState
	stop, kill context.CancelFunc // Nil while it is pending.
}

func newReplicaSet(ctx context.Context, session *live.Session, fail func(error)) *replicaSet {
	set := &replicaSet{session: session, fail: fail, room: math.MaxInt}
	// The replicas outlive an interrupt, until the accounts are closed.
	set.alive, set.killAll = context.WithCancel(context.WithoutCancel(ctx))
	if limit := session.Plan.Consumer.SharedLimit; limit > 0 {
		set.downstream = worker.NewDownstream(limit)
	}
	return set
}

func (s *replicaSet) scale(desired int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.desired = desired
	s.session.Recorder.Desired(s.session.Now(), desired)
	s.reconcile()
}

// limit leaves room for this many replicas. Those that run already go on running.
func (s *replicaSet) limit(room int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.room = room
	s.reconcile()
}

// kill ends the oldest replicas at once. Others take their place.
func (s *replicaSet) kill(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; count > 0 && len(s.replicas) > 0 && s.replicas[0].kill != nil; count-- {
		s.replicas[0].kill()
		s.move(s.replicas[0], recorder.Gone)
		s.replicas = slices.Delete(s.replicas, 0, 1)
	}
	s.reconcile()
}

func (s *replicaSet) counts() decide.Replicas {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := decide.Replicas{Desired: s.desired, Current: len(s.replicas)}
	for _, r := range s.replicas {
		if r.state == recorder.Ready {
			counts.Ready++
		}
	}
	return counts
}

// close kills all replicas, and waits for them.
func (s *replicaSet) close() {
	s.killAll()
	s.running.Wait()
}

// reconcile removes the newest replicas, which are also the least ready, or adds some and starts those with room.
func (s *replicaSet) reconcile() {
	for last := len(s.replicas) - 1; last >= s.desired; last-- {
		s.retire(s.replicas[last])
		s.replicas = s.replicas[:last]
	}
	for len(s.replicas) < s.desired {
		s.created++
		s.replicas = append(s.replicas, &replica{name: fmt.Sprintf("worker-%d", s.created)})
	}
	for i, r := range s.replicas {
		switch {
		case r.state != recorder.Pending:
		case i < s.room:
			s.start(r)
		default:
			s.session.Recorder.Unschedulable(s.session.Now(), r.name, "the quota has room for "+words.Count(s.room, "replica"))
		}
	}
}

func (s *replicaSet) retire(r *replica) {
	if r.state == recorder.Pending {
		s.move(r, recorder.Gone)
		return
	}
	s.move(r, recorder.Stopping)
	r.stop()
	time.AfterFunc(s.session.Plan.Consumer.TerminationGrace, r.kill)
}

func (s *replicaSet) start(r *replica) {
	var alive, serving context.Context
	alive, r.kill = context.WithCancel(s.alive)
	serving, r.stop = context.WithCancel(alive)
	s.move(r, recorder.Starting)

	advance := func(state recorder.PodState) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.alive.Err() == nil { // The clearing up after a run is no part of it.
			s.move(r, state)
		}
	}
	w := worker.Worker{
		Config:     s.session.Worker(),
		Client:     s.session.Client,
		Downstream: s.downstream,
		OnReady:    func() { advance(recorder.Ready) },
		Log:        slog.New(slog.DiscardHandler),
	}
	w.Name = r.name
	s.running.Go(func() {
		defer r.kill()
		if err := w.Run(alive, serving); err != nil {
			s.fail(fmt.Errorf("replica %s: %w", r.name, err))
		}
		advance(recorder.Gone)
	})
}

// move takes a replica on to a later state.
func (s *replicaSet) move(r *replica, state recorder.PodState) {
	if state > r.state {
		r.state = state
		s.session.Recorder.Pod(s.session.Now(), r.name, state)
	}
}
