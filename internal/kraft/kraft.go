// Package kraft says how to run Apache Kafka as a single node, in a pod or in a container. It relies only on what the
// official image and the one built from packages have in common: a shell, java, and the jars in /opt/kafka/libs.
package kraft

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// Version is the release of Apache Kafka that is run.
	Version = "4.1.1"
	// OfficialImage is the Apache Kafka project's image of that release.
	OfficialImage = "docker.io/apache/kafka:" + Version
	// DefaultInitialRebalanceDelay is Kafka's own default for group.initial.rebalance.delay.ms.
	DefaultInitialRebalanceDelay = 3 * time.Second
)

// java favours a quick start and little CPU over peak throughput: one garbage collector thread, and no optimising compiler.
const java = "java -Xms256m -Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -cp '/opt/kafka/libs/*'"

// controller is the listener on which the node talks to itself.
var controller = Listener{Name: "CONTROLLER", Protocol: "PLAINTEXT", Port: 9099, Advertised: "localhost:9099"}

// Listener is a port of the broker.
type Listener struct {
	Name string
	// Protocol is PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
	Protocol string
	Port     int
	// Advertised is the host and port at which clients reach it.
	Advertised string
}

// Server is a node that is both broker and controller.
type Server struct {
	// Listeners has at least one entry. The broker reaches itself through the first.
	Listeners []Listener
	// DataDir is formatted unless it holds data already.
	DataDir string
	// InitialRebalanceDelay is how long an empty group waits for more members before it assigns partitions.
	InitialRebalanceDelay time.Duration
	// Settings are added to server.properties, and override what is there.
	Settings map[string]string
}

// Script returns a shell script that becomes the broker's process.
func (s Server) Script() string {
	return fmt.Sprintf(`set -e
cat >/tmp/server.properties <<'END_OF_PROPERTIES'
%[1]sEND_OF_PROPERTIES
[ -e %[2]s/meta.properties ] || %[3]s kafka.tools.StorageTool format --cluster-id bGFncmlnLWthZmthLW9uZQ --config /tmp/server.properties
exec %[3]s -Dlog4j2.level=INFO kafka.Kafka /tmp/server.properties
`, s.properties(), s.DataDir, java)
}

func (s Server) properties() string {
	var bound, advertised, protocols []string
	for _, l := range append(slices.Clone(s.Listeners), controller) {
		bound = append(bound, fmt.Sprintf("%s://:%d", l.Name, l.Port))
		advertised = append(advertised, l.Name+"://"+l.Advertised)
		protocols = append(protocols, l.Name+":"+l.Protocol)
	}
	settings := map[string]string{
		"node.id":                        "1",
		"process.roles":                  "broker,controller",
		"controller.quorum.voters":       "1@" + controller.Advertised,
		"controller.listener.names":      controller.Name,
		"inter.broker.listener.name":     s.Listeners[0].Name,
		"listeners":                      strings.Join(bound, ","),
		"advertised.listeners":           strings.Join(advertised, ","),
		"listener.security.protocol.map": strings.Join(protocols, ","),
		"log.dirs":                       s.DataDir,

		"auto.create.topics.enable":        "false",
		"group.initial.rebalance.delay.ms": strconv.FormatInt(s.InitialRebalanceDelay.Milliseconds(), 10),
		// Retention acts within a run's seconds, not after Kafka's five minutes.
		"log.retention.check.interval.ms": "5000",
		// On a busy machine a late heartbeat must not fence the only broker.
		"broker.session.timeout.ms": "60000",

		"offsets.topic.num.partitions":             "4",
		"offsets.topic.replication.factor":         "1",
		"transaction.state.log.num.partitions":     "1",
		"transaction.state.log.replication.factor": "1",
		"transaction.state.log.min.isr":            "1",
		"log.cleaner.dedupe.buffer.size":           "8388608",
		"num.io.threads":                           "4",
		"num.network.threads":                      "2",
	}
	maps.Copy(settings, s.Settings)
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&text, "%s=%s\n", key, propertyEscapes.Replace(settings[key]))
	}
	return text.String()
}

var propertyEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)
