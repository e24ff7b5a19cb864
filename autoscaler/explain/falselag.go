package explain

import (
	"fmt"
	"slices"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/words"
)

// falseLag finds where what KEDA counts is not the records that wait.
func (c kafkaCase) falseLag() {
	uncommitted := c.where(func(r row) bool { return !r.committed() })
	switch k := c.trigger.Kafka; {
	case uncommitted == nil, c.wrongGroup(uncommitted):
	case k.ScaleToZeroOnInvalidOffset:
		c.hiddenRecords(uncommitted)
	case k.Earliest:
		c.wholeLog(uncommitted)
	default:
		c.standIns(uncommitted)
	}
	c.overtaken()
	c.markers()
	c.belowActivation()
	c.gaps()
}

func counted(r row) int64 { return r.counted }

// wrongGroup recognises a group that nobody uses: to Kafka that is no error, only a group without commits.
func (c kafkaCase) wrongGroup(uncommitted []row) bool {
	noMembers := c.members != nil && len(c.members) == 0
	if slices.ContainsFunc(c.rows, row.committed) || len(c.members) > 0 || c.others == nil && (!noMembers || c.Replicas == 0) {
		return false
	}
	var names, readers []string
	for _, other := range c.others {
		names, readers = append(names, other.Name), append(readers, fmt.Sprintf("%s (%s)", other.Name, words.Count(other.Members, "member")))
	}
	nearest := suggest.Nearest(c.trigger.Kafka.Group, names)
	if c.Replicas == 0 && nearest == "" && !c.borrowed {
		return false // A new group on a shared topic looks the same.
	}
	problem := fmt.Sprintf("Group %s has no commits", c.figures.group)
	if c.borrowed {
		problem = fmt.Sprintf("The offsets given are not those of the trigger's group, %s, which is taken to have no commits", c.figures.group)
	} else if noMembers {
		problem += fmt.Sprintf(" and no members, with %s running", words.Count(c.Replicas, "replica"))
	}
	finding := c.report(check.Warning, RuleWrongGroup, c.key("consumerGroup"), "%s. The application probably consumes as another group.", problem).
		InForcef("a false lag of %s, whatever the application does", number(sum(uncommitted, counted))).Fixf("set consumerGroup to the group that the application uses")
	if readers != nil {
		finding.Problem += " The topic is read by " + some(readers) + "."
	}
	if nearest != "" {
		finding.Severity, finding.Fix = check.Error, "write consumerGroup: "+nearest
	}
	return true
}

const commitOffsets = "commit an offset on each of those, with kafka-consumer-groups --reset-offsets --topic TOPIC:IDS while the group is stopped"

func (c kafkaCase) standIns(uncommitted []row) {
	finding := c.report(check.Warning, RuleNoCommit, c.key("offsetResetPolicy"), "There is no commit on %s. Each adds a stand-in 1, which is false lag.", name(uncommitted)).
		InForcef("%d of the lag, which keeps the workload from zero until every partition has a commit", len(uncommitted)).Fixf(commitOffsets)
	if float64(len(uncommitted)) <= c.trigger.Activation || c.settings.Min > 0 && c.settings.Idle == nil {
		finding.InForcef("%d of the lag, however many records arrive there", len(uncommitted))
	}
	finding.Problem += skipped(uncommitted)
}

func skipped(uncommitted []row) string {
	if held := sum(uncommitted, row.readable); held > 0 {
		return fmt.Sprintf(" A consumer that starts at latest skips the %s already there.", words.Count(held, "record"))
	}
	return ""
}

func (c kafkaCase) wholeLog(uncommitted []row) {
	total, readable := sum(uncommitted, counted), sum(uncommitted, row.readable)
	problem := fmt.Sprintf("There is no commit on %s, so under earliest the end offsets count as lag", name(uncommitted))
	switch {
	case total > readable:
		share := fmt.Sprintf("%s of those %s have expired and cannot be read, so that much of the lag is false", number(total-readable), number(total))
		if readable == 0 {
			share = fmt.Sprintf("All %s have expired: no record can be read, so all of this lag is false", words.Count(total, "record"))
		}
		c.report(check.Warning, RuleExpiredRecords, c.key("offsetResetPolicy"), "%s. %s.", problem, share).
			InForcef("a lag that no replica can work off").
			Fixf("commit offsets for the group, or upgrade to KEDA 2.21; scaleToZeroOnInvalidOffset hides it, but can leave the workload at zero for good")
	case total > 0 && !uncommitted[0].startKnown:
		c.report(check.Warning, RuleNoCommit, c.key("offsetResetPolicy"), "%s. Records that have expired count too, and without start offsets they cannot be told apart.", problem).
			Fixf("read the start offsets with --brokers, or commit offsets for the group")
	case total > 0:
		c.report(check.Note, RuleNoCommit, c.key("offsetResetPolicy"), "%s. All %s can still be read, so this lag is real.", problem, words.Count(total, "record"))
	}
}

