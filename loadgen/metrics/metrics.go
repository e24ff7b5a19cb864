// Package metrics serves a run's figures to Prometheus.
package metrics

import (
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/grouplag"
)

// Server is a running endpoint.
type Server struct {
	URL     string
	server  http.Server
	serving sync.WaitGroup
}

// Serve listens on address, and reads figures and group at each scrape. group may return nil.
func Serve(address, topic string, figures func() loadgen.Figures, group func() *grouplag.Status) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{prometheus.Labels{"topic": topic}, figures, group})
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	s := &Server{URL: "http://" + listener.Addr().String() + "/metrics", server: http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}}
	s.serving.Go(func() { _ = s.server.Serve(listener) }) // It returns when closed.
	return s, nil
}

// Close stops the endpoint.
func (s *Server) Close() {
	_ = s.server.Close()
	s.serving.Wait()
}

type collector struct {
	labels  prometheus.Labels
	figures func() loadgen.Figures
	group   func() *grouplag.Status
}

// Describe says nothing, because latency and lag are left out while they are unknown.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64, label ...string) {
		half := len(label) / 2
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("loadgen_"+name, help, label[:half], c.labels), kind, value, label[half:]...)
	}
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	f := c.figures()
	emit(counter, "records_scheduled_total", "Records whose time has come.", float64(f.Scheduled))
	emit(counter, "records_sent_total", "Records handed to the Kafka client.", float64(f.Sent))
	emit(counter, "records_acknowledged_total", "Records that the broker acknowledged.", float64(f.Acknowledged))
	emit(counter, "records_failed_total", "Records that were refused or given up.", float64(f.Failed))
	emit(counter, "throttled_seconds_total", "Pauses that broker quotas asked for.", f.ThrottledSeconds)
	emit(counter, "cpu_seconds_total", "CPU time used since the run began.", f.CPUSeconds)
	emit(gauge, "behind_seconds", "How far acknowledgements trail the timetable.", f.BehindSeconds)
	emit(gauge, "max_behind_seconds", "The most that acknowledgements have trailed the timetable.", f.MaxBehindSeconds)
	if l := f.Latency; l != nil {
		for quantile, millis := range map[string]float64{"0.5": l.P50, "0.9": l.P90, "0.99": l.P99, "0.999": l.P999, "1": l.Max} {
			emit(gauge, "latency_seconds", "Time from schedule to acknowledgement, over the whole run.", millis/1000, "quantile", quantile)
		}
	}
	if g := c.group(); g != nil && g.Lag != nil {
		emit(gauge, "group_lag_records", "Records past the group's commits.", float64(*g.Lag), "group", g.Name)
	}
}
