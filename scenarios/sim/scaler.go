package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/reports/record"
)

// scaler is the autoscaler's loop. It shows the decision function what a broker would, and nothing else.
type scaler struct {
	*world
	state *decide.State
	// next is when it looks next.
	next float64
	// views follows the settings' triggers. They are stale once the partitions or the group have changed.
	views []view
	stale bool
	seen  decide.Observation
}

// view is what one Kafka trigger reads.
type view struct {
	partitions []*partition
	reading    decide.Reading
	// foreign says that it watches a group other than the consumer's, which has no members and no commits.
	foreign bool
}

func newScaler(w *world) scaler {
	s := scaler{world: w, next: math.Inf(1), stale: true}
	if settings := w.plan.Settings; settings != nil {
		s.state = decide.NewState(settings, w.plan.Start)
		s.views = make([]view, len(settings.Triggers))
		s.seen.Triggers = make([]decide.Reading, len(settings.Triggers))
		s.followClock()
	}
	return s
}

func (s *scaler) followClock() { s.next = s.state.Next.At.Sub(s.plan.Start).Seconds() }

// restart leaves a gap in the decisions. The state survives it, as it does in the object's status.
func (s *scaler) restart() {
	if s.state != nil {
		s.state.Resume(s.plan.Settings, s.plan.Start.Add(duration(s.now+autoscalerRestart)))
		s.followClock()
	}
}

func (s *scaler) look() {
	s.observe()
	decision := decide.Step(s.plan.Settings, s.state, &s.seen)
	if decision.Notable {
		s.rec.Decision(record.Decision{
			T: s.now, From: decision.From, To: decision.Replicas, Rule: string(decision.Rule), Reasons: decision.Words(),
		})
	}
	if decision.Replicas != decision.From {
		s.workload.scale(decision.Replicas)
	}
	s.followClock()
}

func (s *scaler) observe() {
	for _, m := range s.group.members {
		m.commitIfDue()
	}
	s.seen.Time, s.seen.Cause, s.seen.Replicas = s.state.Next.At, s.state.Next.Cause, s.workload.counts()
	for i := range s.views {
		if s.plan.Settings.Triggers[i].Kafka == nil {
			if supplied, ok := s.plan.Supplied[i]; ok {
				s.seen.Triggers[i].Value = supplied.Value.Rate(duration(s.now))
			} else if s.queue != nil && s.plan.Queue.Trigger == i {
				s.seen.Triggers[i].Value = float64(s.queue.length())
			}
			continue
		}
		if s.stale {
			s.views[i] = s.view(i)
		}
		s.seen.Triggers[i] = s.read(&s.views[i])
	}
	s.stale = false
}

func (s *scaler) read(v *view) decide.Reading {
	if !s.broker.up() {
		return decide.Reading{Err: decide.ErrUnreachable}
	}
	arriving, share := s.log.arriving(s.now)
	for i, p := range v.partitions {
		read := &v.reading.Partitions[i]
		read.Start, read.End = p.start, p.endWhile(arriving, share)
		if !v.foreign {
			read.Committed = p.committed
		}
	}
	return v.reading
}

// view lays out a trigger's reading, all but the offsets.
func (s *scaler) view(trigger int) view {
	query := observe.Query(s.plan.Settings, trigger)
	v := view{foreign: s.plan.Consumer.Group != "" && s.plan.Consumer.Group != query.Group}
	topics, err := s.topicsOf(query, v.foreign)
	v.reading.Err = err
	for _, t := range topics {
		v.partitions = append(v.partitions, t.partitions...)
	}
	v.reading.Partitions = make([]decide.Partition, len(v.partitions))
	for i, p := range v.partitions {
		v.reading.Partitions[i] = decide.Partition{Topic: p.topic.Name, ID: int32(p.id), Committed: decide.NoCommit}
	}
	switch {
	case !query.Members:
	case v.foreign:
		v.reading.Group.State = empty
	default:
		v.reading.Group = s.describeGroup(v.partitions)
	}
	return v
}

func (s *scaler) topicsOf(query offsets.Query, foreign bool) ([]*topic, error) {
	topics := slices.DeleteFunc(slices.Clone(s.log.topics), func(t *topic) bool {
		switch query.Scope {
		case offsets.Named, offsets.NamedIfPresent:
			return !slices.Contains(query.Topics, t.Name)
		case offsets.Committed, offsets.CommittedOrAll:
			return foreign || !t.committed
		default:
			return false
		}
	})
	switch {
	case query.Scope == offsets.Named && len(topics) < len(query.Topics):
		return nil, fmt.Errorf("the broker has no topic %q", query.Topics)
	case query.Scope == offsets.CommittedOrAll && len(topics) == 0:
		return s.log.topics, nil
	}
	return topics, nil
}

// describeGroup answers as a coordinator does, which shows no assignments during a rebalance.
func (s *scaler) describeGroup(partitions []*partition) decide.Group {
	assigned := map[*member][]int{}
	if s.group.state == stable {
		for i, p := range partitions {
			assigned[p.owner] = append(assigned[p.owner], i)
		}
	}
	described := decide.Group{State: s.group.state, Members: make([]decide.Member, len(s.group.members))}
	for i, m := range s.group.members {
		described.Members[i] = decide.Member{ID: m.id, ClientID: m.pod.name, Host: m.pod.name, Partitions: assigned[m]}
	}
	return described
}
