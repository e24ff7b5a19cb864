package record

import "cmp"

// Backlog is a stretch in which the group was behind: it had more lag than keeping up would explain.
type Backlog struct {
	From float64
	// Peak is the last sample with the stretch's highest lag.
	Peak Sample
	// To is the first sample that had caught up or, if the backlog was never Drained, the end of the run.
	To      float64
	Drained bool
}

// Backlogs lists the stretches in which the group was behind. One begins when the lag exceeds the records that
// arrived in the last CatchUpSeconds, which on an idle topic is any lag at all. It ends when that is no longer so
// and, where the consumer reports its work, only the last moment's records are still unprocessed.
func (r *Run) Backlogs() []Backlog {
	const moment = 0.5
	lagAllowed := r.arrivals(r.Setup.Consumer.CatchUpSeconds())
	waitingAllowed := r.arrivals(r.Setup.Consumer.WorkTimeSeconds + moment)
	exact := r.Ledger.Lost != nil && *r.Ledger.Lost == 0 && r.Ledger.Expired == 0

	var backlogs []Backlog
	behind := false
	for i := range r.Timeline {
		sample, wasBehind := &r.Timeline[i], behind
		behind = sample.Lag > lagAllowed(i) ||
			wasBehind && exact && min(sample.Lag, sample.Produced-sample.Consumed) > waitingAllowed(i)
		switch last := len(backlogs) - 1; {
		case behind && !wasBehind:
			backlogs = append(backlogs, Backlog{From: sample.T, Peak: *sample, To: r.Seconds})
		case behind && sample.Lag >= backlogs[last].Peak.Lag:
			backlogs[last].Peak = *sample
		case !behind && wasBehind:
			backlogs[last].To, backlogs[last].Drained = sample.T, true
		}
	}
	return backlogs
}

// arrivals returns a function that counts the records produced in this many seconds before a sample, looking back
// to a whole sample. It must be given indexes in rising order.
func (r *Run) arrivals(seconds float64) func(i int) int64 {
	before, next := r.Setup.Initial.Backlog, 0
	return func(i int) int64 {
		for ; next < i && r.Timeline[next].T <= r.Timeline[i].T-seconds; next++ {
			before = r.Timeline[next].Produced
		}
		return max(r.Timeline[i].Produced-before, 0)
	}
}

// CatchUpSeconds is how long a record may count as lag in a group that keeps up: it is processed, then waits for the
// next commit, and the reading takes a moment too.
func (c Consumer) CatchUpSeconds() float64 {
	const reading, usualCommitInterval = 2, 5
	commit := c.CommitIntervalSeconds
	if c.Own {
		commit = cmp.Or(commit, usualCommitInterval)
	}
	return c.WorkTimeSeconds + commit + reading
}
