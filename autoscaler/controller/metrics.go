package controller

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

var (
	looksTotal        = counter("looks_total", "Decisions taken.")
	failedLooksTotal  = counter("failed_looks_total", "Decisions for which a trigger could not be read.")
	changesTotal      = counter("changes_total", "Changes of the count, by deciding rule.", "rule")
	readyGauge        = gauge("ready", "1 while the object's Ready condition is true.")
	desiredGauge      = gauge("desired_replicas", "The count last decided.")
	triggerValueGauge = gauge("trigger_value", "A trigger's metric, after any cap. Absent while it cannot be read.", "trigger")
	triggerLagGauge   = gauge("trigger_lag", "A Kafka trigger's lag in records, before any cap. Absent while it cannot be read.", "trigger")

	lookDelaySeconds  = histogram("look_delay_seconds", "Time from a tick to its decision.")
	brokerReadSeconds = histogram("broker_read_seconds", "Time that one batched read of a broker cluster takes.")
)

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(metrics.Registry).NewCounterVec(
		prometheus.CounterOpts{Namespace: "lagrig", Name: name, Help: help}, append([]string{"namespace", "name"}, labels...))
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(metrics.Registry).NewGaugeVec(
		prometheus.GaugeOpts{Namespace: "lagrig", Name: name, Help: help}, append([]string{"namespace", "name"}, labels...))
}

func histogram(name, help string) prometheus.Histogram {
	return promauto.With(metrics.Registry).NewHistogram(prometheus.HistogramOpts{Namespace: "lagrig", Name: name, Help: help})
}

// objectMetrics is one object's series.
type objectMetrics struct {
	key                client.ObjectKey
	looks, failedLooks prometheus.Counter
	ready              prometheus.Gauge
	triggers           int // How many had series at the last look.
}

func newObjectMetrics(key client.ObjectKey) *objectMetrics {
	return &objectMetrics{
		key:         key,
		looks:       looksTotal.WithLabelValues(key.Namespace, key.Name),
		failedLooks: failedLooksTotal.WithLabelValues(key.Namespace, key.Name),
		ready:       readyGauge.WithLabelValues(key.Namespace, key.Name),
	}
}

func (m *objectMetrics) looked(d *decide.Decision, delay time.Duration, problem refusal) {
	namespace, name := m.key.Namespace, m.key.Name
	lookDelaySeconds.Observe(delay.Seconds())
	m.looks.Inc()
	if problem.reason == api.ReasonReadFailed {
		m.failedLooks.Inc()
	}
	if problem == (refusal{}) {
		m.ready.Set(1)
	} else {
		m.ready.Set(0)
	}
	desiredGauge.WithLabelValues(namespace, name).Set(float64(d.Replicas))
	if d.Replicas != d.From {
		changesTotal.WithLabelValues(namespace, name, string(d.Rule)).Inc()
	}
	for i := range max(len(d.Triggers), m.triggers) {
		labels := []string{namespace, name, strconv.Itoa(i)}
		read := i < len(d.Triggers) && d.Triggers[i].Err == nil
		if read {
			triggerValueGauge.WithLabelValues(labels...).Set(d.Triggers[i].Value)
		} else {
			triggerValueGauge.DeleteLabelValues(labels...)
		}
		if read && d.Triggers[i].Partitions > 0 {
			triggerLagGauge.WithLabelValues(labels...).Set(float64(d.Triggers[i].Lag))
		} else {
			triggerLagGauge.DeleteLabelValues(labels...)
		}
	}
	m.triggers = len(d.Triggers)
}

func forgetMetrics(key client.ObjectKey) {
	for _, family := range []*prometheus.MetricVec{
		looksTotal.MetricVec, failedLooksTotal.MetricVec, changesTotal.MetricVec,
		readyGauge.MetricVec, desiredGauge.MetricVec, triggerValueGauge.MetricVec, triggerLagGauge.MetricVec,
	} {
		family.DeletePartialMatch(prometheus.Labels{"namespace": key.Namespace, "name": key.Name})
	}
}
