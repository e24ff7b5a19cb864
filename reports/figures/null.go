package figures

import (
	"fmt"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// WhyNull says why a run has no value for the figure with that name.
func WhyNull(run *record.Run, name string) string {
	switch name {
	case "timeToCapacitySeconds", "idealReplicaSeconds":
		return whyUnmet(run, run.Replicas.Ready, "ready")
	case "timeToAssignedSeconds":
		return whyUnmet(run, run.Replicas.Assigned, "assigned")
	case "timeToFirstReplicaSeconds":
		if _, loaded := loadStart(run); !loaded {
			return "there was no load"
		}
		return "no replica became ready"
	case "waitP50Seconds", "waitP99Seconds", "waitMaxSeconds":
		return "no record's wait is known"
	case "lost", "duplicates":
		return "the consumer does not report its work"
	}
	if len(run.Timeline) == 0 {
		return "the lag was never read"
	}
	return "a backlog was left at the end"
}

func whyUnmet(run *record.Run, supply record.Steps, state string) string {
	for _, s := range shortages(run.Replicas.Needed, supply, run.Seconds) {
		switch {
		case s.peak == unbounded:
			return "no count of replicas keeps up with the load"
		case !s.met && demandKnown(run):
			end := "the load fell"
			if s.to == run.Seconds {
				end = "the run ended"
			}
			return fmt.Sprintf("%s at %s with %d of %d %s", end, words.Seconds(s.to), supply.At(s.to), s.wanted, state)
		}
	}
	return "the consumer's capacity is unknown"
}
