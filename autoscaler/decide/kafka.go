package decide

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// KafkaTrigger holds the options of a kafka or apache-kafka trigger.
type KafkaTrigger struct {
	Group string
	// Topics is empty for "whatever the group consumes".
	Topics []string
	// NeedsMembers says that readings must include the group's membership.
	NeedsMembers bool

	Earliest                   bool // offsetResetPolicy
	ScaleToZeroOnInvalidOffset bool
	ExcludePersistentLag       bool
	AllowIdleConsumers         bool
	LimitToPartitionsWithLag   bool
	EnsureEvenDistribution     bool

	limitation [][2]int32 // Inclusive ranges of partition ids; nil counts all.
}

var (
	errNoPartition = errors.New("the topic has no partition that counts; see topic and partitionLimitation")
	errNoMembers   = errors.New("an apache-kafka trigger without a topic needs a group that has members")
)

func newKafkaTrigger(params api.Params, path string, faults *api.FieldErrors) *KafkaTrigger {
	path += ".metadata."
	sarama := params.Trigger.Type == api.TriggerKafka
	k := &KafkaTrigger{
		Group:                      params.Text("consumerGroup"),
		Topics:                     params.List("topic"),
		Earliest:                   params.Text("offsetResetPolicy") == "earliest",
		ScaleToZeroOnInvalidOffset: params.Bool("scaleToZeroOnInvalidOffset"),
		ExcludePersistentLag:       params.Bool("excludePersistentLag"),
		AllowIdleConsumers:         params.Bool("allowIdleConsumers"),
		LimitToPartitionsWithLag:   params.Bool("limitToPartitionsWithLag"),
		EnsureEvenDistribution:     params.Bool("ensureEvenDistributionOfPartitions"),
	}
	if topic := params.Text("topic"); sarama && topic != "" {
		k.Topics = []string{topic} // A comma makes a list for apache-kafka only.
	}
	k.NeedsMembers = !sarama && len(k.Topics) == 0
	limitation, ok := parseRanges(params.Text("partitionLimitation"))
	if !ok {
		faults.Addf(path+"partitionLimitation", "must be ids and ranges such as 0,3-5, not %q", params.Text("partitionLimitation"))
	}
	if len(k.Topics) > 0 {
		k.limitation = limitation
	}
	for _, conflict := range []struct {
		found        bool
		key, message string
	}{
		{k.LimitToPartitionsWithLag && k.AllowIdleConsumers, "limitToPartitionsWithLag", "cannot be combined with allowIdleConsumers"},
		{k.LimitToPartitionsWithLag && len(k.Topics) == 0, "limitToPartitionsWithLag", "needs a topic"},
		{sarama && k.EnsureEvenDistribution && k.LimitToPartitionsWithLag, "ensureEvenDistributionOfPartitions", "cannot be combined with limitToPartitionsWithLag"},
		{sarama && k.EnsureEvenDistribution && len(k.Topics) == 0, "ensureEvenDistributionOfPartitions", "needs a topic"},
	} {
		if conflict.found {
			faults.Addf(path+conflict.key, "%s", conflict.message)
		}
	}
	return k
}

func parseRanges(text string) (ranges [][2]int32, ok bool) {
	if text == "" {
		return nil, true
	}
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 31)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 31)
		if firstErr != nil || lastErr != nil {
			return nil, false
		}
		ranges = append(ranges, [2]int32{int32(first), int32(last)})
	}
	return ranges, true
}

// Counts reports whether partitionLimitation lets a partition count.
func (k *KafkaTrigger) Counts(id int32) bool {
	for _, r := range k.limitation {
		if r[0] <= id && id <= r[1] {
			return true
		}
	}
	return k.limitation == nil
}

// Lag is what KEDA counts for one partition, before excludePersistentLag. A commit past the end makes it negative.
func (k *KafkaTrigger) Lag(p *Partition) int64 {
	switch {
	case p.Committed != NoCommit:
		return p.End - p.Committed
	case k.ScaleToZeroOnInvalidOffset:
		return 0
	case k.Earliest:
		return p.End
	default:
		return 1
	}
}

// tally sums a reading over the partitions that count.
type tally struct {
	lag, stuckLag, standInLag               int64 // The last two are parts of the first.
	partitions, lagging, stuck, uncommitted int
}

func (k *KafkaTrigger) tally(partitions []Partition, previous []Commit) (sum tally) {
	for i := range partitions {
		p := &partitions[i]
		if !k.Counts(p.ID) {
			continue
		}
		lag := k.Lag(p)
		sum.lag += lag
		sum.partitions++
		switch {
		case p.Committed == NoCommit:
			sum.uncommitted++
			sum.standInLag += lag
		case previous == nil:
		case previous[i].Offset != p.Committed:
			previous[i].Offset = p.Committed
		case lag != 0:
			sum.stuck++
			sum.stuckLag += lag
			continue
		}
		if lag > 0 {
			sum.lagging++
		}
	}
	return sum
}

