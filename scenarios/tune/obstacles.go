package tune

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/findings"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// obstacles says what stands in the way, given the worst run of the closest settings. It plays that seed twice more:
// what fails with every allowed replica running from the start is out of any autoscaler's reach, and what fails only
// with the most eager settings is a matter of how soon replicas can come.
func (s *Search) obstacles(ctx context.Context, closest *record.Run) ([]string, error) {
	missed := closest.Missed()
	if len(missed) == 0 {
		return []string{closest.Cause}, nil
	}
	notes := []string{fmt.Sprintf("The closest still misses, on seed %d: %s.", closest.Seed, list(missed))}

	most := closest.Setup.Scaling.MaxReplicas
	object := *s.scenario.Object
	object.Spec.MinReplicaCount, object.Spec.IdleReplicaCount = new(int32(most)), nil
	pinned := s.scenario.WithObject(object)
	pinned.InitialReplicas = &most
	warm, err := s.run(ctx, pinned, closest.Seed)
	if err != nil {
		return nil, err
	}
	if beyond := stillMissed(closest, warm); len(beyond) > 0 {
		notes = append(notes, fmt.Sprintf("Even %s, the maximum, running from start to end would miss: %s.",
			words.Count(most, "replica"), list(beyond)))
		return append(notes, capacityObstacles(warm)...), nil
	}

	eager, err := s.run(ctx, s.eager().scenario, closest.Seed)
	if err != nil {
		return nil, err
	}
	if late := stillMissed(closest, eager); len(late) > 0 {
		return append(notes, delayObstacles(eager, late)...), nil
	}
	return append(notes, "The expectations pull against each other, or against minReplicaCount: "+
		"settings that meet those on wait miss those on replicas or cost. Relax one side."), nil
}

// stillMissed returns the expectations on speed that both runs miss, as the second does.
func stillMissed(first, second *record.Run) []record.Outcome {
	var missed []record.Outcome
	for i, outcome := range second.Expectations {
		tooMany := !varies(outcome.Kind) && outcome.Min != nil && outcome.Max != nil && outcome.Measured != nil && *outcome.Measured > *outcome.Max
		if !outcome.Passed && !first.Expectations[i].Passed && needsReplicas(outcome.Expectation) && !tooMany {
			missed = append(missed, outcome)
		}
	}
	return missed
}

func capacityObstacles(warm *record.Run) []string {
	var notes []string
	for _, finding := range warm.Findings {
		if slices.Contains(findings.Slowing, finding.Rule) {
			notes = append(notes, finding.Message+" "+finding.Evidence+" "+finding.Advice)
		}
	}
	if len(notes) > 0 {
		return notes
	}
	consumer := warm.Setup.Consumer
	note := fmt.Sprintf("That is what the consumer can do on %s, with %s a record and a commit every %s",
		words.Count(len(warm.Partitions), "partition"), words.Seconds(consumer.WorkTimeSeconds), words.Seconds(consumer.CommitIntervalSeconds))
	if warm.Setup.Queue != nil {
		note = fmt.Sprintf("That is what the consumer can do with %s a message", words.Seconds(consumer.WorkTimeSeconds))
	}
	if len(warm.Setup.Faults) > 0 {
		note += ", through the scenario's faults"
	}
	return []string{note + "."}
}

func delayObstacles(eager *record.Run, late []record.Outcome) []string {
	notes := []string{fmt.Sprintf("Replicas cannot come soon enough. Even the most eager settings miss: %s.", list(late))}
	if scaleUp := figures.Longest(eager.ScaleUps); scaleUp != nil && len(scaleUp.Stages) > 0 {
		var stages []string
		for _, stage := range scaleUp.Stages {
			if stage.Until != record.StageAssigned || eager.Setup.Queue == nil {
				stages = append(stages, words.Seconds(stage.Seconds)+" "+human.Stage(stage.Until))
			}
		}
		notes = append(notes, fmt.Sprintf("Going from %d to %s takes %s.", scaleUp.From, words.Count(scaleUp.To, "replica"), strings.Join(stages, ", then ")))
	}
	notes = append(notes, fmt.Sprintf("No setting shortens the pod start time, %s of it the consumer's own. "+
		"Start pods faster, or keep more of them warm with minReplicaCount.", words.Seconds(eager.Setup.Consumer.StartupSeconds)))
	if eager.Autoscaler == scenarios.Lag {
		notes = append(notes, fmt.Sprintf("Nor does any shorten the HPA's %s between syncs, which --autoscaler rate does without.",
			words.Seconds(eager.Setup.Scaling.SyncSeconds)))
	}
	return notes
}

func list(missed []record.Outcome) string {
	var parts []string
	for _, outcome := range missed {
		parts = append(parts, fmt.Sprintf("%s (%s)", outcome.Limit, outcome.Observed))
	}
	return strings.Join(parts, "; ")
}
