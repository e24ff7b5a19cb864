//go:build integration

package command_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/internal/testcerts"
)

// securedKafka wants a client certificate on SSL, and a password on its two SASL listeners.
func securedKafka(t *testing.T, certs testcerts.Set) *kafkatest.Broker {
	const security = "org.apache.kafka.common.security."
	settings := map[string]string{
		"ssl.keystore.type": "PEM", "ssl.keystore.location": "/tmp/server.pem", "ssl.truststore.type": "PEM", "ssl.truststore.location": "/tmp/ca.pem",
		"listener.name.ssl.ssl.client.auth": "required", "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
	}
	for _, listener := range []string{"listener.name.sasl_ssl.", "listener.name.sasl_plaintext."} {
		settings[listener+"plain.sasl.jaas.config"] = security + `plain.PlainLoginModule required user_app="s3cr3t";`
		settings[listener+"scram-sha-256.sasl.jaas.config"] = security + "scram.ScramLoginModule required;"
		settings[listener+"scram-sha-512.sasl.jaas.config"] = security + "scram.ScramLoginModule required;"
	}
	kafka := kafkatest.Start(t, kafkatest.Config{
		Protocols: []string{"SSL", "SASL_SSL", "SASL_PLAINTEXT"}, Settings: settings,
		Files: map[string][]byte{"/tmp/server.pem": []byte(certs.Server.KeyPEM + certs.Server.CertPEM), "/tmp/ca.pem": []byte(certs.CA.CertPEM)},
	})
	admin := kadm.NewClient(kafka.Client(t))
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		user := kadm.UpsertSCRAM{User: "app", Mechanism: mechanism, Iterations: 4096, Password: "s3cr3t"}
		if err := must(admin.AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{user})).Error(); err != nil {
			t.Fatal(err)
		}
	}
	return kafka.Broker
}

func TestKcatReadsBackWhatWasAcknowledged(t *testing.T) {
	certs := testcerts.New(t)
	kafka := securedKafka(t, certs)
	trust := "ssl.ca.location=" + writeFile(t, certs.CA.CertPEM) + "\n"
	identity := fmt.Sprintf("ssl.certificate.location=%s\nssl.key.location=%s\n", writeFile(t, certs.Client.CertPEM), writeFile(t, certs.Client.KeyPEM))
	on := func(protocol string) string {
		return fmt.Sprintf("bootstrap.servers=%s\nsecurity.protocol=%s\n", kafka.Listeners[protocol], protocol)
	}
	login := func(mechanism, password string) string {
		return fmt.Sprintf("sasl.mechanisms=%s\nsasl.username=app\nsasl.password=%s\n", mechanism, password)
	}
	const line = "--config %s --topic %s --rate 0..4k:500ms --keys zipf:50 --template {{seq}} --compression %s --max-behind 0 --json"

	for name, c := range map[string]struct{ properties, codec string }{
		"plaintext":              {"bootstrap.servers=" + kafka.Addr + "\n", "none"},
		"mutual TLS":             {on("SSL") + trust + identity, "none"},
		"PLAIN over TLS":         {on("SASL_SSL") + trust + login("PLAIN", "s3cr3t"), "gzip"},
		"PLAIN":                  {on("SASL_PLAINTEXT") + login("PLAIN", "s3cr3t"), "snappy"},
		"SCRAM-SHA-256":          {on("SASL_PLAINTEXT") + login("SCRAM-SHA-256", "s3cr3t"), "lz4"},
		"SCRAM-SHA-512 over TLS": {on("SASL_SSL") + trust + login("SCRAM-SHA-512", "s3cr3t"), "zstd"},
	} {
		t.Run(name, func(t *testing.T) {
			config, topic := writeFile(t, c.properties), kafka.Topic(t, 3)
			sent := run(t, line, config, topic, c.codec).result(t, exit.Passed)
			// kcat reads in the clear, since Debian's cannot sign in to Kafka 4 with SCRAM.
			output, err := exec.CommandContext(t.Context(), "kcat", "-b", kafka.Addr, "-C", "-t", topic, "-e", "-q").Output()
			if err != nil {
				t.Fatalf("kcat: %v", err)
			}
			var read []int
			for value := range strings.FieldsSeq(string(output)) {
				read = append(read, must(strconv.Atoi(value)))
			}
			slices.Sort(read)
			if sent.Acknowledged != 1000 || len(read) != 1000 || read[999] != 999 || len(slices.Compact(read)) != 1000 {
				t.Errorf("%d acknowledged, and kcat read %d records that are not 0 to 999", sent.Acknowledged, len(read))
			}
		})
	}

	topic := kafka.Topic(t, 1)
	for properties, want := range map[string]string{
		on("SASL_SSL") + trust + login("PLAIN", "guess"):         "SASL_AUTHENTICATION_FAILED",
		on("SASL_SSL") + trust + login("SCRAM-SHA-512", "guess"): "SASL_AUTHENTICATION_FAILED",
		on("SASL_SSL") + login("PLAIN", "s3cr3t"):                "unknown authority",
		on("SSL") + trust: "tls",
		"bootstrap.servers=" + kafka.Listeners["SSL"]:            "TLS",
		"bootstrap.servers=" + kafka.Listeners["SASL_PLAINTEXT"]: "SASL",
	} {
		began := time.Now()
		got := run(t, line, writeFile(t, properties), topic, "none")
		if t.Logf("after %v: %s", time.Since(began).Round(time.Millisecond), got.stderr); got.code != exit.Environment || !strings.Contains(got.stderr, want) {
			t.Errorf("got exit %d, want 3 and %q", got.code, want)
		}
	}
}
