package cluster

import (
	"context"
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/scenarios/app"
)

func TestThePolicyAllowsOnlyDNSAndWhatIsListed(t *testing.T) {
	resolve := func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("::ffff:192.0.2.7")}, nil
	}
	policy, err := networkPolicy(t.Context(), []app.Address{{Host: "b-0.kafka.test.svc.cluster.local", Port: 9092}, {Host: "192.0.2.130/25"}, {Host: "db.example"}}, resolve)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := yaml.Marshal(policy.Spec)
	const want = `egress:
- ports:
  - port: 53
    protocol: TCP
  - port: 53
    protocol: UDP
- ports:
  - port: 9092
    protocol: TCP
  - port: 9092
    protocol: UDP
  to:
  - namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: test
- to:
  - ipBlock:
      cidr: 192.0.2.128/25
- to:
  - ipBlock:
      cidr: 192.0.2.7/32
podSelector:
  matchLabels:
    lagrig.io/replica: "true"
policyTypes:
- Egress
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

// The broker's settings travel to the run's own pods in one form and to the autoscaler in another.
func TestCredentialsArriveAsTheyWereGiven(t *testing.T) {
	for _, sasl := range []kafkaconn.SASL{
		{},
		{Mechanism: kafkaconn.Plain, Username: "$ConnectionString", Password: "a=b;c"},
		{Mechanism: kafkaconn.ScramSHA512, Username: "u", Password: "p"},
		{Mechanism: kafkaconn.OAuthBearer, OAuth: kafkaconn.OAuth{
			TokenURL: "https://id.example", ClientID: "c", ClientSecret: "s", Scopes: []string{"a", "b"}, Extensions: map[string]string{"k": "v"},
		}},
	} {
		broker := kafkaconn.Settings{Brokers: []string{"k:9093"}, TLS: kafkaconn.TLS{Enabled: true}, SASL: sasl}
		t.Setenv(kafkaconn.EnvName, broker.Encode())
		if got, err := kafkaconn.FromEnv(); err != nil || !cmp.Equal(got, broker) {
			t.Errorf("%s: the pods get other settings (%v)", sasl.Mechanism, err)
		}

		parameters, err := authParameters(broker)
		if err != nil {
			t.Fatal(err)
		}
		trigger := api.Trigger{Type: api.TriggerKafka, Metadata: map[string]string{"bootstrapServers": "k:9093", "consumerGroup": "g"}}
		got, err := observe.Connection(api.Params{Trigger: trigger, Auth: parameters}, nil)
		if err != nil || !cmp.Equal(got.SASL, broker.SASL) || got.TLS != broker.TLS {
			t.Errorf("%s: the autoscaler gets other settings (%v): %s", sasl.Mechanism, err, cmp.Diff(broker, got))
		}
	}
}

func TestOnlyALastingFaultKeepsAPodFromStarting(t *testing.T) {
	for message, lasting := range map[string]bool{
		`secret "db" not found`: true,
		"failed to sync secret cache: timed out waiting for the condition": false,
	} {
		waiting := &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: message}
		pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{State: corev1.ContainerState{Waiting: waiting}}}}}
		if err := cannotStart(pod); (err != nil) != lasting {
			t.Errorf("%s: got %v", message, err)
		}
	}
}

func TestAPasswordStaysOutOfThePodSpec(t *testing.T) {
	broker := kafkaconn.Settings{Brokers: []string{"k:1"}, SASL: kafkaconn.SASL{Mechanism: kafkaconn.Plain, Password: "p"}}
	if env := programContainer("a", "a", broker).Env[0]; env.Value != "" || env.ValueFrom.SecretKeyRef == nil {
		t.Errorf("the settings are given as %+v", env)
	}
}
