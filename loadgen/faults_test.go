package loadgen_test

import (
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/loadgen"
)

func TestAStalledBrokerShiftsNothingAndShowsInTheLatency(t *testing.T) {
	t.Parallel()
	b, config := startBroker(t, broker.Config{Discard: true})
	config.Producer.BufferBytes = 1
	release := stall(b)
	defer release()
	g := connect(t, loadgen.Spec{Rate: "5k:1s"}, config)
	result := inBackground(t.Context(), g)
	await(t, g, "behind", func(f loadgen.Figures) bool { return f.BehindSeconds > 1.5 })
	if f := g.Figures(); f.Scheduled != 5000 || f.Sent > 1024 || f.Acknowledged != 0 {
		t.Errorf("during the stall, want all scheduled and a bounded number sent: %+v", f)
	}
	release()
	summary, err := result()
	if err != nil || summary.Acknowledged != 5000 || summary.Latency.Max < 1500 || summary.Latency.P50 < 1000 {
		t.Errorf("got %+v, %+v, %v", summary.Figures, summary.Latency, err)
	}
	summary.BehindLimitSeconds = 1
	if err := summary.Verdict(); exit.CodeOf(err) != exit.Failed || !strings.Contains(err.Error(), "missed the rate") {
		t.Errorf("with a limit of 1s, got %v", err)
	}
}

func TestAQuotaIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	b, config := startBroker(t, broker.Config{})
	b.Cluster().ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Cluster().KeepControl()
		req := request.(*kmsg.ProduceRequest)
		resp := req.ResponseKind().(*kmsg.ProduceResponse)
		resp.ThrottleMillis = 1000
		resp.Topics = []kmsg.ProduceResponseTopic{{Topic: topic, TopicID: req.Topics[0].TopicID}}
		for _, p := range req.Topics[0].Partitions {
			resp.Topics[0].Partitions = append(resp.Topics[0].Partitions, kmsg.ProduceResponseTopicPartition{Partition: p.Partition})
		}
		return resp, nil, true
	})
	config.Producer.NoIdempotence = true
	if summary := run(t, loadgen.Spec{Rate: "100:3s"}, config); summary.BehindCause != loadgen.Quota || summary.ThrottledSeconds < 1 {
		t.Errorf("got %+v", summary.Figures)
	}
}

func TestABrokerThatIsDownBehindAProxyIsWaitedFor(t *testing.T) {
	t.Parallel()
	stored := []kfake.Opt{kfake.DataDir(t.TempDir())}
	b, config := startBroker(t, broker.Config{Extra: stored})
	g := connect(t, loadgen.Spec{Rate: "200:2s"}, config)
	result := inBackground(t.Context(), g)
	await(t, g, "acknowledged", func(f loadgen.Figures) bool { return f.Acknowledged > 0 })
	address := b.Addr()
	port := int(netip.MustParseAddrPort(address).Port())
	b.Close()
	// A proxy in front of a broker that is down accepts connections, and closes them.
	proxy, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for conn, err := proxy.Accept(); err == nil; conn, err = proxy.Accept() {
			conn.Close()
		}
	}()
	await(t, g, "behind", func(f loadgen.Figures) bool { return f.BehindSeconds > 3 || f.Acknowledged+f.Failed == 400 })
	proxy.Close()
	back, err := broker.Start(broker.Config{Port: port, Extra: stored})
	if err != nil {
		t.Fatal(err)
	}
	defer back.Close()
	if summary, err := result(); err != nil || summary.Acknowledged != 400 || len(readBack(t, config, 400)) != 400 {
		t.Errorf("got %+v, %v", summary.Figures, err)
	}
}

func TestABrokerThatStaysAwayFailsTheRunAfterTheDeliveryTimeout(t *testing.T) {
	t.Parallel()
	b, config := startBroker(t, broker.Config{})
	config.Producer.DeliveryTimeout = 3 * time.Second
	g := connect(t, loadgen.Spec{Rate: "100"}, config)
	result := inBackground(t.Context(), g)
	await(t, g, "acknowledged", func(f loadgen.Figures) bool { return f.Acknowledged > 0 })
	b.Close()
	summary, err := result()
	if exit.CodeOf(err) != exit.Failed || summary.Failed == 0 || summary.Sent != summary.Acknowledged+summary.Failed {
		t.Errorf("got %+v, %v", summary.Figures, err)
	}
}
