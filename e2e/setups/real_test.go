//go:build integration && setups

package setups

import (
	"sync"
	"testing"
)

// All specs run at the same time, whatever -parallel allows, since each mostly waits.
func TestForReal(t *testing.T) {
	useStandInForAWS(t)
	kafka, c := startKafka(t), startCluster(t)
	var running sync.WaitGroup
	for name, spec := range map[string]func(*testing.T){
		"event-hubs":              func(t *testing.T) { playOn(t, kafka.as(eventHubsLogin), "event-hubs/scenario.yaml") },
		"event-hubs-manifests":    func(t *testing.T) { eventHubsManifests(t, kafka, c) },
		"rare-messages":           func(t *testing.T) { playOn(t, kafka.as(exporterLogin), "platform/rare-messages.yaml") },
		"rare-messages-manifests": func(t *testing.T) { rareMessagesManifests(t, kafka, c) },
		"lag-table":               func(t *testing.T) { playOn(t, kafka.as(exporterLogin), "platform/lag-table.yaml") },
		"pipeline":                func(t *testing.T) { pipelineOnKafka(t, kafka) },
		"average-value":           func(t *testing.T) { averageValueOnPrometheus(t, c) },
		"value":                   func(t *testing.T) { valueOnPrometheus(t, c) },
		"sqs":                     func(t *testing.T) { sqsOnMoto(t, c) },
	} {
		running.Go(func() { t.Run(name, spec) })
	}
	running.Wait()
}
