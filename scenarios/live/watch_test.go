package live_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/live"
)

func TestAWatchLeavesThePastOutOfItsRecord(t *testing.T) {
	t.Parallel()
	broker := kafkatest.Shared(t)
	topic, group, client := broker.Topic(t, 1), kafkatest.Name(t), broker.Client(t)
	advance := func(records int, commit int64) {
		for range records {
			client.Produce(t.Context(), &kgo.Record{Topic: topic}, nil)
		}
		var commits kadm.Offsets
		commits.AddOffset(topic, 0, commit, -1)
		if err := errors.Join(client.Flush(t.Context()), kadm.NewClient(client).CommitAllOffsets(t.Context(), group, commits)); err != nil {
			t.Error(err)
		}
	}
	advance(100, 70)

	reader, err := offsets.Open(kafkaconn.Settings{Brokers: []string{broker.Addr}})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	ctx, stop := context.WithCancel(t.Context())
	watch, err := live.NewWatch(ctx, reader, offsets.Query{Group: group, Topics: []string{topic}}, time.Hour, func(sample record.Sample) {
		if sample.Produced == 30 {
			advance(20, 110)
		} else {
			stop()
		}
	})
	if err == nil {
		err = watch.Run(ctx)
	}
	if err != nil {
		t.Fatal(err)
	}
	evidence := watch.Recorder.Evidence()
	if want := (record.Ledger{Produced: 50, Consumed: 40, Waiting: 10}); evidence.Ledger != want || watch.Backlog != 30 {
		t.Errorf("ledger %+v and backlog %d, want %+v and 30", evidence.Ledger, watch.Backlog, want)
	}
	if last := evidence.Timeline[len(evidence.Timeline)-1]; last.Produced != 50 || last.Lag != 10 || last.Offered == 0 {
		t.Errorf("last sample %+v", last)
	}
}
