// Package broker runs a one-node Kafka stand-in inside the process, on loopback. It is franz-go's kfake, corrected
// where that differs from Apache Kafka in ways that clients notice.
//
// It still departs from Kafka in that it keeps records in memory, has no replicas, and starts a new group's first
// rebalance at once, as Kafka does with group.initial.rebalance.delay.ms=0.
package broker

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// maxPartitions is far above real topics, and low enough that a slip of the finger cannot exhaust memory.
const maxPartitions = 100_000

// Topic is a topic that exists from the start.
type Topic struct {
	Name       string
	Partitions int32
}

// ParseTopic reads NAME:PARTITIONS.
func ParseTopic(text string) (Topic, error) {
	name, count, _ := strings.Cut(text, ":")
	partitions, err := strconv.ParseInt(count, 10, 32)
	if name == "" || err != nil || partitions < 1 || partitions > maxPartitions {
		return Topic{}, fmt.Errorf("%q is not NAME:PARTITIONS with 1 to %d partitions, such as orders:12", text, maxPartitions)
	}
	return Topic{name, int32(partitions)}, nil
}

// Config describes a broker. The zero value is an empty broker on a free port.
type Config struct {
	// Port is the port on 127.0.0.1. Zero picks a free one.
	Port   int
	Topics []Topic
	// Discard acknowledges records and advances offsets, but stores nothing.
	Discard bool
	// Extra options go to kfake as they are, for TLS, SASL or a data folder.
	Extra []kfake.Opt
}

// Broker is a running broker.
type Broker struct{ cluster *kfake.Cluster }

// Start returns once the broker accepts connections.
func Start(config Config) (*Broker, error) {
	opts := []kfake.Opt{kfake.Ports(config.Port), kfake.DefaultNumPartitions(1)}
	if config.Discard {
		opts = append(opts, kfake.BlackholeProduce())
	}
	cluster, err := kfake.NewCluster(append(opts, config.Extra...)...)
	if err != nil {
		return nil, fmt.Errorf("start the embedded broker: %w", err)
	}
	b := &Broker{cluster}
	cluster.ControlKey(kmsg.OffsetFetch.Int16(), b.answerForUnknownGroups)
	for _, topic := range config.Topics {
		if err := cluster.CreateTopic(topic.Name, topic.Partitions, nil); err != nil {
			cluster.Close()
			return nil, fmt.Errorf("create topic %q: %w", topic.Name, err)
		}
	}
	return b, nil
}

// Addr is the host and port to connect to.
func (b *Broker) Addr() string { return b.cluster.ListenAddrs()[0] }

// Cluster gives access to kfake's fault hooks and state.
func (b *Broker) Cluster() *kfake.Cluster { return b.cluster }

// Close drops all connections and stops the broker.
func (b *Broker) Close() { b.cluster.Close() }
