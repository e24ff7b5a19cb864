//go:build integration && setups

package setups

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/internal/testcerts"
)

// patience allows for a busy machine.
const patience = 3 * time.Minute

// The logins that the examples' Secrets hold.
var (
	eventHubsLogin = kafkaconn.SASL{
		Mechanism: kafkaconn.Plain, Username: "$ConnectionString",
		Password: "Endpoint=sb://your-namespace.servicebus.windows.net/;SharedAccessKeyName=consumer;SharedAccessKey=your-key",
	}
	exporterLogin = kafkaconn.SASL{Mechanism: kafkaconn.ScramSHA512, Username: "exporter", Password: "your-password"}
)

func expecting(t *testing.T) *WithT {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(patience)
	g.SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	g.SetDefaultConsistentlyPollingInterval(250 * time.Millisecond)
	return g
}

// securedKafka is Apache Kafka with a SASL_SSL listener that takes the two logins and no other.
type securedKafka struct {
	*kafkatest.Broker
	secured, ca string
}

func startKafka(t *testing.T) securedKafka {
	const security, listener = "org.apache.kafka.common.security.", "listener.name.sasl_ssl."
	certs := testcerts.New(t)
	broker := kafkatest.Start(t, kafkatest.Config{
		Protocols: []string{"SASL_SSL"},
		Files:     map[string][]byte{"/tmp/server.pem": []byte(certs.Server.KeyPEM + certs.Server.CertPEM)},
		Settings: map[string]string{
			"ssl.keystore.type": "PEM", "ssl.keystore.location": "/tmp/server.pem", "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
			listener + "scram-sha-512.sasl.jaas.config": security + "scram.ScramLoginModule required;",
			listener + "plain.sasl.jaas.config": fmt.Sprintf("%splain.PlainLoginModule required user_%s=%q;",
				security, eventHubsLogin.Username, string(eventHubsLogin.Password)),
		},
	})
	altered, err := kadm.NewClient(broker.Client(t)).AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{
		{User: exporterLogin.Username, Password: string(exporterLogin.Password), Mechanism: kadm.ScramSha512, Iterations: 4096},
	})
	expecting(t).Expect(altered.Error(), err).To(Succeed())
	return securedKafka{broker.Broker, broker.Listeners["SASL_SSL"], certs.CA.CertPEM}
}

func (k securedKafka) as(login kafkaconn.SASL) *kafkaconn.Settings {
	return &kafkaconn.Settings{Brokers: []string{k.secured}, TLS: kafkaconn.TLS{Enabled: true, CA: k.ca}, SASL: login}
}

// serve runs a program until the test ends, and returns its URL once it answers at readyPath. $PORT in an argument
// stands for a free port on loopback.
func serve(t *testing.T, readyPath, program string, args ...string) (url string) {
	g := expecting(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(listener.Close()).To(Succeed())
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "$PORT", port)
	}

	cmd := exec.CommandContext(t.Context(), program, args...)
	g.Expect(cmd.Start()).To(Succeed(), "docs/examples.md says how to install %s", program)
	t.Cleanup(func() { _ = cmd.Wait() })
	url = "http://" + listener.Addr().String()
	g.Eventually(http.Head).WithArguments(url + readyPath).Should(HaveHTTPStatus(http.StatusOK))
	return url
}

// written returns a file of the examples, with each pair of texts replaced.
func written(t *testing.T, name string, replacements ...string) string {
	text, err := os.ReadFile(example(name))
	expecting(t).Expect(err).NotTo(HaveOccurred())
	return strings.NewReplacer(replacements...).Replace(string(text))
}
