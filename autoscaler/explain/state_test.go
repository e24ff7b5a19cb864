package explain_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagrig/lagrig/autoscaler/explain"
	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
)

const described = `$ kafka-consumer-groups.sh --describe --group billing

GROUP    TOPIC   PARTITION  CURRENT-OFFSET  LOG-END-OFFSET  LAG  CONSUMER-ID  HOST       CLIENT-ID
billing  orders  1          100             125             25   c-1-aaaa     /10.0.0.1  c-1
billing  orders  0          -               40              -    c-2-bbbb     /10.0.0.2  c-2
billing  -       -          -               -               -    c-3-cccc     /10.0.0.2  c-3
`

func read(text string) (*explain.State, error) {
	return explain.ReadState("-", strings.NewReader(text))
}

func TestEveryFormOfAStateGivesTheSameAnswer(t *testing.T) {
	for _, text := range []string{
		described,
		"\ufeff" + strings.ReplaceAll(strings.ReplaceAll(described, "\n", "\r\n"), "  ", "\t"),
		strings.NewReplacer("GROUP ", "", "billing  ", "").Replace(described),
		"GROUP TOPIC PARTITION LEADER-EPOCH CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST\nbilling orders 0 - - 40 - a /h1\nbilling orders 1 7 100 125 25 b /h2\nother orders 1 7 0 125 125 c /h3",
		"{\n\t\"replicas\":2,\"partitions\":[{\"topic\":\"orders\",\"partition\":0,\"end\":40,\"committed\":null},\n\t{\"topic\":\"orders\",\"partition\":1,\"start\":0,\"end\":125,\"committed\":100}]}",
	} {
		state, err := read(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if e, out := explained(t, object("", ""), state); e.Replicas != 2 || *e.Metric != 26 || e.Desired != 3 {
			t.Errorf("%q: want 2 replicas, metric 26 and 3 desired, got:\n%s", text, out)
		}
	}
}

func TestTwoPastesTellStuckFromSlow(t *testing.T) {
	state, err := read(described + strings.ReplaceAll(described, "125             25", "135             35"))
	if err != nil {
		t.Fatal(err)
	}
	if _, out := explained(t, object("", ""), state); !strings.Contains(out, "stuck at offset 100, with 35 records waiting") {
		t.Error(out)
	}
}

func TestOfThreePastesTheLastTwoAreKept(t *testing.T) {
	state, err := read(described + strings.ReplaceAll(described, "125             25", "135             35") + described)
	if err != nil {
		t.Fatal(err)
	}
	if earlier := state.Earlier.Partitions; len(earlier) != 2 || earlier[0].End != 135 {
		t.Errorf("the earlier reading is %+v, want the second paste", earlier)
	}
}

func TestBadStates(t *testing.T) {
	const row = `{"topic": "orders", "partition": 0, "end": 5}`
	set, scaled := load(t, object("", ""))
	for text, want := range map[string]string{
		"":                              "want one JSON object",
		`{"replica": 1}`:                `did you mean "replicas"`,
		`{"replicas": -1}`:              "must be a count",
		`{"replicas": 1}`:               "no partitions",
		`{"partitions": [` + row + `]}`: "--replicas",
		`{"replicas": 1, "partitions": [` + row + ",\n" + row + `]}`:                "<stdin>:2: partitions[1]: partition 0 of orders is listed twice",
		`{"replicas": 1, "partitions": [{"topic": "orders", "partition": 0}]}`:      "end is required",
		`{"replicas": 1, "partitions": [{"topic": "x", "partition": 0, "end": 1}]}`: `reads orders, but the state has partitions only of x`,
		described[:strings.Index(described, "125 ")+2]:                              "<stdin>:4: LAG is not",
		strings.Replace(described, "GROUP ", "", 1):                                 "<stdin>:4: this row does not fit",
		strings.ReplaceAll(described, "billing", "other"):                           "--replicas",
	} {
		state, err := read(text)
		if err == nil {
			_, err = explain.Explain(set, scaled, state, nil)
		}
		if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want bad input with %q", text, err, want)
		}
	}
}

func TestATriggerThatCannotBeReadIsRefusedByName(t *testing.T) {
	set, scaled := load(t, object("", "", "{type: redis, name: jobs, metadata: {}}"))
	_, err := explain.Explain(set, scaled, &explain.State{Replicas: new(1), Partitions: alike(1, 0, 0, 0)}, nil)
	if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), "--value jobs=VALUE/TARGET") {
		t.Errorf("got %v", err)
	}
}

// secretNames takes both its topic and its group, orders, from a Secret.
var secretNames = strings.NewReplacer("topic: orders", "topicFromEnv: A", "consumerGroup: billing", "consumerGroupFromEnv: A", "name: orders", "name: app").Replace(object("", "")) + `
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: worker}, spec: {template: {spec: {containers: [{envFrom: [{secretRef: {name: s}}]}]}}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {A: orders}}`

