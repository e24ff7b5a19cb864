package rate

import "math"

// capacity estimates the rate of one member that always has work.
type capacity struct {
	// Rate is the estimate if Known, and otherwise a lower bound.
	Rate  float64 `json:",omitzero"`
	Known bool    `json:",omitzero"`
	// Assumed says that Rate is the user's figure, which nothing has yet confirmed or overturned.
	Assumed bool `json:",omitzero"`
	// Seconds is the working time behind Rate, and Measured when the last of it was seen.
	Seconds  float64 `json:",omitzero"`
	Measured float64 `json:",omitzero"`
	// Former is the rate before a fall, which may pass. Trust is for how long after Measured that is not tried.
	Former float64 `json:",omitzero"`
	Trust  float64 `json:",omitzero"`
	// Trying is the load that a probe has put on the busiest member.
	Trying float64 `json:",omitzero"`
	Pool   pool    `json:",omitzero"`
}

// pool gathers the work of members that were behind, until there is enough for a measurement.
type pool struct {
	Opened, Done, Arrived, Seconds float64
}

const (
	// A measurement is put to the test after trustSteady, or after trustFallen if it was a fall. Each test that
	// confirms it makes the next wait four times as long.
	trustSteady = 3600.0
	trustFallen = 120.0
	trustMost   = 86400.0
	// boldest is the most that a probe multiplies a proven load by. It allows for halving the count.
	boldest = 2.4
)

// assume takes the user's figure, if there is one, until there is a better.
func (c *capacity) assume(rate float64) {
	if rate > 0 && (c.Assumed || c.Rate == 0) {
		c.Rate, c.Known, c.Assumed = rate, true, true
	}
}

// hoped is the rate that a member is expected to keep up with. While only a bound is known, a load that creeps past
// it is left to prove a higher one.
func (c *capacity) hoped() float64 {
	if c.Known {
		return max(c.Rate, 1.2*c.Trying)
	}
	return 1.3 * max(c.Rate, c.Trying)
}

// daring is the load that a probe may put on a member, or zero if none is called for.
func (c *capacity) daring(now float64) float64 {
	switch {
	case !c.Known:
		return boldest * c.Rate
	case c.Assumed || now < c.Measured+c.Trust:
		return 0
	default:
		return min(max(c.Former, 1.3*c.Rate), boldest*c.Rate)
	}
}

// bound takes in that a member finished at least so many records in so many seconds.
func (c *capacity) bound(now, records, seconds float64) {
	switch {
	case !c.Known:
		c.Rate = max(c.Rate, records/seconds)
	case seconds < boundWindow/2 || now-c.Measured < boundWindow && c.Seconds > 0:
		// A commit that jumps, or the quickest of many members, must not overrule a measurement.
	case (records-2*math.Sqrt(records))/seconds > 1.1*c.Rate:
		*c = capacity{Rate: records / seconds, Pool: c.Pool}
	case c.Seconds == 0 && !c.Assumed:
		c.Rate = max(c.Rate, records/seconds)
	}
}

// reached takes in that a member fell behind at the best bound so far. With rare commits, waiting for a second one
// to measure by would take too long.
func (c *capacity) reached(now float64) {
	if !c.Known && c.Rate > 0 {
		c.Known, c.Measured, c.Trust, c.Trying = true, now, trustSteady, 0
	}
}

// sample takes in the time between two commits of a member that was behind at both.
func (c *capacity) sample(now, done, arrived, seconds float64) {
	const stale = 300
	p := &c.Pool
	if p.Seconds == 0 || now-p.Opened > stale {
		*p = pool{Opened: now}
	}
	p.Done, p.Arrived, p.Seconds = p.Done+done, p.Arrived+arrived, p.Seconds+seconds
}

// conclude turns the pool into a measurement once it is large enough, and returns that.
func (c *capacity) conclude(now float64) (rate float64, ok bool) {
	const (
		gather = 2.0   // seconds, so that the errors in the times of commits cancel
		memory = 120.0 // seconds of work
	)
	p, enough := c.Pool, 20.0
	if !c.Known {
		enough = 3
	}
	if now-p.Opened < gather || p.Seconds < gather || p.Done < enough {
		return 0, false
	}
	c.Pool, rate = pool{}, p.Done/p.Seconds
	if rate < c.Rate && math.Abs(p.Arrived-p.Done) < 0.03*p.Done {
		return 0, false // A lag that neither grows nor shrinks is a commit that trails, not a member at its limit.
	}

	switch changed := math.Abs(rate-c.Rate) > c.Rate*(0.15+1/math.Sqrt(p.Done)); {
	case changed && rate < c.Rate && c.Seconds > 0:
		c.Former, c.Trust, c.Seconds = max(c.Former, c.Rate), trustFallen, 0
	case changed || c.Trust == 0:
		c.Trust, c.Seconds = trustSteady, 0
		if rate < 0.8*c.Former {
			c.Trust = trustFallen
		}
	case c.Trying > 0:
		c.Trust = min(4*c.Trust, trustMost)
	}
	c.Seconds = min(c.Seconds, memory) + p.Seconds
	c.Rate += (rate - c.Rate) * p.Seconds / c.Seconds
	c.Known, c.Assumed, c.Measured, c.Trying = true, false, now, 0
	return rate, true
}