func (c kafkaCase) hiddenRecords(uncommitted []row) {
	held := sum(uncommitted, row.readable)
	if held == 0 {
		return // Then it is only a risk, and check says so.
	}
	finding := c.report(check.Warning, check.RuleNeverWakes, c.key("scaleToZeroOnInvalidOffset"),
		"There is no commit on %s, so scaleToZeroOnInvalidOffset counts 0 for the %s there.", name(uncommitted), words.Count(held, "record")).
		InForcef("lag 0 on them, whatever arrives").Fixf("commit offsets for the group, and set the option to false or minReplicaCount to 1")
	if grown := sum(uncommitted, arrived); grown > 0 {
		finding.Problem += fmt.Sprintf(" The end offsets grew by %s between the readings while they counted 0.", number(grown))
	}
	if c.Desired == 0 {
		finding.Severity = check.Error
		finding.Problem += " This is a deadlock: at zero replicas no consumer runs to commit, so the workload never wakes."
	}
	if !c.trigger.Kafka.Earliest {
		finding.Problem += skipped(uncommitted)
	}
}

// overtaken finds commits that lie outside the log.
func (c kafkaCase) overtaken() {
	if behind := c.where(func(r row) bool { return r.committed() && r.Committed < r.Start }); behind != nil {
		c.report(check.Warning, RuleExpiredRecords, "", "On %s, %s expired unread. KEDA still counts them, so that much of the lag is false.",
			name(behind), words.Count(sum(behind, func(r row) int64 { return r.Start - r.Committed }), "record")).
			InForcef("lag from the commit, not from the oldest record").Fixf("the lag goes at the next commit; lengthen the retention or consume sooner to lose no more")
	}
	if ahead := c.where(func(r row) bool { return r.lag() < 0 }); ahead != nil {
		c.report(check.Warning, RuleCommitPastEnd, "", "The commit is past the end on %s, as after a topic is recreated or truncated.", name(ahead)).
			InForcef("a lag of %s there, which cancels real lag elsewhere", number(sum(ahead, counted))).Fixf("reset the group's offsets on those partitions")
	}
}

// markers recognises transaction markers, each of which takes an offset that no application receives.
func (c kafkaCase) markers() {
	lagging := c.where(func(r row) bool { return r.lag() > 0 })
	steady := c.state.Earlier != nil
	if lagging == nil || !c.figures.Active || !steady && len(lagging) < 2 || steady && c.Replicas == 0 ||
		slices.ContainsFunc(lagging, func(r row) bool { return r.lag() != 1 || steady && !r.unmoved() }) {
		return
	}
	evidence := "A steady lag of 1 on %s looks like transaction markers"
	if !steady {
		evidence = "A lag of exactly 1 on %s looks like transaction markers, if a second reading shows it steady"
	}
	c.report(check.Warning, RuleTransactionMarker, c.key("activationLagThreshold"), evidence+". A marker is never delivered, so this lag is false.", name(lagging)).
		InForcef("the trigger stays active, even with excludePersistentLag, and the workload never reaches zero").
		Fixf("activationLagThreshold: \"%d\" allows zero, but a few real records can then wait whenever not every partition ends in a marker", len(lagging))
}

func (c kafkaCase) belowActivation() {
	waiting := sum(c.where(row.committed), row.readable)
	if waiting == 0 || c.Active || c.Desired > 0 || c.settings.Formula != nil || c.trigger.Activation == 0 {
		return
	}
	c.report(check.Warning, check.RuleActivation, c.key("activationLagThreshold"), "Nothing wakes for the %s waiting: the test is \"more than\" activationLagThreshold, so up to %s can wait without limit.",
		words.Count(waiting, "record"), words.Count(int64(c.trigger.Activation), "record")).
		InForcef("the workload wakes at a lag of %s", number(c.trigger.Activation+1)).Fixf("use \"0\" to wake for every record")
}

// gaps finds partitions that must exist, since ids have no holes and never go away, but were not read.
func (c kafkaCase) gaps() {
	highest, present := map[string]int{}, map[string]int{}
	for _, r := range c.rows {
		highest[r.Topic] = int(r.ID)
		present[r.Topic]++
	}
	for i := 0; c.state.Earlier != nil && i < len(c.state.Earlier.Partitions); i++ {
		if p := c.state.Earlier.Partitions[i]; present[p.Topic] > 0 {
			highest[p.Topic] = max(highest[p.Topic], int(p.ID))
		}
	}
	missing := 0
	for topic := range present {
		missing += highest[topic] + 1 - present[topic]
	}
	if missing > 0 {
		c.report(check.Warning, RuleMissingPartitions, "", "The offsets leave out at least %s. Event Hubs can omit partitions from an answer, "+
			"and kafka-consumer-groups omits those with neither a commit nor a member.", words.Count(missing, "partition")).
			InForcef("here they add no lag, and the cap falls to %d; so it is in KEDA, if the broker omits them", len(c.rows)).Fixf("read all partitions with --brokers")
	}
}
