package sim

import (
	"math"
	"slices"
	"sort"
)

// clock is virtual time, in seconds, and the events that lie ahead.
type clock struct {
	now float64
	// events are sorted latest first. Those at one time happen in the order in which they were set.
	events []event
}

type event struct {
	at     float64
	happen func()
}

// at sets an event. One in the past happens next.
func (c *clock) at(t float64, happen func()) {
	t = max(t, c.now)
	i := sort.Search(len(c.events), func(i int) bool { return c.events[i].at <= t })
	c.events = slices.Insert(c.events, i, event{t, happen})
}

func (c *clock) after(seconds float64, happen func()) { c.at(c.now+seconds, happen) }

// next returns the time of the next event.
func (c *clock) next() float64 {
	if len(c.events) == 0 {
		return math.Inf(1)
	}
	return c.events[len(c.events)-1].at
}

// step moves on to the next event and lets it happen.
func (c *clock) step() {
	last := len(c.events) - 1
	e := c.events[last]
	c.events, c.now = c.events[:last], e.at
	e.happen()
}
