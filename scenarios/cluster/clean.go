package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/twmb/franz-go/pkg/kadm"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/scenarios/live"
)

// Cleaner finds what runs have in a cluster and on a broker. Either may be nil.
type Cleaner struct {
	Cluster *kube.Client
	Broker  *kadm.Client
}

// leftover is what one run has.
type leftover struct {
	// namespaceCreated is zero if it has no namespace.
	namespaceCreated time.Time
	topics           []string
}

func (c Cleaner) find(ctx context.Context) (map[string]leftover, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	runs := map[string]leftover{}
	if c.Broker != nil {
		byRun, err := live.Leftovers(ctx, c.Broker)
		if err != nil {
			return nil, err
		}
		for id, topics := range byRun {
			runs[id] = leftover{topics: topics}
		}
	}
	if c.Cluster == nil {
		return runs, nil
	}
	namespaces, err := c.Cluster.Clientset().CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: runLabel})
	if err != nil {
		return nil, fmt.Errorf("listing namespaces: %w", err)
	}
	for _, item := range namespaces.Items {
		if id := item.Labels[runLabel]; item.Name == live.Prefix+id {
			runs[id] = leftover{item.CreationTimestamp.Time, runs[id].topics}
		}
	}
	return runs, nil
}

// List writes a line for each run, which starts with its ID.
func (c Cleaner) List(ctx context.Context, out io.Writer) error {
	runs, err := c.find(ctx)
	for _, id := range slices.Sorted(maps.Keys(runs)) {
		var parts []string
		if created := runs[id].namespaceCreated; !created.IsZero() {
			parts = append(parts, fmt.Sprintf("namespace %s%s, made %s", live.Prefix, id, humanize.Time(created)))
		}
		if topics := runs[id].topics; topics != nil {
			parts = append(parts, "topics "+strings.Join(topics, ", "))
		}
		fmt.Fprintf(out, "%s  %s\n", id, strings.Join(parts, "; "))
	}
	return err
}

// Remove deletes what the runs with these IDs have. A Job that still plays one is first given the time to delete its
// topics, which may be on a broker that only pods can reach.
func (c Cleaner) Remove(ctx context.Context, out io.Writer, ids []string) error {
	runs, err := c.find(ctx)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if _, found := runs[id]; !found {
			return exit.BadInput.Errorf("there is nothing of a run with the ID %q: 'lagrig clean' without IDs lists them", id)
		}
	}
	for _, id := range ids {
		if err := c.remove(ctx, id, runs[id]); err != nil {
			return fmt.Errorf("removing %s: %w", id, err)
		}
		fmt.Fprintf(out, "%s  removed\n", id)
	}
	return nil
}

func (c Cleaner) remove(ctx context.Context, id string, run leftover) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*clearUpLimit)
	defer cancel()
	if n := namespaceFor(c.Cluster, id); !run.namespaceCreated.IsZero() {
		err = errors.Join(n.stopJob(ctx), n.remove(ctx))
	}
	if run.topics != nil {
		err = errors.Join(err, live.Remove(ctx, c.Broker, id))
	}
	return err
}
