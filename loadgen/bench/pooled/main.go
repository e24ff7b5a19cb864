// Pooled is the usual fast loop on franz-go, with records from a sync.Pool. It shows what loadgen gains over its own
// client library.
package main

import (
	"context"
	"flag"
	"log"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	brokers, topic := flag.String("brokers", "", "seed broker"), flag.String("topic", "", "topic")
	size, count := flag.Int("size", 100, "bytes in a value"), flag.Int("count", 1, "records to send")
	flag.Parse()
	client, err := kgo.NewClient(kgo.SeedBrokers(*brokers), kgo.DefaultProduceTopic(*topic),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.MaxBufferedRecords(100_000))
	if err != nil {
		log.Fatal(err)
	}
	value := make([]byte, *size)
	pool := sync.Pool{New: func() any { return new(kgo.Record) }}
	recycle := func(r *kgo.Record, err error) {
		if err != nil {
			log.Fatal(err)
		}
		pool.Put(r)
	}
	for range *count {
		r := pool.Get().(*kgo.Record)
		*r = kgo.Record{Value: value}
		client.Produce(context.Background(), r, recycle)
	}
	if err := client.Flush(context.Background()); err != nil {
		log.Fatal(err)
	}
}
