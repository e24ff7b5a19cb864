package decide_test

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

// world is how things stand for a model consumer. Unlike the simulator's, it can have the bad habits of real ones.
type world struct {
	Partitions int
	// Rate is the records that arrive in a second. Hot is the share that goes to partition 0 before the rest are
	// dealt, and Batch the seconds for which the producer holds them back.
	Rate, Hot, Batch float64
	// Capacity is a member's records a second, and Limit that of all together.
	Capacity, Limit float64
	Threads         int
	// Commit is the seconds between commits. A commit covers only whole Jumps of records, unless it is up to date, and
	// leaves out the last Trail seconds of arrivals.
	Commit, Trail float64
	Jump          int64
	// Fetch makes a member take up to so many records from one partition before it turns to the next.
	Fetch int64
	// Stall is the seconds for which a rebalance stops all members, and Start those that a replica takes to join.
	Stall, Start float64
	// Blocked stops partition 1. Markers ends each partition in an offset that is never consumed.
	Blocked, Markers bool
	// Freeze stops the broker, and Lapse the members, for so many seconds from now. The producer then catches up at no
	// more than Haste times its rate, if that is set.
	Freeze, Lapse, Haste float64
	// Dump adds so many records at once.
	Dump float64
	// Down makes reads fail, and Restart has the autoscaler start from its stored state.
	Down, Restart bool
	// Value is what a trigger other than Kafka's reads.
	Value float64
}

const (
	modelTick  = 0.05
	modelStart = 2.0 // seconds
)

type model struct {
	world
	now        float64
	partitions []modelPartition
	members    []modelMember
	replicas   decide.Replicas
	// joinAt is when the desired replicas are there, and stableAt when their rebalance ends.
	joinAt, stableAt float64
	// held counts the records that the producer has yet to catch up on.
	held float64
}

type modelPartition struct {
	due                  float64
	end, done, committed int64
}

type modelMember struct {
	held             []int
	turn             int
	taken            int64
	credit, commitAt float64
}

func (m *model) scale(replicas int) {
	if replicas != m.replicas.Desired {
		m.replicas.Desired, m.replicas.Current, m.joinAt = replicas, replicas, m.now+cmp.Or(m.Start, modelStart)
	}
	if replicas < m.replicas.Ready {
		m.joinAt = m.now
	}
}

func (m *model) advance(until float64) {
	for len(m.partitions) < m.Partitions {
		m.partitions = append(m.partitions, modelPartition{due: float64(len(m.partitions)) / float64(m.Partitions)})
	}
	for ; m.now < until-modelTick/2; m.now += modelTick {
		m.produce()
		if m.now >= m.joinAt && m.replicas.Ready != m.replicas.Desired {
			m.rebalance()
		}
		for i := 0; i < len(m.members) && m.now >= m.stableAt && m.Freeze == 0 && m.Lapse == 0; i++ {
			m.work(&m.members[i])
		}
		m.Freeze, m.Lapse = max(0, m.Freeze-modelTick), max(0, m.Lapse-modelTick)
	}
}

func (m *model) produce() {
	if m.held += m.Rate * modelTick; m.Freeze > 0 {
		return
	}
	records := m.held
	if m.Haste > 0 {
		records = min(records, m.Haste*m.Rate*modelTick)
	}
	m.held, records = m.held-records, records+m.Dump
	m.Dump, m.partitions[0].due = 0, m.partitions[0].due+records*m.Hot
	for i := range m.partitions {
		p := &m.partitions[i]
		p.due += records * (1 - m.Hot) / float64(len(m.partitions))
		if m.Batch == 0 || math.Mod(m.now, m.Batch) < modelTick {
			p.end = int64(p.due)
		}
	}
}

func (m *model) rebalance() {
	m.replicas.Ready, m.stableAt = m.replicas.Desired, m.now+cmp.Or(m.Stall, 0.5)
	m.members = make([]modelMember, m.replicas.Ready*max(1, m.Threads))
	for i := range m.members {
		m.members[i].commitAt = m.stableAt + m.Commit*float64(i+1)/float64(len(m.members))
	}
	for i := range m.partitions {
		if m.partitions[i].committed = m.partitions[i].done; len(m.members) > 0 {
			owner := &m.members[i%len(m.members)]
			owner.held = append(owner.held, i)
		}
	}
}

func (m *model) work(member *modelMember) {
	member.credit += modelTick * min(m.Capacity, cmp.Or(m.Limit, math.Inf(1))/float64(min(len(m.members), len(m.partitions))))
	idle := 0
	for member.credit >= 1 && idle < len(member.held) {
		i := member.held[member.turn]
		p := &m.partitions[i]
		if idle++; p.done < p.end && (!m.Blocked || i != 1) {
			p.done, member.credit, member.taken, idle = p.done+1, member.credit-1, member.taken+1, 0
		}
		if idle > 0 || member.taken >= m.Fetch {
			member.turn, member.taken = (member.turn+1)%len(member.held), 0
		}
	}
	if member.credit = min(member.credit, 1); m.now < member.commitAt {
		return
	}
	for member.commitAt <= m.now {
		member.commitAt += m.Commit
	}
	for _, i := range member.held {
		p := &m.partitions[i]
		offset := p.done - int64(m.Trail*m.Rate)/int64(len(m.partitions))
		if m.Jump > 0 && p.done < p.end {
			offset -= (offset - p.committed) % m.Jump
		}
		p.committed = max(p.committed, offset)
	}
}

func (m *model) waiting() (records int64) {
	for _, p := range m.partitions {
		records += p.end - p.done
	}
	return records
}

func (m *model) observe(s *decide.Settings, tick decide.Tick) *decide.Observation {
	m.advance(tick.At.Sub(noon).Seconds())
	reading := decide.Reading{Group: decide.Group{State: "Empty"}}
	for i, p := range m.partitions {
		if m.Markers {
			p.end++
		}
		reading.Partitions = append(reading.Partitions, decide.Partition{Topic: "orders", ID: int32(i), End: p.end, Committed: p.committed})
	}
	for i, member := range m.members {
		shown := decide.Member{ID: strconv.Itoa(i), Host: strconv.Itoa(i / max(1, m.Threads))}
		if reading.Group.State = "PreparingRebalance"; m.now >= m.stableAt {
			reading.Group.State, shown.Partitions = decide.GroupStable, member.held
		}
		reading.Group.Members = append(reading.Group.Members, shown)
	}
	if m.Down {
		reading = decide.Reading{Err: decide.ErrUnreachable}
	}
	seen := &decide.Observation{Time: tick.At, Cause: tick.Cause, Replicas: m.replicas}
	for _, trigger := range s.Triggers {
		if trigger.Kafka != nil {
			seen.Triggers = append(seen.Triggers, reading)
		} else {
			seen.Triggers = append(seen.Triggers, decide.Reading{Value: m.Value})
		}
	}
	return seen
}

// play lets the policy scale the model until a time, and shows each decision to watch.
func (m *model) play(s *decide.Settings, state *decide.State, until time.Duration, watch func(*decide.Decision)) {
	for state.Next.At.Sub(noon) < until {
		d := decide.Step(s, state, m.observe(s, state.Next))
		m.scale(d.Replicas)
		watch(&d)
	}
}
