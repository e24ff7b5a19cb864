//go:build bench && linux

package timings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// folder holds generated inputs, and whatever the commands write.
type folder struct {
	testing.TB
	dir string
}

func (f folder) write(name, text string) string {
	path := filepath.Join(f.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		f.Fatal(err)
	}
	return path
}

func repeat(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

// manifests holds so many ScaledObjects, each with its Deployment. All watch the topic orders.
func (f folder) manifests(objects, maxReplicas int) string {
	return f.write(fmt.Sprintf("deploy-%d-%d.yaml", objects, maxReplicas), repeat(objects, "---\n", func(i int) string {
		return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: app-%[1]d}
spec: {template: {spec: {containers: [{name: app, image: app}]}}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: app-%[1]d}
spec:
  scaleTargetRef: {name: app-%[1]d}
  maxReplicaCount: %[2]d
  triggers:
    - type: kafka
      metadata: {bootstrapServers: "kafka.data.svc:9092", consumerGroup: app-%[1]d, topic: orders, lagThreshold: "200", offsetResetPolicy: earliest}
`, i, maxReplicas)
	}))
}

func (f folder) state(partitions int) string {
	return f.write("state.json", `{"replicas": 3, "partitions": [`+repeat(partitions, ",", func(i int) string {
		return fmt.Sprintf(`{"topic": "orders", "partition": %d, "start": 0, "end": %d, "committed": 1000}`, i, 1000+i*37%500)
	})+"]}")
}

func (f folder) trace(rows int) string {
	return f.write("trace.csv", "time,rate\n"+repeat(rows, "\n", func(i int) string { return fmt.Sprint(i, ",", 500+i*37%400) }))
}

// shape is a sine from 5 to 40 records a second on each partition, for a consumer that finishes 100.
type shape struct {
	partitions int
	lasts      time.Duration
}

func (s shape) String() string {
	return fmt.Sprintf("%d partitions, %.0f min", s.partitions, s.lasts.Minutes())
}

func (f folder) scenario(s shape) string {
	return f.write("scenario.yaml", fmt.Sprintf(`name: sine
duration: %v
topic: {partitions: %d}
load: {rate: "sine:min=%d,max=%d,period=%v", keys: "uniform:100000"}
consumer: {workTime: 10ms}
manifests: [%q]
expect: [{waitP99Seconds: {max: 600}}]
`, s.lasts, s.partitions, 5*s.partitions, 40*s.partitions, min(s.lasts, 20*time.Minute), f.manifests(1, s.partitions)))
}
