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
	// Doubted is when a measurement was first well below Rate, until later work has borne it out or not.
	Doubted float64 `json:",omitzero"`
	// Trying is the load that a probe has put on the busiest member.
	Trying float64 `json:",omitzero"`
	// Most is an upper bound, from stretches of work too short to measure by.
	Most float64 `json:",omitzero"`
	// Busy is the share of recent commits that left a record waiting, which a member with time to spare seldom does.
	Busy float64 `json:",omitzero"`
	// Alike counts the lone records in a row that took as long as Rate implies.
	Alike int  `json:",omitzero"`
	Pool  pool `json:",omitzero"`
}

// pool gathers the work of members that were behind, until there is enough for a measurement.
type pool struct {
	Opened, Latest float64
	// Stretches counts the pieces of work in it.
	Stretches float64
	work
}

// work is what was finished, and what arrived meanwhile, in so many seconds of a member's time.
type work struct{ Done, Arrived, Seconds float64 }

func (w *work) add(more work) {
	w.Done, w.Arrived, w.Seconds = w.Done+more.Done, w.Arrived+more.Arrived, w.Seconds+more.Seconds
}

const (
	// A measurement is put to the test after trustSteady, or after trustFallen if it was a fall. Each test that
	// confirms it makes the next wait four times as long.
	trustSteady = 3600.0
	trustFallen = 120.0
	trustMost   = 86400.0
	// boldest is the most that a probe multiplies a proven load by. It allows for halving a count that divides unevenly.
	boldest = 3
)

// assume takes the user's figure, if there is one, until there is a better.
func (c *capacity) assume(rate float64) {
	if rate > 0 && (c.Assumed || c.Rate == 0) {
		c.Rate, c.Known, c.Assumed = rate, true, true
	} else if c.Assumed {
		*c = capacity{}
	}
}

// hoped is the rate that a member is expected to keep up with. While only a bound is known, a load that creeps past
// it is left to prove a higher one.
func (c *capacity) hoped() float64 {
	if c.Known {
		return max(c.Rate, 1.2*c.Trying)
	}
	return max(1.2*c.Rate, 1.3*c.Trying)
}

// daring is the load that a probe may put on a member, or zero if none is called for.
func (c *capacity) daring(now float64) float64 {
	switch {
	case c.Busy > 0.3:
		return 0
	case !c.Known && c.bounds(c.Most) && now < c.Measured+trustSteady:
		return min(boldest*c.Rate, c.Most)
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

// limit takes in work that a member did without a break. A probe beyond that rate would be sure to fail.
func (c *capacity) limit(now float64, w work) {
	if c.Known || w.Seconds < 3*Interval {
		return
	}
	// Less than has been proven shows a pause, and not a limit.
	if most := (w.Done + 1) / (w.Seconds - Interval/2); c.bounds(most) && (most < c.Most || !c.bounds(c.Most)) {
		c.Most, c.Measured = most, now
	}
}

// bounds reports whether an upper bound, rough as it is, agrees with the lower.
func (c *capacity) bounds(most float64) bool { return most > 0.95*c.Rate }

// reached takes in that a member was at its limit at about the given rate, which is rough since it may include the
// start of its work. With rare commits, waiting for a second one to measure by would take too long.
func (c *capacity) reached(now, rate float64) {
	if !c.Known && c.Rate > 0 {
		c.Rate = min(max(rate, c.Rate), 1.25*c.Rate)
		c.Known, c.Measured, c.Trust, c.Trying = true, now, trustSteady, 0
	}
}

// glimpse takes in whether a commit found its member busy.
func (c *capacity) glimpse(busy bool) {
	const weight = 0.1
	if c.Busy *= 1 - weight; busy {
		c.Busy += weight
	}
}

// single takes in the time from a lone record's arrival to its commit. Where commits are rare that is anything up to
// their interval. If it is always the same, it is the work itself.
func (c *capacity) single(now, seconds float64) {
	if c.Alike++; seconds < 4*Interval || seconds > 1.2/c.Rate+Interval || seconds < 0.8/c.Rate {
		c.Alike = 0
	}
	if c.Alike >= 5 {
		c.reached(now, c.Rate)
	}
}

// sample takes in work that a member did while it was behind.
func (c *capacity) sample(now float64, w work) {
	p := &c.Pool
	if now-p.Latest > 2*w.Seconds+1 { // Scraps of work, each picked by chance, must not add up to a measurement.
		*p = pool{Opened: now}
	}
	p.Latest, p.Stretches = now, p.Stretches+1
	p.add(w)
}

// doubts reports whether a measurement is a fall that has not lasted. A pause of the member or its broker gives one too.
func (c *capacity) doubts(now, rate float64, p pool) bool {
	began := p.Opened - p.Seconds/p.Stretches
	if rate >= 0.9*c.Rate || now-began > 5*hiccup {
		c.Doubted = 0
		return false
	}
	if began-c.Doubted > hiccup+now-began { // Too long ago to be the same fall.
		c.Doubted = now
	}
	return began < c.Doubted+1 // One pause can reach into two pools.
}

// conclude turns the pool into a measurement once it is large enough, and returns that.
func (c *capacity) conclude(now float64) (rate float64, ok bool) {
	const (
		gather = 1.0   // seconds, so that the errors in the times of commits cancel
		memory = 120.0 // seconds of work
	)
	p, enough := c.Pool, work{Done: 20, Seconds: 3}
	if !c.Known {
		enough = work{Done: 3, Seconds: 2}
	}
	if now-p.Opened < gather || p.Seconds < enough.Seconds || p.Done < enough.Done {
		return 0, false
	}
	c.Pool, rate = pool{}, p.Done/p.Seconds
	if c.doubts(now, rate, p) {
		return 0, false
	}
	if rate < c.Rate && p.Done > 30 && math.Abs(p.Arrived-p.Done) < 0.03*p.Done {
		return 0, false // It may be a commit that trails, and not a member at its limit.
	}

	// Each stretch is timed to a look, and members that commit in step all err the same way.
	noise := max(0.15, Interval*p.Stretches/p.Seconds) + 1/math.Sqrt(p.Done)
	switch changed := math.Abs(rate-c.Rate) > noise*c.Rate; {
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
