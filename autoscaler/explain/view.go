package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/suggest"
)

// row is a partition as one trigger sees it.
type row struct {
	decide.Partition
	// shownTopic is what messages call its topic.
	shownTopic string
	startKnown bool
	// before is the earlier reading, or nil.
	before *decide.Partition
	// counted is what KEDA counts for it, before excludePersistentLag.
	counted int64
	// limited says that partitionLimitation leaves it out.
	limited bool
}

func (r row) committed() bool { return r.Committed != decide.NoCommit }

// lag is what Kafka's tools print: nothing without a commit.
func (r row) lag() int64 {
	if !r.committed() {
		return 0
	}
	return r.End - r.Committed
}

// readable is how many records lie ahead of a consumer that starts at the commit or, without one, at the oldest.
func (r row) readable() int64 { return max(0, r.End-max(r.Start, r.Committed)) }

// unmoved reports whether records have waited since the earlier reading with no commit since.
func (r row) unmoved() bool {
	return r.before != nil && r.committed() && r.before.Committed == r.Committed && r.before.End > r.Committed
}

// view is the part of a state that one Kafka trigger reads.
type view struct {
	// secret says that the names of its topics come from a Secret.
	secret bool
	rows   []row
	// members is nil if they are not known.
	members []Member
	// others are the groups that read its topics in its place.
	others []OtherGroup
	// borrowed says that the state holds only other groups' offsets for some of its partitions.
	borrowed bool
}

func newView(state *State, trigger *decide.Trigger, secret bool) (*view, error) {
	k, v := trigger.Kafka, &view{secret: secret, others: slices.Clone(state.OtherGroups)}
	topics, err := v.topicsOf(state, trigger)
	if err != nil {
		return nil, err
	}
	var before map[rowKey]Partition
	if state.Earlier != nil {
		before = asSeenBy(k.Group, state.Earlier.Partitions, topics)
	}
	for key, p := range asSeenBy(k.Group, state.Partitions, topics) {
		r := row{Partition: p.plain(k.Group), shownTopic: shown(p.Topic, secret), startKnown: p.Start != nil, limited: !k.Counts(p.ID)}
		if earlier, found := before[key]; found {
			r.before = new(earlier.plain(k.Group))
		}
		if !r.limited {
			r.counted = k.Lag(&r.Partition)
		}
		v.rows, v.borrowed = append(v.rows, r), v.borrowed || !owns(k.Group, p.Group)
	}
	slices.SortFunc(v.rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.ID, b.ID)) })
	v.readGroups(state, k.Group, topics)
	return v, nil
}

func owns(group, named string) bool { return named == "" || named == group }

// topicsOf returns the topics that a trigger counts. Without a name, that is the group's, or else all of them.
func (v *view) topicsOf(state *State, trigger *decide.Trigger) (map[string]bool, error) {
	all, committed := map[string]bool{}, map[string]bool{}
	for _, p := range state.Partitions {
		if all[p.Topic] = true; p.plain(trigger.Kafka.Group).Committed != decide.NoCommit {
			committed[p.Topic] = true
		}
	}
	if len(all) == 0 && state.Error == "" && state.MissingTopics == nil {
		return nil, exit.BadInput.Errorf("the state lists no partitions")
	}
	if trigger.Kafka.Topics == nil && (len(committed) == 0 || trigger.Spec.Type == api.TriggerApacheKafka) {
		return all, nil
	} else if trigger.Kafka.Topics == nil {
		return committed, nil
	}
	named := map[string]bool{}
	for _, topic := range trigger.Kafka.Topics {
		named[topic] = true
		// A name with a comma cannot exist, which is then the explanation.
		if !all[topic] && state.Error == "" && !slices.Contains(state.MissingTopics, topic) && !strings.Contains(topic, ",") {
			present := slices.Sorted(maps.Keys(all))
			if v.secret { // A near match would give the name away.
				return nil, exit.BadInput.Errorf("the state has no partitions of the trigger's topic %s", hidden)
			}
			return nil, exit.BadInput.Errorf("the trigger reads %s, but the state has partitions only of %s%s",
				some(trigger.Kafka.Topics), some(present), suggest.Hint(topic, present))
		}
	}
	return named, nil
}

// asSeenBy picks one entry for each partition of the topics: the group's own or, for its end offset, another's.
func asSeenBy(group string, partitions []Partition, topics map[string]bool) map[rowKey]Partition {
	picked := make(map[rowKey]Partition, len(partitions))
	for _, p := range partitions {
		key := rowKey{topic: p.Topic, id: p.ID}
		if _, found := picked[key]; topics[p.Topic] && (!found || owns(group, p.Group)) {
			picked[key] = p
		}
	}
	return picked
}

func (p Partition) plain(group string) decide.Partition {
	plain := decide.Partition{Topic: p.Topic, ID: p.ID, End: p.End, Committed: decide.NoCommit}
	if p.Start != nil {
		plain.Start = *p.Start
	}
	if p.Committed != nil && owns(group, p.Group) {
		plain.Committed = *p.Committed
	}
	return plain
}

func (v *view) readGroups(state *State, group string, topics map[string]bool) {
	if state.Members != nil {
		v.members = []Member{}
	}
	sizes := map[string]int{}
	for _, member := range state.Members {
		if sizes[member.Group]++; owns(group, member.Group) {
			v.members = append(v.members, member)
		}
	}
	listed := map[string]bool{}
	for _, p := range state.Partitions {
		if topics[p.Topic] && !owns(group, p.Group) && !listed[p.Group] {
			listed[p.Group], v.others = true, append(v.others, OtherGroup{p.Group, sizes[p.Group]})
		}
	}
	slices.SortStableFunc(v.others, func(a, b OtherGroup) int { return b.Members - a.Members })
}

// reading is the view as the decision takes it: now, or as it was before.
func (v *view) reading(earlier bool, replicas int) decide.Reading {
	reading := decide.Reading{Partitions: make([]decide.Partition, 0, len(v.rows))}
	for _, r := range v.rows {
		if !earlier {
			reading.Partitions = append(reading.Partitions, r.Partition)
		} else if r.before != nil {
			reading.Partitions = append(reading.Partitions, *r.before)
		}
	}
	if len(v.members) > 0 || v.members == nil && replicas > 0 {
		reading.Group.Members = []decide.Member{{}} // Only whether there are any matters to KEDA.
	}
	return reading
}

func (v *view) where(keep func(row) bool) []row {
	var kept []row
	for _, r := range v.rows {
		if !r.limited && keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func sum(rows []row, of func(row) int64) (total int64) {
	for _, r := range rows {
		total += of(r)
	}
	return total
}

// name lists partitions, as in "partitions 0, 1 and 4 of orders".
func name(rows []row) string {
	oneTopic := !slices.ContainsFunc(rows, func(r row) bool { return r.Topic != rows[0].Topic })
	ids := make([]string, len(rows))
	for i, r := range rows[:min(len(rows), longestList)] {
		if ids[i] = fmt.Sprint(r.ID); !oneTopic {
			ids[i] = r.shownTopic + "/" + ids[i]
		}
	}
	text := "partitions " + some(ids)
	if len(rows) == 1 {
		text = "partition " + ids[0]
	}
	if oneTopic {
		text += " of " + rows[0].shownTopic
	}
	return text
}
