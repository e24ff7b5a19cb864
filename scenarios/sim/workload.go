package sim

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

const noQuota = math.MaxInt

// workload is a Deployment, and the cluster that runs its pods.
type workload struct {
	*world
	desired int
	// pods are those that count as replicas, oldest first. A pod that is stopping does not.
	pods  []*pod
	ready int
	// running counts the pods that take room, which quota limits.
	running, quota int
	created        int
}

type pod struct {
	name string
	// uid settles which of two pods of much the same age is removed first.
	uid              uint64
	state            recorder.PodState
	created, readyAt float64
	// alive says that its process runs.
	alive bool
	// members are its threads that have not yet ended, on Kafka, and threads the same on a queue.
	members []*member
	threads []*thread
}

// startWith sets up replicas that have been at work since before the run.
func (w *workload) startWith(replicas int) {
	w.desired, w.running = replicas, replicas
	w.rec.Desired(0, replicas)
	for range replicas {
		p := w.create()
		p.alive = true
		w.source.adopt(p)
		w.makeReady(p)
	}
	w.source.begin()
}

func (w *workload) counts() decide.Replicas {
	return decide.Replicas{Desired: w.desired, Current: len(w.pods), Ready: w.ready}
}

// scale creates or stops pods until there are that many.
func (w *workload) scale(replicas int) {
	w.desired = replicas
	w.rec.Desired(w.now, replicas)
	if surplus := len(w.pods) - replicas; surplus > 0 {
		for _, p := range slices.SortedFunc(slices.Values(w.pods), w.removalOrder)[:surplus] {
			w.stop(p)
		}
	}
	for len(w.pods) < replicas {
		w.create()
	}
	w.after(podSchedule, w.schedule)
}

// removalOrder is a ReplicaSet's: pending pods, then unready ones, then the newest. It compares ages by their power of
// two, so it cannot tell pods of similar age apart, and it knows nothing of which are busy.
func (w *workload) removalOrder(a, b *pod) int {
	rank := func(since float64) int { return bits.Len64(uint64(duration(w.now - since))) }
	age := func(p *pod) int {
		if p.state == recorder.Ready {
			return rank(p.readyAt)
		}
		return rank(p.created)
	}
	return cmp.Or(cmp.Compare(a.state, b.state), cmp.Compare(age(a), age(b)), cmp.Compare(a.uid, b.uid))
}

func (w *workload) create() *pod {
	w.created++
	p := &pod{name: "consumer-" + strconv.Itoa(w.created), uid: w.random.Uint64(), created: w.now}
	w.pods = append(w.pods, p)
	w.enter(p, recorder.Pending)
	return p
}

func (w *workload) enter(p *pod, state recorder.PodState) {
	if p.state == recorder.Ready {
		w.ready--
	}
	if p.state = state; state == recorder.Ready {
		w.ready++
	}
	w.rec.Pod(w.now, p.name, state)
}

// schedule starts the pending pods that there is room for.
func (w *workload) schedule() {
	var starting []*pod
	for _, p := range w.pods {
		switch {
		case p.state != recorder.Pending:
		case w.running >= w.quota:
			w.rec.Unschedulable(w.now, p.name, "the quota allows "+strconv.Itoa(w.quota)+" replicas")
		default:
			w.running++
			w.enter(p, recorder.Starting)
			starting = append(starting, p)
		}
	}
	for ahead, p := range starting {
		crowd := len(starting) - 1
		delay := min(podCrowding*float64(crowd), podQueue/2) * (1 + float64(ahead)/float64(max(crowd, 1)))
		w.after(podStart+delay+w.plan.Consumer.Startup.Seconds(), func() { w.start(p) })
	}
}

func (w *workload) start(p *pod) {
	if p.state != recorder.Starting {
		return
	}
	p.alive = true
	w.source.start(p)
	w.after(podReport, func() {
		if p.state == recorder.Starting {
			w.makeReady(p)
		}
	})
}

func (w *workload) makeReady(p *pod) {
	p.readyAt = w.now
	w.enter(p, recorder.Ready)
}

// stop is a SIGTERM: each thread finishes the record in hand, if the grace period allows.
func (w *workload) stop(p *pod) {
	w.disown(p)
	if p.state == recorder.Pending {
		w.enter(p, recorder.Gone)
		return
	}
	w.enter(p, recorder.Stopping)
	if !p.alive {
		w.exit(p)
		return
	}
	w.source.stop(p)
	w.after(w.plan.Consumer.TerminationGrace.Seconds(), func() {
		if p.alive {
			w.kill(p)
		}
	})
}

// exit follows the end of a stopping pod's last thread.
func (w *workload) exit(p *pod) {
	p.alive = false
	w.after(podExit, func() { w.remove(p) })
}

// killOldest kills that many running replicas, which are then replaced.
func (w *workload) killOldest(n int) {
	for ; n > 0 && len(w.pods) > 0 && w.pods[0].state != recorder.Pending; n-- {
		w.kill(w.pods[0])
	}
	w.scale(w.desired)
}

// kill ends a pod at once.
func (w *workload) kill(p *pod) {
	p.alive = false
	w.disown(p)
	w.remove(p)
	w.source.kill(p)
}

func (w *workload) disown(p *pod) {
	w.pods = slices.DeleteFunc(w.pods, func(other *pod) bool { return other == p })
}

func (w *workload) remove(p *pod) {
	w.running--
	w.enter(p, recorder.Gone)
	if w.quota != noQuota {
		w.after(podSchedule, w.schedule)
	}
}
