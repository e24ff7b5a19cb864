package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// flapping finds four wide swings of the desired count within half an hour, while the load kept its direction.
// Fewer are what any loop does to settle.
func flapping(s *study) *record.Finding {
	const swings, within = 4, 1800
	wide := func(extreme, value float64) bool { return math.Abs(value-extreme) >= max(extreme, value)/3 }
	turns := figures.Turns(figures.Points(s.Replicas.Desired, s.Seconds), wide)
	if len(turns) < swings {
		return nil
	}
	loadTurns := figures.Turns(s.offered, func(extreme, value float64) bool {
		return math.Abs(value-extreme) >= max(extreme, value)/5
	})
	var worst []figures.Turn
	for first, last := 0, 0; last < len(turns); last++ {
		for ; len(loadTurns) > 0 && loadTurns[0].T <= turns[last].T; loadTurns = loadTurns[1:] {
			first = last
		}
		if last > 0 && turns[last].T-turns[last-1].T > within/(swings-1) {
			first = last
		}
		if last+1-first > len(worst) {
			worst = turns[first : last+1]
		}
	}
	if len(worst) < swings {
		return nil
	}
	from, to := worst[0].T, worst[len(worst)-1].T
	lowest, highest := s.Replicas.Desired.Range(from, to)
	evidence := fmt.Sprintf("It changed direction %d times %s, between %d and %d replicas",
		len(worst), human.Between(from, to), lowest.Count, highest.Count)
	if s.Setup.Queue == nil {
		rebalances := slices.DeleteFunc(s.Rebalances(), func(t float64) bool { return t < from || t > to })
		evidence += ", with " + words.Count(len(rebalances), "rebalance")
	}
	return &record.Finding{
		Message:  "The replica count swings up and down although the load does not.",
		Evidence: evidence + ".",
		Advice: "Lengthen scaleDown.stabilizationWindowSeconds, limit the size of a scale-down step, " +
			"or raise minReplicaCount to what the steady load needs.",
		From: from, To: to,
	}
}

func (s *study) offered(yield func(t, rate float64) bool) {
	for i := range s.Timeline {
		if !yield(s.Timeline[i].T, s.Timeline[i].Offered) {
			return
		}
	}
}

// until returns when a pod reached a stage or, if it never did, when it stopped trying.
func (s *study) until(pod *record.Pod, stage *float64) float64 {
	return *cmp.Or(stage, pod.Stopping, &s.Seconds)
}

// podsPending finds pods that waited for a node: 5 s if the scheduler said that there was no room, else 15 s.
func podsPending(s *study) *record.Finding {
	var worst *record.Pod
	var longest float64
	pending := 0
	for i := range s.Pods {
		pod := &s.Pods[i]
		waited := s.until(pod, pod.Scheduled) - max(pod.Created, 0)
		if waited >= 15 || waited >= 5 && pod.Unschedulable != "" {
			if pending++; waited > longest {
				worst, longest = pod, waited
			}
		}
	}
	if worst == nil {
		return nil
	}
	from := max(worst.Created, 0)
	evidence := fmt.Sprintf("%s stayed pending; %s for %s, from %s.",
		words.Count(pending, "pod"), worst.Name, words.Seconds(longest), words.Seconds(from))
	if worst.Unschedulable != "" {
		evidence += " The scheduler said: " + worst.Unschedulable
	}
	return &record.Finding{
		Message:  "The autoscaler asked for replicas that the cluster had no room for.",
		Evidence: evidence,
		Advice:   "Add nodes or keep spare room on them, or lower the pod's resource requests.",
		From:     from, To: from + longest,
	}
}

// slowStart finds pods whose start takes at least 10 s and a third of the longest time short of replicas.
func slowStart(s *study) *record.Finding {
	var starts []float64
	for i := range s.Pods {
		if pod := &s.Pods[i]; pod.Scheduled != nil && s.until(pod, pod.Ready) > 0 {
			starts = append(starts, s.until(pod, pod.Ready)-*pod.Scheduled)
		}
	}
	scaleUp := figures.Longest(s.ScaleUps)
	if len(starts) == 0 || scaleUp == nil {
		return nil
	}
	slices.Sort(starts)
	median := starts[len(starts)/2]
	if median < max(10, scaleUp.ShortSeconds/3) {
		return nil
	}
	return &record.Finding{
		Message: fmt.Sprintf("Pods take %s to start, and records pile up meanwhile.", words.Seconds(median)),
		Evidence: fmt.Sprintf("That is the median of %s, from scheduled to ready. From %s on, replicas were short for %s.",
			words.Count(len(starts), "pod"), words.Seconds(scaleUp.T), words.Seconds(scaleUp.ShortSeconds)),
		Advice: "Shorten the start or the readiness probe's delay, or keep replicas warm with minReplicaCount.",
		From:   scaleUp.T, To: scaleUp.T + scaleUp.ShortSeconds,
	}
}
