// Package observe turns what brokers and Prometheus servers answer into the readings of package decide. It knows
// nothing of Kubernetes: the caller adds the time and the workload's counts to make an observation.
package observe

import (
	"context"
	"errors"
	"fmt"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/offsets"
)

var errNotRead = errors.New("its server was not asked")

// Read reads all Kafka triggers from one cluster, whichever they name, and contacts nothing else. The caller fills in
// the rest: the readings of supplied triggers are left zero, and those of prometheus and SQS triggers as errors.
func Read(ctx context.Context, settings *decide.Settings, cluster *offsets.Reader) []decide.Reading {
	results := cluster.Read(ctx, Queries(settings))
	readings := make([]decide.Reading, len(settings.Triggers))
	for i, trigger := range settings.Triggers {
		switch {
		case trigger.Kafka != nil:
			readings[i], results = Reading(results[0]), results[1:]
		case trigger.Cron == nil && !trigger.Supplied:
			readings[i].Err = errNotRead
		}
	}
	return readings
}

// Queries returns what to ask for each Kafka trigger, in order.
func Queries(settings *decide.Settings) []offsets.Query {
	var queries []offsets.Query
	for i := range settings.Triggers {
		if settings.Triggers[i].Kafka != nil {
			queries = append(queries, Query(settings, i))
		}
	}
	return queries
}

// Query returns what to ask for one trigger, which must be a Kafka one. Policy lag reads no more than KEDA does, and
// like KEDA takes a trigger without a topic to mean, in some cases, every topic in the cluster.
func Query(settings *decide.Settings, trigger int) offsets.Query {
	t, asKEDA := &settings.Triggers[trigger], settings.Policy == decide.Lag
	query := offsets.Query{Group: t.Kafka.Group, Topics: t.Kafka.Topics, Starts: !asKEDA, Members: !asKEDA || t.Kafka.NeedsMembers}
	switch named, lenient := len(query.Topics) > 0, asKEDA && t.Spec.Type == api.TriggerApacheKafka; {
	case named && lenient:
		query.Scope = offsets.NamedIfPresent
	case named:
		query.Scope = offsets.Named
	case lenient:
		query.Scope = offsets.All
	case asKEDA:
		query.Scope = offsets.CommittedOrAll
	default:
		query.Scope = offsets.Committed
	}
	return query
}

// Reading converts a broker's answer.
func Reading(result offsets.Result) decide.Reading {
	if errors.Is(result.Err, offsets.ErrUnreachable) {
		return decide.Reading{Err: unreachable{result.Err}}
	}
	reading := decide.Reading{Err: result.Err, Partitions: make([]decide.Partition, len(result.Partitions))}
	for i, p := range result.Partitions {
		reading.Partitions[i] = decide.Partition(p)
	}
	reading.Group = group(result)
	return reading
}

// group leaves out assignments on topics that the reading does not cover.
func group(result offsets.Result) decide.Group {
	g := decide.Group{State: result.Group.State}
	if len(result.Group.Members) == 0 {
		return g
	}
	type span struct{ first, count int }
	spans := map[string]span{}
	for i, p := range result.Partitions {
		if i+1 == len(result.Partitions) || result.Partitions[i+1].ID == 0 {
			spans[p.Topic] = span{i - int(p.ID), int(p.ID) + 1}
		}
	}
	g.Members = make([]decide.Member, len(result.Group.Members))
	for i, member := range result.Group.Members {
		g.Members[i] = decide.Member{ID: member.ID, ClientID: member.ClientID, Host: member.Host}
		for _, assignment := range member.Assigned {
			topic := spans[assignment.Topic]
			for _, id := range assignment.Partitions {
				if id >= 0 && int(id) < topic.count {
					g.Members[i].Partitions = append(g.Members[i].Partitions, topic.first+int(id))
				}
			}
		}
	}
	return g
}

// unreachable marks an error as decide.ErrUnreachable without changing its words.
type unreachable struct{ error }

func (e unreachable) Unwrap() []error { return []error{e.error, decide.ErrUnreachable} }

// require checks that a trigger has the auth parameters that one of its settings needs.
func require(params api.Params, setting string, keys ...string) error {
	for _, key := range keys {
		if params.Text(key) == "" {
			return fmt.Errorf("%s needs the TriggerAuthentication parameter %s, which is missing or empty", setting, key)
		}
	}
	return nil
}
