package explain

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/topicname"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// State is what was seen of a workload and its topics. Only Replicas and Partitions are needed; the rest sharpens the
// explanation.
type State struct {
	Replicas *int `json:"replicas"`
	// ReadyReplicas defaults to Replicas less PendingPods.
	ReadyReplicas *int `json:"readyReplicas,omitempty"`
	PendingPods   int  `json:"pendingPods,omitempty"`
	// Time is when the reading was taken, which matters to cron triggers. The default is now.
	Time time.Time `json:"time,omitzero"`
	// LastActive is the ScaledObject's lastActiveTime. Without it the cooldown is taken to be over.
	LastActive time.Time `json:"lastActive,omitzero"`

	Partitions []Partition `json:"partitions"`
	Earlier    *Earlier    `json:"earlier,omitempty"`
	// MissingTopics are known not to exist.
	MissingTopics []string `json:"missingTopics,omitempty"`
	// Error says why the offsets cannot be read, in place of Partitions.
	Error string `json:"error,omitempty"`

	// Members is nil if they are not known, and empty if there are none.
	Members     []Member     `json:"members,omitzero"`
	OtherGroups []OtherGroup `json:"otherGroups,omitempty"`

	// Values are those of the triggers that are neither Kafka nor cron, by name or else by type.
	Values Values `json:"values,omitempty"`
	// Variables stand in for those of the workload that the FromEnv keys name. They are never saved.
	Variables map[string]string `json:"-"`
}

// Partition is one partition's offsets.
type Partition struct {
	// Group is whose commit this is. Empty means the trigger's own.
	Group     string `json:"group,omitempty"`
	Topic     string `json:"topic"`
	ID        int32  `json:"partition"`
	Start     *int64 `json:"start,omitempty"` // Nil if it is not known.
	End       int64  `json:"end"`
	Committed *int64 `json:"committed"` // Nil, or -1, if there is no commit.
}

// Earlier is a previous reading of the same partitions, which tells stuck from slow.
type Earlier struct {
	// SecondsAgo is 0 if it is not known, and then there are no rates.
	SecondsAgo float64     `json:"secondsAgo,omitempty"`
	Partitions []Partition `json:"partitions"`
}

// Member is one consumer.
type Member struct {
	Group string `json:"group,omitempty"` // Empty means the trigger's own.
	ID    string `json:"id"`
	Host  string `json:"host,omitempty"`
}

// OtherGroup is a group that reads a trigger's topic, though no trigger watches it.
type OtherGroup struct {
	Name    string `json:"group"`
	Members int    `json:"members"`
}

// ReadState reads a state file, or the output of kafka-consumer-groups --describe, from a path or for "-" from stdin.
func ReadState(path string, stdin io.Reader) (*State, error) {
	var text []byte
	var err error
	if path == manifest.Stdin {
		path = manifest.StdinName
		text, err = yamldoc.Text(path, stdin)
	} else {
		text, err = yamldoc.FileText(path)
	}
	if err != nil {
		return nil, err
	}
	if bytes.Contains(text, []byte(endColumn)) {
		return parseDescribe(path, string(text))
	}
	return parseState(path, text)
}

func parseState(name string, text []byte) (*State, error) {
	documents, err := yamldoc.Parse(name, text)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || yamldoc.Entries(documents[0].Root) == nil {
		const cause = `want one JSON object with "replicas" and "partitions", or the output of kafka-consumer-groups --describe with its header line`
		return nil, yamldoc.Problems{{File: name, Cause: cause}}.Err()
	}
	document, state := documents[0], &State{}
	if problems := document.Decode(state); problems != nil {
		return nil, problems.Err()
	}
	problems := checkPartitions(document, "partitions", state.Partitions)
	if state.Earlier != nil {
		problems = append(problems, checkPartitions(document, "earlier.partitions", state.Earlier.Partitions)...)
		if state.Earlier.SecondsAgo < 0 {
			problems = append(problems, document.Problem("earlier.secondsAgo", "must not be negative"))
		}
	}
	checkCount := func(path string, count *int) {
		if count != nil && (*count < 0 || *count > math.MaxInt32) {
			problems = append(problems, document.Problem(path, "must be a count of pods"))
		}
	}
	checkCount("replicas", state.Replicas)
	checkCount("readyReplicas", state.ReadyReplicas)
	checkCount("pendingPods", &state.PendingPods)
	return state, problems.Err()
}

// rowKey identifies a partition as one group sees it.
type rowKey struct {
	group, topic string
	id           int32
}

func (p Partition) key() rowKey { return rowKey{p.Group, p.Topic, p.ID} }

// maxOffset is far beyond any real log, and lets the offsets of a file's partitions be summed without overflow.
const maxOffset = 1 << 44

// fault says what is impossible about the offsets, or "".
func (p Partition) fault() string {
	switch {
	case !topicname.Legal(p.Topic):
		return fmt.Sprintf("%q is not a name that Kafka allows for a topic", p.Topic)
	case p.ID < 0 || p.End < 0 || p.Start != nil && *p.Start < 0 || p.Committed != nil && *p.Committed < -1:
		return "a partition and its offsets must not be negative"
	case p.End > maxOffset || p.Committed != nil && *p.Committed > maxOffset:
		return fmt.Sprintf("an offset is above the limit of %d", int64(maxOffset))
	case p.Start != nil && *p.Start > p.End:
		return "start is beyond end"
	}
	return ""
}

func checkPartitions(document yamldoc.Document, path string, partitions []Partition) (problems yamldoc.Problems) {
	nodes, seen := yamldoc.Items(document.Find(path)), make(map[rowKey]bool, len(partitions))
	for i, p := range partitions {
		fault := p.fault()
		for _, key := range []string{"end", "partition", "topic"} {
			if yamldoc.IsNull(yamldoc.Lookup(nodes[i], key).Value) {
				fault = key + " is required"
			}
		}
		if fault == "" && seen[p.key()] {
			fault = fmt.Sprintf("partition %d of %s is listed twice", p.ID, p.Topic)
		}
		if seen[p.key()] = true; fault != "" {
			problems = append(problems, document.Problem(fmt.Sprintf("%s[%d]", path, i), "%s", fault))
		}
	}
	return problems
}
