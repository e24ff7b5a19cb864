// Package rate sizes one consumer group from what its broker shows. It is the heart of policy rate, which package
// decide wraps in bounds, pauses and the cooldown.
//
// Lag says how much work waits, and nothing of how much is coming. So the count rests on four estimates:
//
//   - the arrival rate, from end offsets, which no commit or rebalance disturbs (arrivals.go, hiccup.go);
//   - the capacity of a member, from the commits of members that are behind (meter.go, capacity.go, ceiling.go);
//   - the backlog, which is lag without the work that is done but not yet committed (backlog.go, trail.go);
//   - the placement of partitions, which do not split (placement.go).
//
// size.go turns them into a count: enough members for the arrivals, and more while a backlog is repaid. The count goes
// up at the second look that calls for it (raise.go), and down only once a lower one has been enough (lower.go).
//
// Times are in seconds and rates in records a second. All state is in exported fields, so that it survives JSON.
package rate

// Interval is the time between looks.
const Interval = 0.25

// Config is what the user may say. Only Wait is required.
type Config struct {
	// Wait is the wait that the user accepts, and so the time in which a backlog is to be repaid.
	Wait float64
	// Capacity is what one replica is taken to finish until that has been measured. Zero is unknown.
	Capacity float64
}

// Look is a group and its workload at one moment.
type Look struct {
	Time float64
	// Partitions must keep their order from one look to the next.
	Partitions []Partition
	// Stable says that the group is not rebalancing, so that the partitions' owners are known.
	Stable bool
	// Members counts the group's members, and Neighbours those on the host of any one of them.
	Members, Neighbours int
	// Desired and Ready count replicas.
	Desired, Ready int
}

// Partition is one partition at one moment.
type Partition struct {
	End int64
	// Position is where a new owner would start, or Latest.
	Position int64
	// Owner is the ID of the member that holds it, if any.
	Owner string
}

// Latest is the position of a partition without a commit, whose owner will skip what it finds there.
const Latest = -1

// Group is all that is known of one consumer group. The zero value knows nothing.
type Group struct {
	Memory

	// Began and Seen are the times of the first look and the latest.
	Began float64 `json:",omitzero"`
	Seen  float64 `json:",omitzero"`
	// Shown is the latest at which the owners of partitions were shown.
	Shown    float64  `json:",omitzero"`
	Tracks   []track  `json:",omitzero"`
	Meters   []meter  `json:",omitzero"`
	Arrivals arrivals `json:",omitzero"`
	Shares   shares   `json:",omitzero"`
	Supply   supply   `json:",omitzero"`
	Pacing   pacing   `json:",omitzero"`
	// Unproven is set while a group that was found at work has not been seen to commit.
	Unproven bool `json:",omitzero"`
}

// Memory is what takes long to learn, and so is worth keeping across a restart.
type Memory struct {
	Capacity capacity `json:",omitzero"`
	Ceiling  ceiling  `json:",omitzero"`
	Trail    trail    `json:",omitzero"`
	// Threads is the number of members in a replica.
	Threads int `json:",omitzero"`
	// Lead is the time from asking for replicas until they hold partitions.
	Lead float64 `json:",omitzero"`
	// CommitGap is about the longest that a working member goes without a commit.
	CommitGap float64 `json:",omitzero"`
}

// Advice is a count and what it rests on.
type Advice struct {
	Replicas int
	Basis    Basis
	// Confirming says that a higher count will follow if the next looks bear it out.
	Confirming bool

	// Arrivals is the rate now, and Forecast the rate by the time that a new replica could help.
	Arrivals, Forecast float64
	// Capacity is one replica's. Unless Measured, it is only the most that one has been seen to do.
	Capacity float64
	Measured bool
	// Ceiling is the rate that the whole group cannot exceed, or zero.
	Ceiling float64
	// Lag leaves out offsets that hold no record, and Backlog also the work that is done but not committed.
	Lag     int64
	Backlog float64
	// Arrived counts the records since the last look.
	Arrived int64
	// Needed is the count for the arrivals alone, and Useful the highest at which each replica holds a partition.
	Needed, Useful int
	// These count partitions: with lag, with more arrivals than a member can take, with a commit that does not move,
	// and with a last offset that is taken to be no record.
	Lagging, Hot, Stuck, Markers int
}

// Basis is the consideration that settled a count.
type Basis int

// The bases of a count.
const (
	ForArrivals    Basis = iota // It suits the arrival rate.
	ForBacklog                  // It is higher, to repay a backlog.
	ErringHigh                  // Capacity is unknown, so it is as high as may be needed.
	Probing                     // It is lower than is known to be enough, to learn the capacity.
	Watching                    // It stays until the group has been seen to commit.
	Rebalancing                 // It stays until the group has settled.
	AtUseful                    // More replicas would hold no partition.
	AtCeiling                   // More replicas would finish no more.
	TestingCeiling              // It is lower, to see whether fewer finish as much.
)

// Advise takes in a look and returns the count that the group should have. Looks must come in order of time.
func (g *Group) Advise(config Config, look *Look) Advice {
	if len(g.Tracks) != len(look.Partitions) || g.Seen == 0 {
		g.begin(look)
	}
	var a Advice
	moved := g.follow(look, &a)
	g.Arrivals.add(look.Time, a.Arrived)
	load := g.Arrivals.estimate(g.lead())

	g.followOwners(look, moved)
	g.followSupply(look)
	g.Capacity.assume(config.Capacity / float64(g.threads()))
	g.readMeters(look.Time, load)
	g.followTrail(look.Time)
	g.Shares.update(look.Time, load.since, g.Tracks)
	g.Seen = look.Time

	g.size(config, look, load, &a)
	return a
}

// begin starts afresh, but for the memory.
func (g *Group) begin(look *Look) {
	*g = Group{Memory: g.Memory, Began: look.Time, Seen: look.Time, Unproven: look.Members > 0, Tracks: make([]track, len(look.Partitions))}
	for i, p := range look.Partitions {
		t := newTrack(p, look.Time)
		if look.Members == 0 {
			t.Backlog = float64(t.lag())
		}
		g.Tracks[i] = t
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
