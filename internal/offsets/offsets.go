// Package offsets reads partitions' start, end and committed offsets, and groups' members. However many groups and
// topics it is asked about at once, it sends each broker one request of each kind. It changes nothing on the cluster.
package offsets

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkaconn"
)

// NoCommit is the committed offset of a partition on which the group has never committed.
const NoCommit = -1

const (
	// metadataAge is how long a new topic or partition may go unseen.
	metadataAge = 2 * time.Second
	dialTimeout = 4 * time.Second
	// readTimeout bounds a Read whose context does not.
	readTimeout = 10 * time.Second
)

// ErrUnreachable is wrapped in a Result's error when a broker could not be connected to.
var ErrUnreachable = errors.New("no broker can be reached")

// Scope says which topics a query covers.
type Scope int

const (
	// Named is Query.Topics, all of which must exist.
	Named Scope = iota
	// NamedIfPresent is those of Query.Topics that exist.
	NamedIfPresent
	// Committed is the topics on which the group has a commit.
	Committed
	// CommittedOrAll is Committed, or All for a group with no commit.
	CommittedOrAll
	// All is every topic that the client may see, internal ones included.
	All
)

// Query asks for one group's position on some topics.
type Query struct {
	// Group may be empty, to read the topics alone.
	Group  string
	Topics []string
	Scope  Scope
	// Starts and Members each cost one more request to each broker.
	Starts, Members bool
}

// Result answers a Query wholly or not at all: a partition that could not be read is never taken for one without lag.
type Result struct {
	// Partitions are in order of id, within topics in the query's order or else by name.
	Partitions []Partition
	Group      Group
	Err        error
}

// Partition holds one partition's offsets. The commit is read before the end, so a busy group's lag is never negative.
type Partition struct {
	Topic     string
	ID        int32
	Start     int64 // 0 unless Query.Starts.
	End       int64 // The high watermark.
	Committed int64 // Or NoCommit.
}

// Reader reads from one cluster. It is safe for concurrent use.
type Reader struct {
	client           *kgo.Client
	consumerProtocol atomic.Bool
}

// Open returns a reader without contacting the cluster.
func Open(settings kafkaconn.Settings) (*Reader, error) {
	options, err := settings.Options()
	if err != nil {
		return nil, err
	}
	// Callers read again and again, so an early error serves them better than a late answer.
	client, err := kgo.NewClient(append(options,
		kgo.DialTimeout(dialTimeout), kgo.MetadataMinAge(metadataAge), kgo.RequestRetries(3),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return time.Duration(tries) * 100 * time.Millisecond }),
		kgo.DisableClientMetrics(),
	)...)
	if err != nil {
		return nil, err
	}
	return &Reader{client: client}, nil
}

// Client gives the connection, for requests that this package does not make.
func (r *Reader) Client() *kgo.Client { return r.client }

// Close drops the connections.
func (r *Reader) Close() { r.client.Close() }

// ReadOne answers a single query.
func (r *Reader) ReadOne(ctx context.Context, query Query) Result {
	return r.Read(ctx, []Query{query})[0]
}

// Read answers each query, in order. A fault in one group or topic fails only the queries that involve it.
func (r *Reader) Read(ctx context.Context, queries []Query) []Result {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var (
		members map[string]*membership
		pending sync.WaitGroup
	)
	pending.Go(func() { members = r.describeGroups(ctx, groupsOf(queries, true)) })
	commits := r.fetchCommits(ctx, groupsOf(queries, false))
	logs, topics := r.readLogs(ctx, queries, commits)
	pending.Wait()

	results := make([]Result, len(queries))
	for i, query := range queries {
		result, err := assemble(query, topics[i], logs, commits[query.Group], members[query.Group])
		if err != nil {
			result = Result{Err: classify(err)}
		}
		results[i] = result
	}
	return results
}

func groupsOf(queries []Query, membersOnly bool) []string {
	var groups []string
	seen := make(map[string]bool, len(queries))
	for _, query := range queries {
		if query.Group != "" && !seen[query.Group] && (query.Members || !membersOnly) {
			seen[query.Group], groups = true, append(groups, query.Group)
		}
	}
	return groups
}

func assemble(query Query, topics []string, logs logs, commits *commits, members *membership) (Result, error) {
	var result Result
	if commits != nil && commits.err != nil {
		return result, fmt.Errorf("reading the commits of group %q: %w", query.Group, commits.err)
	}
	if logs.err != nil {
		return result, fmt.Errorf("reading topics: %w", logs.err)
	}
	if query.Members && members != nil {
		if members.err != nil {
			return result, fmt.Errorf("describing group %q: %w", query.Group, members.err)
		}
		result.Group = members.Group
	}
	for _, topic := range topics {
		log := logs.byTopic[topic]
		if query.Scope != Named && errors.Is(log.err, kerr.UnknownTopicOrPartition) {
			continue
		}
		first := len(result.Partitions)
		var err error
		if result.Partitions, err = log.appendTo(result.Partitions, topic, query.Starts); err == nil {
			err = commits.fill(topic, result.Partitions[first:])
		}
		if err != nil {
			return result, fmt.Errorf("reading topic %q: %w", topic, err)
		}
	}
	return result, nil
}

func classify(err error) error {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return fmt.Errorf("%w: %w", ErrUnreachable, failure)
	}
	return err
}
