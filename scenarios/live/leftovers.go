package live

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/lagrig/lagrig/internal/worker"
)

// Leftovers returns the topics of each run that has some on a broker, by its ID, with its harness topic last.
// The run may still be going on.
func Leftovers(ctx context.Context, admin *kadm.Client) (map[string][]string, error) {
	topics, err := admin.ListTopics(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing topics: %w", err)
	}
	runs := map[string][]string{}
	for name, topic := range topics {
		if match := harnessName.FindStringSubmatch(name); match != nil && len(topic.Partitions) == worker.HarnessPartitions {
			runs[match[1]] = []string{name}
		}
	}
	for _, name := range topics.Names() {
		if id := idIn(name); runs[id] != nil {
			runs[id] = append([]string{name}, runs[id]...)
		}
	}
	return runs, nil
}

// idIn returns the ID of the run that gave a topic or a group its name, or "".
func idIn(name string) string {
	if match := renamed.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// Remove deletes the topics and the groups of the run with that ID.
func Remove(ctx context.Context, admin *kadm.Client, id string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*brokerPatience)
	defer cancel()
	runs, err := Leftovers(ctx, admin)
	if err != nil || runs[id] == nil {
		return err
	}
	// The harness topic stays until all else is gone, so that a removal that fails can be found and tried again.
	topics, harness := runs[id][:len(runs[id])-1], runs[id][len(runs[id])-1]
	if err := errors.Join(deleteGroups(ctx, admin, id), deleteTopics(ctx, admin, topics...)); err != nil {
		return err
	}
	return deleteTopics(ctx, admin, harness)
}

func deleteTopics(ctx context.Context, admin *kadm.Client, topics ...string) error {
	deleted, err := admin.DeleteTopics(ctx, topics...)
	if err = errors.Join(err, deleted.Error()); err != nil {
		return fmt.Errorf("deleting topics %s: %w", strings.Join(topics, ", "), err)
	}
	return nil
}

func deleteGroups(ctx context.Context, admin *kadm.Client, id string) error {
	groups, err := admin.ListGroups(ctx)
	if err != nil {
		return fmt.Errorf("listing groups: %w", err)
	}
	for _, group := range groups.Groups() {
		if idIn(group) != id {
			continue
		}
		// Killed members hold their group until they time out. Its commits go with the topics, so it then expires.
		_, err := admin.DeleteGroup(ctx, group)
		if err != nil && !errors.Is(err, kerr.GroupIDNotFound) && !errors.Is(err, kerr.NonEmptyGroup) {
			return fmt.Errorf("deleting group %s: %w", group, err)
		}
	}
	return nil
}
