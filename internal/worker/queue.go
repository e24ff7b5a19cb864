package worker

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// maxReportRecords keeps a Report far below any broker's limit on the size of a record.
const maxReportRecords = 10_000

// job is what a member keeps of a fetched record.
type job struct {
	offset int64
	// scheduled is the record's timestamp, from which its wait counts.
	scheduled time.Time
	fetched   time.Time
}

// queue is a member's progress on one partition that it holds.
type queue struct {
	Partition
	jobs   []job
	paused bool
	// fetched, finished and committed are the offsets after the last record in that state, or 0 if there is none.
	fetched, finished, committed int64
	// report is the Report that holds the last finished record.
	report *Report
}

func (q *queue) push(records []*kgo.Record, now time.Time) {
	for _, record := range records {
		q.jobs = append(q.jobs, job{offset: record.Offset, scheduled: record.Timestamp, fetched: now})
		q.fetched = record.Offset + 1
	}
}

func (q *queue) pop() job {
	next := q.jobs[0]
	q.jobs = q.jobs[1:]
	return next
}

// finish notes a finished job, and returns the Report that it began, if it could not extend the last.
func (q *queue) finish(done job, now time.Time) (begun *Report) {
	if q.report == nil || q.report.taken || done.offset != q.finished || len(q.report.WaitMillis) == maxReportRecords {
		begun = &Report{Partition: q.Partition, Offset: done.offset}
		q.report = begun
	}
	q.report.WaitMillis = append(q.report.WaitMillis, now.Sub(done.scheduled).Milliseconds())
	q.report.Finished = now
	q.finished = done.offset + 1
	return begun
}

// oldest returns the queue whose next job has waited longest, or nil. Serving in that order starves no partition.
func oldest(queues []*queue, blocked []Partition) *queue {
	var found *queue
	for _, q := range queues {
		if len(q.jobs) == 0 || slices.Contains(blocked, q.Partition) {
			continue
		}
		if found == nil || q.jobs[0].scheduled.Before(found.jobs[0].scheduled) {
			found = q
		}
	}
	return found
}

func (p Partition) asMap() map[string][]int32 { return map[string][]int32{p.Topic: {p.ID}} }
