package embedded

import (
	"context"
	"time"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/live"
)

// readTimeout bounds one reading of the broker. A reading that fails is an observation like any other.
const readTimeout = 3 * time.Second

// autoscaler is the bundled autoscaler's loop, with a replicaSet where the controller has a cluster.
type autoscaler struct {
	session  *live.Session
	replicas *replicaSet
	settings *decide.Settings
	// start is t = 0 in real time. The autoscaler's own clock shows the plan's Start then.
	start time.Time
}

func newAutoscaler(session *live.Session, replicas *replicaSet, start time.Time) (*autoscaler, error) {
	// observe.Read asks the session's broker whichever one the object names.
	settings, err := session.Plan.SettingsFor(session.Object("embedded"))
	return &autoscaler{session, replicas, settings, start}, err
}

func (a *autoscaler) now() time.Time { return a.session.Plan.Start.Add(time.Since(a.start)) }

func (a *autoscaler) run(ctx context.Context, restart <-chan struct{}) {
	state := decide.NewState(a.settings, a.session.Plan.Start)
	for {
		select {
		case <-ctx.Done():
			return
		case <-restart:
			// The controller keeps its state in the object's status, so a restart costs it only its clocks.
			state.Resume(a.settings, a.now())
		case <-time.After(state.Next.At.Sub(a.now())):
			a.step(ctx, state)
		}
	}
}

func (a *autoscaler) step(ctx context.Context, state *decide.State) {
	reading, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	readings := observe.Read(reading, a.settings, a.session.Reader)
	// Timed from its start, a slow read would show records that had not yet arrived, as if in a surge.
	seen := decide.Observation{Time: a.now(), Cause: state.Next.Cause, Triggers: readings}
	if ctx.Err() != nil {
		return
	}
	for i, supplied := range a.session.Plan.Supplied {
		seen.Triggers[i] = decide.Reading{Value: supplied.Value.Rate(time.Since(a.start))}
	}
	seen.Replicas = a.replicas.counts()

	decision := decide.Step(a.settings, state, &seen)
	if decision.Notable {
		a.session.Decided(record.Decision{
			T: a.session.Now(), From: decision.From, To: decision.Replicas, Rule: string(decision.Rule), Reasons: decision.Words(),
		})
	}
	a.replicas.scale(decision.Replicas)
}
