package rate

import "math"

// trail estimates how far commits run behind the work, as they do in a pipeline or before a batched write.
//
// Such a member seems to be behind at every commit. But one that is known to be faster than its load
// would repay a real backlog, while this one stays as it is.
type trail struct {
	// Seconds is the age up to which uncommitted records are taken to be done.
	Seconds float64 `json:",omitzero"`
	// The commits since Opened have held Work, and have left Left waiting in all.
	Opened  float64 `json:",omitzero"`
	Work    work    `json:",omitzero"`
	Left    float64 `json:",omitzero"`
	Commits float64 `json:",omitzero"`
}

// discount returns what is left waiting at a commit once the trail is allowed for.
func (t *trail) discount(left float64, w work) float64 {
	return max(0, math.Round(left-t.Seconds*w.Arrived/w.Seconds))
}

func (t *trail) add(now, left float64, w work) {
	if t.Commits == 0 {
		t.Opened = now - w.Seconds
	}
	t.Work.add(w)
	t.Left, t.Commits = t.Left+left, t.Commits+1
}

// followTrail draws a conclusion once it has seen enough commits.
func (g *Group) followTrail(now float64) {
	const (
		shortest, longest = 20.0, 60.0 // seconds
		level             = 0.015      // of the work, by which a backlog that stands may change
		margin            = 2.0        // since commits trail by more at some times than at others
	)
	t := &g.Trail
	if t.Commits == 0 || now-t.Opened < shortest || t.Work.Arrived == 0 {
		return
	}
	left, rate := t.Left/t.Commits, t.Work.Arrived/t.Work.Seconds
	drift := math.Abs(t.Work.Arrived-t.Work.Done) / t.Work.Done
	switch seconds := margin * left / rate; {
	case drift < level && left > 5*chanceQueue && g.Capacity.Rate > 1.2*rate:
		*t = trail{Seconds: seconds}
	case drift > 10*level || now-t.Opened > longest:
		*t = trail{Seconds: min(t.Seconds, seconds)}
	}
}
