package rate

import "math"

// ceiling finds a limit that the members share, such as one database.
//
// Behind such a limit each member slows as others join, so sizing by capacity alone runs to the maximum for nothing.
// Offsets cannot tell that from members that are simply slow, except by comparing the throughput of two counts. So
// once a limit is suspected, the count is lowered in steps until the throughput falls.
type ceiling struct {
	// Members and Total describe the latest stretch in which all members were behind. It began at Since.
	Members int     `json:",omitzero"`
	Total   float64 `json:",omitzero"`
	Since   float64 `json:",omitzero"`
	// Measured is the time of the latest measurement.
	Measured float64 `json:",omitzero"`
	// Rate is the suspected limit, and Most the members that are allowed because of it.
	Rate float64 `json:",omitzero"`
	Most int     `json:",omitzero"`
	// Shown says that two counts gave the same throughput, and Searching that a lower one is still to be tried.
	Shown     bool `json:",omitzero"`
	Searching bool `json:",omitzero"`
}

const (
	// hopeless is how long a group must lose ground at one count before a lower one is tried.
	hopeless = 90.0
	// sameThroughput is the share by which two throughputs may differ and count as one.
	sameThroughput = 0.1
)

// measure takes in the rate of each member while all of them are behind.
func (c *ceiling) measure(now float64, members int, perMember, arrivals float64) {
	total := float64(members) * perMember
	same := func(other float64) bool { return math.Abs(total-other) < sameThroughput*other }
	switch {
	case c.Rate == 0 && 2*members >= 3*c.Members && same(c.Total):
		c.Rate, c.Most, c.Shown, c.Searching = total, c.Members, true, true
	case c.Rate == 0 && members == c.Members && members > 1 && now-c.Since > hopeless && arrivals > 1.05*total:
		c.Rate, c.Most, c.Searching = total, members*3/4, true
	case c.Rate == 0 || members > c.Most:
	case c.Searching && same(c.Rate):
		c.Most, c.Shown, c.Searching = max(1, members*2/3), true, members > 1
	case total < c.Rate && !same(c.Rate):
		// Members are the limit here. A few to spare will show when the shared one lifts.
		c.Most, c.Searching = int(math.Ceil(1.2*c.Rate/perMember)), false
	case !same(c.Rate):
		*c = ceiling{}
	}
	if members != c.Members {
		c.Members, c.Since = members, now
	}
	c.Total, c.Measured = total, now
}

// most returns the members that are of use, or zero for any number. A limit is forgotten once nothing presses on it.
func (c *ceiling) most(now, commitGap float64) int {
	if c.Measured > 0 && now-c.Measured > 60+4*commitGap {
		*c = ceiling{}
	}
	if !c.Shown && !c.Searching {
		return 0
	}
	return c.Most
}
