package explain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/wait"
)

// DefaultInterval is just longer than the 5 s at which Kafka's clients commit unless told otherwise.
const DefaultInterval = 6 * time.Second

const readTimeout = 20 * time.Second

// Live reads offsets from a cluster. It joins no group and commits nothing, and never dials a manifest's own address.
type Live struct {
	Connection kafkaconn.Settings
	// Interval is the time between two readings. With 0, or with no lag, there is only one.
	Interval time.Duration
	Progress io.Writer
}

// Read fills in a state's offsets, members and other groups.
func (l Live) Read(ctx context.Context, scaled *manifest.Scaled, state *State) error {
	settings, err := settingsFor(scaled, state)
	if err != nil {
		return err
	}
	return withoutSecretNames(l.read(ctx, observe.Queries(settings), state), scaled, settings)
}

// withoutSecretNames hides the groups and topics that come from a Secret, which a failed read quotes.
func withoutSecretNames(err error, scaled *manifest.Scaled, settings *decide.Settings) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	for i, trigger := range settings.Triggers {
		if trigger.Kafka == nil {
			continue
		}
		for key, names := range map[string][]string{"consumerGroup": {trigger.Kafka.Group}, "topic": trigger.Kafka.Topics} {
			for _, name := range names {
				quoted := strconv.Quote(name)
				message = strings.ReplaceAll(message, quoted, shown(quoted, scaled.Setting(i, key).Secret))
			}
		}
	}
	return exit.CodeOf(err).Wrap(errors.New(message))
}

func (l Live) read(ctx context.Context, queries []offsets.Query, state *State) error {
	for i := range queries {
		if queries[i].Starts, queries[i].Members = true, true; queries[i].Scope == offsets.Named {
			queries[i].Scope = offsets.NamedIfPresent // A missing topic is something to explain.
		}
	}
	reader, err := offsets.Open(l.Connection)
	if err != nil {
		return exit.BadInput.Wrap(err)
	}
	defer reader.Close()
	if err := state.read(ctx, reader, queries); err != nil {
		return err
	}
	state.findOtherGroups(ctx, reader, queries, l.Progress)
	if l.Interval <= 0 || !slices.ContainsFunc(state.Partitions, Partition.behind) {
		return nil
	}
	fmt.Fprintf(l.Progress, "Reading again in %v, to tell stuck from slow.\n", l.Interval)
	first := *state
	if err := wait.For(ctx, l.Interval); err != nil {
		return err
	}
	err = state.read(ctx, reader, queries)
	state.Earlier = &Earlier{SecondsAgo: state.Time.Sub(first.Time).Round(time.Millisecond).Seconds(), Partitions: first.Partitions}
	return err
}

func (p Partition) behind() bool { return p.End > max(*p.Start, p.plain(p.Group).Committed) }

func (s *State) read(ctx context.Context, reader *offsets.Reader, queries []offsets.Query) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	results := reader.Read(ctx, queries)
	s.Time, s.Partitions, s.Members, s.MissingTopics = time.Now(), []Partition{}, []Member{}, nil
	oneGroup := !slices.ContainsFunc(queries, func(q offsets.Query) bool { return q.Group != queries[0].Group })
	rows, groups := map[rowKey]bool{}, map[string]bool{}
	for i, result := range results {
		if result.Err != nil {
			return exit.Environment.Errorf("reading offsets: %w", result.Err)
		}
		group := queries[i].Group
		if oneGroup {
			group = ""
		}
		for _, p := range result.Partitions {
			row := Partition{Group: group, Topic: p.Topic, ID: p.ID, Start: new(min(p.Start, p.End)), End: p.End}
			if p.Committed != offsets.NoCommit {
				row.Committed = &p.Committed
			}
			if !rows[row.key()] {
				rows[row.key()], s.Partitions = true, append(s.Partitions, row)
			}
		}
		for _, topic := range queries[i].Topics {
			if !rows[rowKey{group, topic, 0}] {
				s.MissingTopics = append(s.MissingTopics, topic)
			}
		}
		for j := 0; !groups[group] && j < len(result.Group.Members); j++ {
			s.Members = append(s.Members, Member{group, result.Group.Members[j].ID, result.Group.Members[j].Host})
		}
		groups[group] = true
	}
	return nil
}

// findOtherGroups looks for who does read the topics, if the triggers' groups never have. It is a courtesy, so a
// failure is only mentioned.
func (s *State) findOtherGroups(ctx context.Context, reader *offsets.Reader, own []offsets.Query, progress io.Writer) {
	const mostGroups = 2000
	var topics []string
	for _, query := range own {
		topics = append(topics, query.Topics...)
	}
	if topics == nil || slices.ContainsFunc(s.Partitions, func(p Partition) bool { return p.Committed != nil }) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	listed, err := kadm.NewClient(reader.Client()).ListGroups(ctx)
	if err != nil {
		fmt.Fprintf(progress, "The other groups cannot be listed: %v\n", err)
	}
	var queries []offsets.Query
	for _, group := range listed.Groups()[:min(len(listed), mostGroups)] {
		if !slices.ContainsFunc(own, func(q offsets.Query) bool { return q.Group == group }) {
			queries = append(queries, offsets.Query{Group: group, Topics: topics, Scope: offsets.NamedIfPresent, Members: true})
		}
	}
	for i, result := range reader.Read(ctx, queries) {
		if slices.ContainsFunc(result.Partitions, func(p offsets.Partition) bool { return p.Committed != offsets.NoCommit }) {
			s.OtherGroups = append(s.OtherGroups, OtherGroup{queries[i].Group, len(result.Group.Members)})
		}
	}
}
