package live

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/scenarios"
)

// Prefix and a run's ID name its namespace and its harness topic.
const Prefix = "lagrig-"

var (
	// notInKafkaName also matches ".", which Kafka takes but confuses with "_".
	notInKafkaName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
	// harnessName and renamed match what Names makes, and capture the ID.
	harnessName = regexp.MustCompile(`^` + Prefix + `([a-z2-7]{10})$`)
	renamed     = regexp.MustCompile(`-[0-9]+-([a-z2-7]{10})$`)
)

// NewID returns a run's ID, which is random and fit for a DNS label.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Names are a run's own names for its scenario's topics and groups. They end in its ID, so it meets no other's.
type Names struct {
	ID   string
	Plan *scenarios.Plan
	// written are the names in the scenario.
	written []string
}

// NewNames returns the names of one run of a plan.
func NewNames(id string, plan *scenarios.Plan) Names {
	n := Names{ID: id, Plan: plan, written: append(plan.TopicNames(), plan.Consumer.Group)}
	if output := plan.Output(); output != nil {
		n.written = append(n.written, output.Topic)
	}
	if plan.Object != nil {
		n.written = append(n.written, scenarios.GroupsOf(*plan.Object)...)
	}
	return n
}

// Rename returns the run's name for one of the scenario's topics or groups. It is one that Kafka accepts, and that
// stays apart from the others however much of it had to be replaced or cut.
func (n Names) Rename(name string) string {
	return fmt.Sprintf("%.30s-%d-%s", notInKafkaName.ReplaceAllString(name, "_"), slices.Index(n.written, name), n.ID)
}

// inScenarioNames puts the scenario's names back into a text.
func (n Names) inScenarioNames(text string) string {
	for _, name := range n.written {
		text = strings.ReplaceAll(text, n.Rename(name), name)
	}
	return text
}

// Group is the consumer's group.
func (n Names) Group() string { return n.Rename(n.Plan.Consumer.Group) }

// Topics are those that the consumer reads.
func (n Names) Topics() []string {
	topics := n.Plan.TopicNames()
	for i, name := range topics {
		topics[i] = n.Rename(name)
	}
	return topics
}

// harnessTopic is created first and deleted last, so it also marks a run whose topics are on a broker.
func (n Names) harnessTopic() string { return Prefix + n.ID }

// Object returns the plan's ScaledObject for this run, given the brokers' address as the autoscaler sees it.
func (n Names) Object(brokers string) api.ScaledObject { return n.Plan.ObjectOn(brokers, n.Rename) }

// Worker returns the settings of a replica. The caller gives it its name.
func (n Names) Worker() worker.Config {
	consumer := n.Plan.Consumer
	return worker.Config{
		Group:          n.Group(),
		Topics:         n.Topics(),
		HarnessTopic:   n.harnessTopic(),
		WorkTime:       consumer.WorkTime,
		Threads:        consumer.Threads,
		Startup:        consumer.Startup,
		CommitInterval: consumer.CommitInterval,
		SessionTimeout: consumer.SessionTimeout,
		RebalanceStall: consumer.RebalanceStall,
		Eager:          consumer.Rebalance == scenarios.Eager,
		CommitFirst:    consumer.CommitFirst,
	}
}
