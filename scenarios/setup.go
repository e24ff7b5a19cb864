package scenarios

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/reports/record"
)

// setup describes the plan in the record's own types.
func (p *Plan) setup() record.Setup {
	setup := record.Setup{
		Command: p.command,
		Seconds: p.Duration.Seconds(),
		Consumer: record.Consumer{
			Own:                   p.Own(),
			WorkTimeSeconds:       p.Consumer.WorkTime.Seconds(),
			Threads:               p.Consumer.Threads,
			StartupSeconds:        p.Consumer.Startup.Seconds(),
			CommitIntervalSeconds: p.Consumer.CommitInterval.Seconds(),
			RebalanceStallSeconds: p.Consumer.RebalanceStall.Seconds(),
			SharedLimit:           p.Consumer.SharedLimit,
		},
		Initial:   record.Initial{Replicas: p.Replicas, Committed: p.Committed},
		Scaling:   p.scaling(),
		Expect:    p.Expect,
		Tolerance: p.Tolerance,
	}
	if p.Bundled() {
		setup.Clocks = new(p.Clocks)
	}
	for _, topic := range p.Topics {
		setup.Initial.Backlog += topic.Backlog
		setup.Topics = append(setup.Topics, record.Topic{
			Name:             topic.Name,
			Partitions:       topic.Partitions,
			RetentionSeconds: topic.Retention.Seconds(),
			Rate:             topic.Profile.String(),
			Keys:             cmp.Or(topic.Spec.Keys, "none"),
			Arrivals:         cmp.Or(topic.Spec.Arrivals, "even"),
		})
	}
	if p.Queue != nil {
		setup.Queue = &record.Queue{Rate: setup.Topics[0].Rate, Arrivals: setup.Topics[0].Arrivals}
		setup.Topics, setup.Consumer.CommitIntervalSeconds = nil, 0
	}
	for _, fault := range p.Faults {
		setup.Faults = append(setup.Faults, record.Fault{
			T: fault.At.Seconds(), Seconds: fault.For.Seconds(), Kind: string(fault.Kind()), Description: fault.String(),
		})
	}
	return setup
}

func (p *Plan) scaling() record.Scaling {
	if p.Settings == nil {
		return record.Scaling{Requested: p.Requested, MinReplicas: p.Replicas, MaxReplicas: p.Replicas}
	}
	scaling := ScalingOf(*p.Object, p.Requested)
	scaling.SyncSeconds = p.Settings.SyncPeriod.Seconds()
	return scaling
}

// ScalingOf describes a sealed object for the record.
func ScalingOf(object api.ScaledObject, autoscaler string) record.Scaling {
	var manifest strings.Builder
	encoder := yaml.NewEncoder(&manifest)
	encoder.SetIndent(2)
	_ = encoder.Encode(object) // Plain structs, into memory.
	orDefault := func(field *int32, value int32) int { return int(*cmp.Or(field, &value)) }
	return record.Scaling{
		Requested:      autoscaler,
		MinReplicas:    orDefault(object.Spec.MinReplicaCount, 0),
		MaxReplicas:    orDefault(object.Spec.MaxReplicaCount, api.DefaultMaxReplicaCount),
		PollingSeconds: float64(orDefault(object.Spec.PollingInterval, api.DefaultPollingInterval)),
		SyncSeconds:    decide.DefaultSyncPeriod.Seconds(),
		Manifest:       manifest.String(),
	}
}
