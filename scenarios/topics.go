package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/profile"
)

// resolveTopics reads either form of the topics and their loads, and settles the run's length.
func (r *resolver) resolveTopics() {
	switch file := &r.file; {
	case len(file.Topics) > 0 && (file.Topic != nil || file.Load != nil):
		r.problem("topics", "stands in place of topic and load: give one form or the other")
	case len(file.Topics) > 0:
		for i, topic := range file.Topics {
			path := fmt.Sprintf("topics[%d]", i)
			if topic.Name == "" && len(file.Topics) > 1 {
				r.problem(path+".name", "is required when there are several topics")
			} else if r.scenario.topic(topic.Name) != nil {
				r.problem(path+".name", "%q is listed twice", topic.Name)
			}
			r.addTopic(path, topic.TopicSpec, path+".load", topic.Load)
		}
	case file.Topic == nil: // Only a queue does without, and the ScaledObject says whether this is one.
		r.addLoad(TopicSpec{}, "load", file.Load)
	default:
		r.addTopic("topic", *file.Topic, "load", file.Load)
	}
	if len(r.problems) == 0 {
		r.resolveDuration()
	}
}

func (r *resolver) requireTopic() {
	if r.file.Topic == nil && len(r.file.Topics) == 0 {
		r.problem("topic", "is required, as in {partitions: 12}")
	}
}

func (r *resolver) addTopic(path string, spec TopicSpec, loadPath string, load *loadgen.Spec) {
	within(r, path+".partitions", spec.Partitions, 1, MaxPartitions)
	if spec.Retention != 0 {
		within(r, path+".retention", spec.Retention, time.Second, 366*24*time.Hour)
	}
	r.addLoad(spec, loadPath, load)
}

func (r *resolver) addLoad(spec TopicSpec, loadPath string, load *loadgen.Spec) {
	if load == nil {
		r.problem(loadPath, `is required, as in {rate: "0:5s,500:60s"}`)
		return
	}
	compiled, err := load.Compile(r.dir)
	if fields, ok := errors.AsType[loadgen.FieldErrors](err); ok {
		for _, field := range fields {
			r.problem(loadPath+"."+field.Field, "%v", field.Err)
		}
		return
	}
	if compiled.Profile.Unpaced() {
		r.problem(loadPath+".rate", "max has no timetable, so the replicas that it needs are unknown: give a rate")
	}
	r.scenario.Topics = append(r.scenario.Topics, Topic{TopicSpec: spec, Spec: *load, Load: compiled})
}

func (r *resolver) resolveDuration() {
	s := &r.scenario
	if s.Duration = r.file.Duration; s.Duration == 0 {
		for _, topic := range s.Topics {
			if topic.Profile.Endless() {
				r.problem("duration", "is required, since the rate %s has no end", topic.Profile)
				return
			}
			s.Duration = max(s.Duration, topic.Profile.Duration())
		}
	}
	if !within(r, "duration", s.Duration, time.Second, MaxDuration) {
		return
	}
	for _, topic := range s.Topics {
		if records := topic.Profile.Integral(s.Duration); records > MaxRecords {
			r.problem("duration", "the load comes to %.3g records, and the limit is %g", records, MaxRecords)
		} else if changesTooOften(topic.Profile, s.Duration) {
			r.problem("duration", "the rate %s changes over %s times in %s: lengthen its period, or shorten the run",
				topic.Profile, words.Number(MaxPieces), brief(s.Duration))
		}
	}
}

func changesTooOften(p profile.Profile, until time.Duration) bool {
	pieces := 0
	for range p.Pieces(until) {
		if pieces++; pieces > MaxPieces {
			return true
		}
	}
	return false
}

// topic returns the topic of that name, or nil.
func (s *Scenario) topic(name string) *Topic {
	if i := slices.IndexFunc(s.Topics, func(topic Topic) bool { return topic.Name == name }); i >= 0 {
		return &s.Topics[i]
	}
	return nil
}

// TopicNames lists the topics that the consumer reads.
func (s *Scenario) TopicNames() []string {
	names := make([]string, len(s.Topics))
	for i, topic := range s.Topics {
		names[i] = topic.Name
	}
	return names
}
