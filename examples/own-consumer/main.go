// Own-consumer stands for an application of yours: it knows nothing of lagrig, and uses another Kafka client.
// It prices one order at a time, and writes an invoice for each.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/IBM/sarama"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Producer.Return.Successes = true
	config.ChannelBufferSize = 1
	brokers := strings.Split(os.Getenv("KAFKA_BROKERS"), ",")

	producer, err := sarama.NewSyncProducer(brokers, config)
	if err != nil {
		return err
	}
	defer producer.Close()
	group, err := sarama.NewConsumerGroup(brokers, os.Getenv("KAFKA_GROUP"), config)
	if err != nil {
		return err
	}
	defer group.Close()

	handler := &invoicer{producer: producer, topic: os.Getenv("INVOICES_TOPIC")}
	for ctx.Err() == nil { // Consume returns at each rebalance.
		if err := group.Consume(ctx, []string{os.Getenv("ORDERS_TOPIC")}, handler); err != nil {
			log.Print(err)
			time.Sleep(time.Second)
		}
	}
	return nil
}

type invoicer struct {
	producer sarama.SyncProducer
	topic    string
	// pricing is a connection that all partitions share.
	pricing sync.Mutex
}

func (*invoicer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (*invoicer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (i *invoicer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		if session.Context().Err() != nil {
			return nil
		}
		if err := i.invoice(message.Value); err != nil {
			return err
		}
		session.MarkMessage(message, "")
	}
	return nil
}

func (i *invoicer) invoice(value []byte) error {
	var order struct{ ID, Items int }
	if err := json.Unmarshal(value, &order); err != nil {
		return err
	}
	i.pricing.Lock()
	defer i.pricing.Unlock()
	time.Sleep(time.Duration(order.Items) * 10 * time.Millisecond)
	_, _, err := i.producer.SendMessage(&sarama.ProducerMessage{
		Topic: i.topic, Value: sarama.StringEncoder(fmt.Sprintf(`{"id": %d, "cents": %d}`, order.ID, 250*order.Items)),
	})
	return err
}