func TestNamesFromASecretAreNotPrinted(t *testing.T) {
	set, scaled := load(t, secretNames)
	for want, state := range map[string]explain.State{
		"(from a Secret) does not exist":              {MissingTopics: []string{"orders"}},
		"(from a Secret)/1":                           {Partitions: alike(2, 0, 5, 9)},
		"no commit on partition 0 of (from a Secret)": {Partitions: alike(1, 0, none, 9)},
		"no partitions of the trigger's topic":        {Partitions: []explain.Partition{{Topic: "orders2"}}},
	} {
		state.Replicas = new(1)
		var out strings.Builder
		if e, err := explain.Explain(set, scaled, &state, nil); err != nil {
			out.WriteString(err.Error())
		} else if err := errors.Join(e.WriteText(&out), json.NewEncoder(&out).Encode(e)); err != nil {
			t.Fatal(err)
		}
		if said := out.String(); strings.Contains(said, "orders") || !strings.Contains(said, want) {
			t.Errorf("want %q and no name, got:\n%s", want, said)
		}
	}
}

func TestAFailedReadDoesNotQuoteASecret(t *testing.T) {
	b, err := broker.Start(broker.Config{Topics: []broker.Topic{{Name: "orders", Partitions: 1}}})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	b.Cluster().ControlKey(kmsg.DescribeGroups.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Cluster().KeepControl()
		response := request.ResponseKind().(*kmsg.DescribeGroupsResponse)
		response.Groups = []kmsg.DescribeGroupsResponseGroup{{Group: "orders", ErrorCode: kerr.GroupAuthorizationFailed.Code}}
		return response, nil, true
	})
	_, scaled := load(t, secretNames)
	live := explain.Live{Connection: kafkaconn.Settings{Brokers: []string{b.Addr()}}, Progress: io.Discard}
	err = live.Read(t.Context(), scaled, &explain.State{})
	if exit.CodeOf(err) != exit.Environment || strings.Contains(err.Error(), "orders") || !strings.Contains(err.Error(), "group (from a Secret)") {
		t.Errorf("got %v", err)
	}
}

func FuzzReadState(f *testing.F) {
	f.Add(described + described)
	f.Add(`{"replicas": 0, "partitions": [{"topic": "orders", "partition": 3, "start": 1, "end": 9, "committed": 20}], "earlier": {"partitions": []}}`)
	set, scaled := load(f, object("", "excludePersistentLag: 'true'"))
	f.Fuzz(func(t *testing.T, text string) {
		state, err := read(text)
		if err != nil {
			return
		}
		if e, err := explain.Explain(set, scaled, state, nil); err == nil && (e.Desired < 0 || e.Desired > 100 || e.WriteText(io.Discard) != nil) {
			t.Errorf("desired %d", e.Desired)
		}
	})
}

// seeded starts a broker whose topic orders holds 30 records on partition 0, of which group billings has committed 5.
func seeded(t *testing.T) kafkaconn.Settings {
	t.Helper()
	b, err := broker.Start(broker.Config{Topics: []broker.Topic{{Name: "orders", Partitions: 2}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr()), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for range 30 {
		client.Produce(t.Context(), &kgo.Record{Topic: "orders"}, nil)
	}
	var commits kadm.Offsets
	commits.AddOffset("orders", 0, 5, -1)
	commits.AddOffset("orders", 1, 0, -1)
	for _, err := range []error{client.Flush(t.Context()), kadm.NewClient(client).CommitAllOffsets(t.Context(), "billings", commits)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return kafkaconn.Settings{Brokers: []string{b.Addr()}}
}

func TestLiveReadingSurvivesSaving(t *testing.T) {
	live := explain.Live{Connection: seeded(t), Interval: 10 * time.Millisecond, Progress: io.Discard}
	sound := strings.Replace(object("", ""), "billing", "billings", 1)
	for text, want := range map[string]string{
		sound:          "stuck at offset 5, with 25 records waiting",
		object("", ""): "write consumerGroup: billings",
		strings.Replace(sound, "topic: orders", "topic: odrers", 1): "The topic odrers does not exist",
	} {
		_, scaled := load(t, text)
		state := &explain.State{Replicas: new(1)}
		if err := live.Read(t.Context(), scaled, state); err != nil {
			t.Fatal(err)
		}
		saved, err := json.Marshal(state)
		if err != nil {
			t.Fatal(err)
		}
		again, err := read(string(saved))
		if err != nil {
			t.Fatal(err)
		}
		_, first := explained(t, text, state)
		if _, second := explained(t, text, again); !strings.Contains(first, want) || first != second {
			t.Errorf("want %q twice, got:\n%s\nand:\n%s", want, first, second)
		}
	}
}

func TestADeadBrokerIsNeverLagZero(t *testing.T) {
	t.Parallel()
	b, err := broker.Start(broker.Config{})
	if err != nil {
		t.Fatal(err)
	}
	address := b.Addr()
	b.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, scaled := load(t, object("", ""))
	live := explain.Live{Connection: kafkaconn.Settings{Brokers: []string{address}}, Progress: io.Discard}
	if err := live.Read(ctx, scaled, &explain.State{}); exit.CodeOf(err) != exit.Environment {
		t.Errorf("got %v, want a failure of the environment", err)
	}
}