func (k *KafkaTrigger) measure(t *Trigger, state *TriggerState, reading *Reading, d *Decision) Metric {
	if k.NeedsMembers && len(reading.Group.Members) == 0 {
		return d.failed(t, errNoMembers)
	}
	var previous []Commit
	if k.ExcludePersistentLag {
		state.Commits = align(state.Commits, reading.Partitions)
		previous = state.Commits
	}
	sum := k.tally(reading.Partitions, previous)
	if sum.partitions == 0 && len(k.Topics) > 0 && t.Spec.Type == api.TriggerKafka {
		return d.failed(t, errNoPartition)
	}
	m := Metric{Lag: sum.lag, Partitions: sum.partitions, Active: float64(sum.lag) > t.Activation}
	m.Rule = d.note(t, RuleLag, "lag is %v over %v {partition|partitions}", float64(sum.lag), float64(sum.partitions))
	if left := len(reading.Partitions) - sum.partitions; left > 0 {
		m.Rule = d.note(t, RulePartitionLimitation, "partitionLimitation leaves out %v more", float64(left))
	}
	if sum.uncommitted > 0 {
		rule := d.note(t, RuleNoCommit, k.standInWords(), float64(sum.uncommitted), float64(sum.standInLag))
		if 2*sum.standInLag >= sum.lag {
			m.Rule = rule
		}
	}
	if sum.stuck > 0 {
		m.Rule = d.note(t, RulePersistentLag, "the commit has not moved on %v of them, so excludePersistentLag leaves out %v",
			float64(sum.stuck), float64(sum.stuckLag))
	}
	m.Value = float64(max(0, k.limit(t, sum, &m, d)))
	return m
}

func (k *KafkaTrigger) standInWords() string {
	switch {
	case k.ScaleToZeroOnInvalidOffset:
		return "there is no commit on %v of them, which count as 0 under scaleToZeroOnInvalidOffset, even if records wait"
	case k.Earliest:
		return "there is no commit on %v of them, whose end offsets count as lag (%v) under offsetResetPolicy earliest"
	default:
		return "there is no commit on %v of them, which count as 1 each under offsetResetPolicy latest, whatever they hold"
	}
}

// limit turns the lag into the metric. The cap divides rounding down and the HPA rounding up, so with a threshold of
// 10 on 3 partitions a lag of 39 passes and asks for 4 replicas, while 40 is capped to 30 and asks for 3.
func (k *KafkaTrigger) limit(t *Trigger, sum tally, m *Metric, d *Decision) int64 {
	lag, threshold, bound := sum.lag-sum.stuckLag, int64(t.Target), int64(sum.partitions)
	if k.EnsureEvenDistribution {
		replicas := min(1, bound)
		for replicas < bound && (bound%replicas != 0 || replicas*threshold < lag) {
			replicas++
		}
		lag = replicas * threshold
		m.Rule = d.note(t, RuleEvenDistribution, "ensureEvenDistributionOfPartitions reports %v, for a count of %v, which divides %v {partition|partitions}",
			float64(lag), float64(replicas), float64(bound))
	} else if k.AllowIdleConsumers {
		return lag
	}
	rule, words := RulePartitionCap, "capped at %v, which is %v for each of %v {partition|partitions}"
	if k.LimitToPartitionsWithLag {
		bound, rule, words = int64(sum.lagging), RuleLaggingCap, "capped at %v, which is %v for each of %v {partition|partitions} with lag"
	}
	switch {
	case lag/threshold > bound:
		lag = bound * threshold
		m.Rule = d.note(t, rule, words, float64(lag), t.Target, float64(bound))
	case lag/threshold == bound && lag%threshold > 0:
		m.Rule = d.note(t, RuleCapLeak, "the cap starts only at %v, so %v passes and asks for one replica more than the %v {partition|partitions}",
			float64((bound+1)*threshold), float64(lag), float64(bound))
	}
	return lag
}

// Commit is a partition's committed offset at the previous read.
type Commit struct {
	Topic  string `json:"topic"`
	ID     int32  `json:"partition"`
	Offset int64  `json:"offset"`
}

// align returns commits in the order of partitions, so that the two can be walked together. It has work to do only
// when a topic or partition has come or gone.
func align(commits []Commit, partitions []Partition) []Commit {
	if slices.EqualFunc(commits, partitions, func(c Commit, p Partition) bool { return c.ID == p.ID && c.Topic == p.Topic }) {
		return commits
	}
	known := make(map[Commit]int64, len(commits))
	for _, c := range commits {
		known[Commit{Topic: c.Topic, ID: c.ID}] = c.Offset
	}
	aligned := make([]Commit, len(partitions))
	for i, p := range partitions {
		aligned[i] = Commit{Topic: p.Topic, ID: p.ID}
		offset, found := known[aligned[i]]
		if !found {
			offset = NoCommit
		}
		aligned[i].Offset = offset
	}
	return aligned
}
