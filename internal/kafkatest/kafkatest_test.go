package kafkatest_test

import (
	"context"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkatest"
)

func TestStoppedBrokerResumesWithItsRecordsAndOffsets(t *testing.T) {
	t.Parallel()
	broker := kafkatest.Start(t, kafkatest.Config{})
	topic, group := broker.Topic(t, 1), kafkatest.Name(t)
	client := broker.Client(t)
	// Zstandard and Snappy make Apache Kafka load native code, which an image from packages must have the libraries for.
	for _, codec := range []kgo.CompressionCodec{kgo.ZstdCompression(), kgo.SnappyCompression(), kgo.Lz4Compression()} {
		producer := broker.Client(t, kgo.ProducerBatchCompression(codec))
		if err := producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: make([]byte, 1000)}).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, 2, -1)
	if err := kadm.NewClient(client).CommitAllOffsets(t.Context(), group, offsets); err != nil {
		t.Fatal(err)
	}

	broker.Stop(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if broker.Client(t).Ping(ctx) == nil {
		t.Fatal("a stopped broker answered")
	}
	broker.Resume(t)

	admin := kadm.NewClient(broker.Client(t))
	ends, err := admin.ListEndOffsets(t.Context(), topic)
	if got := ends[topic][0].Offset; err != nil || got != 3 {
		t.Errorf("end offset %d (%v), want 3", got, err)
	}
	committed, err := admin.FetchOffsets(t.Context(), group)
	if got := committed[topic][0].At; err != nil || got != 2 {
		t.Errorf("committed offset %d (%v), want 2", got, err)
	}
}
