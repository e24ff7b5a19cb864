package observe_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
)

type values = map[string]string

func kafka(metadata values) api.Trigger {
	trigger := api.Trigger{Type: api.TriggerKafka, Metadata: values{"bootstrapServers": "a:9092, b:9092", "consumerGroup": "g"}}
	maps.Copy(trigger.Metadata, metadata)
	return trigger
}

func prometheus(address string, metadata values) api.Trigger {
	trigger := api.Trigger{Type: api.TriggerPrometheus, Metadata: values{"serverAddress": address, "query": `sum(a{b="c&d"})`, "threshold": "1"}}
	maps.Copy(trigger.Metadata, metadata)
	return trigger
}

func TestReadAsksOnlyTheClusterThatItIsGiven(t *testing.T) {
	g := NewWithT(t)
	b, err := broker.Start(broker.Config{Topics: []broker.Topic{{Name: "orders", Partitions: 2}}})
	g.Expect(err).To(Succeed())
	defer b.Close()
	reader, err := offsets.Open(kafkaconn.Settings{Brokers: []string{b.Addr()}})
	g.Expect(err).To(Succeed())
	defer reader.Close()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("Prometheus was asked") }))
	defer server.Close()

	lenient := kafka(values{"topic": "orders,absent"})
	lenient.Type = api.TriggerApacheKafka
	settings, err := decide.NewSettings(api.ScaledObject{Spec: api.ScaledObjectSpec{
		ScaleTargetRef: api.ScaleTarget{Name: "worker"},
		Triggers:       []api.Trigger{prometheus(server.URL, nil), kafka(values{"topic": "orders,absent"}), lenient, kafka(nil)},
	}}, decide.Options{})
	g.Expect(err).To(Succeed())
	g.Expect(observe.Read(t.Context(), settings, reader)).To(HaveExactElements(
		HaveField("Err", HaveOccurred()), HaveField("Err", HaveOccurred()), HaveField("Partitions", HaveLen(2)), HaveField("Partitions", HaveLen(2))))
}

func TestReadingIndexesAssignmentsAndMarksADeadCluster(t *testing.T) {
	g := NewWithT(t)
	reading := observe.Reading(offsets.Result{
		Partitions: []offsets.Partition{{Topic: "a"}, {Topic: "a", ID: 1}, {Topic: "b"}, {Topic: "b", ID: 1}},
		Group: offsets.Group{Members: []offsets.Member{{Assigned: []offsets.Assignment{
			{Topic: "b", Partitions: []int32{1, 2}}, {Topic: "other", Partitions: []int32{0}}, {Topic: "a", Partitions: []int32{0}},
		}}}},
	})
	g.Expect(reading.Group.Members[0].Partitions).To(Equal([]int{3, 0}))
	g.Expect(observe.Reading(offsets.Result{Err: offsets.ErrUnreachable}).Err).To(MatchError(decide.ErrUnreachable))
}

func TestConnection(t *testing.T) {
	g := NewWithT(t)
	connect := func(metadata, auth values) (kafkaconn.Settings, error) {
		return observe.Connection(api.Params{Trigger: kafka(metadata), Auth: auth}, nil)
	}
	g.Expect(connect(values{"sasl": "scram_sha512", "password": "misplaced"}, values{"sasl": "plaintext", "tls": "enable\n", "username": "u", "password": "p"})).
		To(Equal(kafkaconn.Settings{
			Brokers: []string{"a:9092", "b:9092"}, TLS: kafkaconn.TLS{Enabled: true},
			SASL: kafkaconn.SASL{Mechanism: kafkaconn.ScramSHA512, Username: "u", Password: "p"},
		}))
	msk := values{"sasl": "oauthbearer", "saslTokenProvider": "aws_msk_iam", "tls": "enable", "awsRegion": "eu-west-1"}
	for want, c := range map[string][2]values{
		"parameter password":   {{"sasl": "plaintext", "password": "misplaced"}, {"username": "u"}},
		"parameter key":        {{"tls": "enable"}, {"cert": "c"}},
		"gssapi is not":        {{"sasl": "gssapi"}, {}},
		"needs podIdentity":    {msk, {}},
		"oauthExtensions must": {{"sasl": "oauthbearer"}, {"oauthExtensions": "misplaced"}},
	} {
		_, err := connect(c[0], c[1])
		g.Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("misplaced")))))
	}
}

func TestPrometheus(t *testing.T) {
	const vector = `{"status": "success", "data": {"resultType": "vector", "result": [%s]}}`
	strict := values{"ignoreNullValues": "false"}
	for _, c := range []struct {
		answer   string
		metadata values
		value    float64
		fault    string
	}{
		{answer: fmt.Sprintf(vector, `{"value": [1.5, "42.25"]}`), value: 42.25},
		{answer: fmt.Sprintf(vector, "")},
		{answer: fmt.Sprintf(vector, `{"value": [1, "+Inf"]}`)},
		{answer: fmt.Sprintf(vector, ""), metadata: strict, fault: "no finite value"},
		{answer: fmt.Sprintf(vector, `{"value": [1, "NaN"]}`), metadata: strict, fault: "no finite value"},
		{answer: fmt.Sprintf(vector, `{"value": [1, "1"]}, {"value": [1, "2"]}`), fault: "2 series"},
		{answer: `{}`, fault: "not an instant vector"},
		{answer: `<html>`, fault: "not an instant vector"},
		{metadata: values{"authModes": "basic"}, fault: "status 401"},
	} {
		g := NewWithT(t)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer t" || r.URL.Path != "/p/api/v1/query" || r.FormValue("query") != `sum(a{b="c&d"})` {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, c.answer)
		}))
		auth := values{"authModes": "bearer", "bearerToken": "t", "username": "u"}
		source, err := observe.NewPrometheus(api.Params{Trigger: prometheus(server.URL+"/p/", c.metadata), Auth: auth})
		g.Expect(err).To(Succeed())
		reading := source.Read(t.Context())
		server.Close()
		if c.fault == "" {
			g.Expect(reading).To(Equal(decide.Reading{Value: c.value}), c.answer)
		} else {
			g.Expect(reading.Err).To(MatchError(ContainSubstring(c.fault)))
		}
	}
}
