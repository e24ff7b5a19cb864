// Package worker is a real Kafka group consumer that stands in for a user's application. It takes a set time over
// each record, by waiting and not by burning CPU, and tells the harness what it has finished before it commits it.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/wait"
)

// Heartbeat is the time between a member's heartbeats, and so the longest that it takes to notice a rebalance.
const Heartbeat = time.Second

// Config describes one replica.
type Config struct {
	// Name is the client id of the replica's members, by which the harness knows them in the group.
	Name   string
	Group  string
	Topics []string
	// HarnessTopic carries the replica's reports, and the Conditions that it works under.
	HarnessTopic string

	// WorkTime is how long one record takes.
	WorkTime time.Duration
	// Threads is the number of group members.
	Threads int
	// Startup passes before the replica is ready and joins the group.
	Startup        time.Duration
	CommitInterval time.Duration
	SessionTimeout time.Duration
	// RebalanceStall is how long a member does no work after it is given partitions.
	RebalanceStall time.Duration
	// Eager gives up every partition at a rebalance, and not only those that move.
	Eager bool
	// CommitFirst commits what was fetched, and not what was finished. It exists to show that losses are caught.
	CommitFirst bool
}

// Worker is one replica.
type Worker struct {
	Config
	// Client says how to reach the broker.
	Client []kgo.Opt
	// Downstream, if set, is a limit shared with other replicas.
	Downstream *Downstream
	// OnReady is called once Startup has passed.
	OnReady func()
	Log     *slog.Logger
}

// Run consumes until stop is done. It then finishes the records in hand, commits and leaves the group. The end of
// ctx is a kill: Run returns with nothing more reported or committed, and the group has to time the members out.
func (w *Worker) Run(ctx, stop context.Context) error {
	if w.Group == "" || len(w.Topics) == 0 || w.HarnessTopic == "" || min(w.WorkTime, w.CommitInterval) <= 0 || w.Threads < 1 {
		return exit.BadInput.Errorf("a worker needs a group, a topic, a harness topic, a work time, a commit interval and a thread")
	}
	if wait.For(stop, w.Startup) != nil {
		return nil
	}
	link, err := newLink(ctx, w.clientOptions(), w.HarnessTopic)
	if err != nil {
		return fmt.Errorf("connecting to report on %s: %w", w.HarnessTopic, err)
	}
	defer link.close()
	w.OnReady()

	// A member that fails takes the others with it, as a crash would.
	members, stop := errgroup.WithContext(stop)
	for range w.Threads {
		members.Go(func() error { return newMember(w, link).run(ctx, stop) })
	}
	return members.Wait()
}

// clientOptions outlast a stopped broker behind a proxy, which accepts each connection and then drops it.
func (w *Worker) clientOptions() []kgo.Opt {
	return slices.Concat(w.Client, []kgo.Opt{kgo.AlwaysRetryEOF()})
}

func (w *Worker) groupOptions() []kgo.Opt {
	balancer := kgo.CooperativeStickyBalancer()
	if w.Eager {
		balancer = kgo.StickyBalancer()
	}
	return slices.Concat(w.clientOptions(), []kgo.Opt{
		kgo.ClientID(w.Name),
		kgo.ConsumerGroup(w.Group),
		kgo.ConsumeTopics(w.Topics...),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.Balancers(balancer),
		kgo.HeartbeatInterval(Heartbeat),
		kgo.SessionTimeout(w.SessionTimeout),
		kgo.RebalanceTimeout(5 * time.Minute), // Java's max.poll.interval.ms: a slow record may hold a rebalance up.
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(), // So that no record is queued for a partition after it was revoked.
		kgo.FetchMaxPartitionBytes(64 << 10),
		// A newly assigned or resumed partition is read only once the fetch in flight has returned.
		kgo.FetchMaxWait(500 * time.Millisecond),
		// Added partitions are found within seconds, where the default takes five minutes.
		kgo.MetadataMinAge(time.Second),
		kgo.MetadataMaxAge(5 * time.Second),
	})
}
