package live_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

const ownManifests = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: a}]}}}}
---
{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: a},
 spec: {scaleTargetRef: {name: a}, triggers: [{type: kafka, metadata: {bootstrapServers: "k:1", consumerGroup: g, topic: t}}]}}`

// ownConsumer is an environment whose one replica knows nothing of the harness. results says how many it writes
// for the record at an offset.
type ownConsumer struct {
	t        *testing.T
	broker   *kafkatest.Broker
	workTime time.Duration
	results  func(offset int64) int
}

func (ownConsumer) Name() string                                                 { return scenarios.Kind }
func (ownConsumer) Check(*scenarios.Plan) error                                  { return nil }
func (ownConsumer) Begin(context.Context) (time.Time, error)                     { return time.Now(), nil }
func (ownConsumer) Inject(context.Context, scenarios.Fault, time.Duration) error { return nil }

func (c ownConsumer) Play(ctx context.Context, plan *scenarios.Plan, rec *recorder.Recorder) error {
	session, err := live.Open(ctx, live.NewNames(live.NewID(), plan), rec, kafkaconn.Settings{Brokers: []string{c.broker.Addr}})
	if err != nil {
		return err
	}
	defer session.Close(ctx)
	client := c.broker.Client(c.t, kgo.ConsumerGroup(session.Group()), kgo.ConsumeTopics(session.Topics()...), kgo.Balancers(kgo.RangeBalancer()),
		kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Second), kgo.DefaultProduceTopic(session.Rename("out")))
	var consuming sync.WaitGroup
	defer consuming.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	consuming.Go(func() { c.consume(ctx, client) })
	return session.Play(ctx, c)
}

func (c ownConsumer) consume(ctx context.Context, client *kgo.Client) {
	defer client.Close()
	var free time.Time
	for ctx.Err() == nil {
		for _, message := range client.PollFetches(ctx).Records() {
			if free.Before(message.Timestamp) {
				free = message.Timestamp
			}
			if free = free.Add(c.workTime); wait.Until(ctx, free) != nil {
				return
			}
			for range c.results(message.Offset) {
				client.Produce(ctx, &kgo.Record{Value: append([]byte(`{"extra": 1, `), message.Value[1:]...)}, nil)
			}
			client.MarkCommitRecords(message)
		}
	}
}

func runOwn(t *testing.T, consumer ownConsumer, rest string) *record.Run {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "deploy.yaml"), []byte(ownManifests), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario, err := scenarios.Parse(filepath.Join(dir, "s.yaml"), []byte("topic: {partitions: 1}\nmanifests: [deploy.yaml]\n"+rest), nil)
	if err != nil {
		t.Fatal(err)
	}
	consumer.t, consumer.broker = t, kafkatest.Shared(t)
	plan, err := scenario.Plan(consumer, scenarios.Options{Autoscaler: scenarios.None})
	if err != nil {
		t.Fatal(err)
	}
	run, err := plan.Run(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if run.Verdict != record.Passed {
		_ = terminal.Verdict(t.Output(), run)
		t.FailNow()
	}
	return run
}

func TestTheOutputTopicShowsWhatWasLostOrRepeated(t *testing.T) {
	results := func(offset int64) int { return map[int64]int{3: -1, 4: -1, 7: 1, 8: 2}[offset] + 1 }
	run := runOwn(t, ownConsumer{workTime: time.Millisecond, results: results}, `
load: {rate: "50:1s,0:6s", template: '{"order": {"id": {{seq}}}}'}
app: {output: {topic: out, id: order.id}}
expect: [{lost: {min: 2, max: 2}}, {duplicates: {min: 3, max: 3}}, {consumed: {min: 48, max: 48}}]`)
	if run.Calibration.WorkTimeSeconds != nil || run.Replicas.Needed != nil {
		t.Errorf("a consumer that kept up was given a speed: %+v", run.Calibration)
	}
}

func TestABacklogCalibratesAConsumer(t *testing.T) {
	run := runOwn(t, ownConsumer{workTime: 20 * time.Millisecond, results: func(int64) int { return 0 }}, `
load: {rate: "0:1s,1000:1s,25:13s", template: "{}"}
app: {}
expect: [{waiting: {min: 1}}, {waitMaxSeconds: {min: 10, max: 15}}]`)
	measured := run.Calibration
	if work := measured.WorkTimeSeconds; work == nil || *work < 0.017 || *work > 0.023 || measured.Rebalance != scenarios.Eager {
		t.Fatalf("calibration %+v, want 20ms and eager", measured)
	}
	if interval := *measured.CommitIntervalSeconds; interval < 0.7 || interval > 1.3 {
		t.Errorf("commits every %.2fs, want 1s", interval)
	}
	if needed := run.Replicas.Needed; needed.At(1.5) != record.NoCountKeepsUp || needed.At(5) != 1 {
		t.Errorf("needed %v, want none to be enough, and then 1", needed)
	}
	if run.Summary.Lost != nil || run.Summary.Duplicates != nil {
		t.Error("offsets alone cannot show losses or duplicates")
	}
}
