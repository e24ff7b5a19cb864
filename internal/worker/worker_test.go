package worker_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/internal/worker"
)

func TestCommitsOnlyWhatItHasReported(t *testing.T) {
	h := newHarness(t, 2, 2*time.Millisecond)
	h.produce(400, 0, 1)
	h.start("a")
	h.await("end of the backlog", func() bool {
		offsets, total := h.committed()
		processed := h.processed()
		for id, next := range offsets {
			for offset := range next {
				if times := processed[[2]int64{int64(id), offset}]; times != 1 {
					t.Fatalf("partition %d is committed to %d, but offset %d was reported %d times", id, next, offset, times)
				}
			}
		}
		return total == 800
	})
}

func TestHandsOverUnderADeepBacklogWithoutDuplicates(t *testing.T) {
	for name, eager := range map[string]bool{"cooperative": false, "eager": true} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, 4, 20*time.Millisecond)
			h.config.Eager, h.config.CommitInterval = eager, time.Hour // So that only handing over commits.
			h.produce(5000, 0, 1, 2, 3)                                // 400 s of work: no rebalance can wait for that.
			stopA, _ := h.start("a")
			h.await("work", func() bool { return len(h.processed()) > 0 })
			stopB, _ := h.start("b")
			h.await("even shares", func() bool { return slices.Equal(h.holders(), []int{2, 2}) })
			stopA()
			h.await("takeover", func() bool { return slices.Equal(h.holders(), []int{4}) })
			stopB()

			if held := h.holders(); len(held) != 0 {
				t.Errorf("members holding %v are left in the group", held)
			}
			processed := h.processed()
			for record, times := range processed {
				if times != 1 {
					t.Errorf("partition %d, offset %d was processed %d times", record[0], record[1], times)
				}
			}
			if _, total := h.committed(); total != len(processed) {
				t.Errorf("%d records are committed, and %d were processed", total, len(processed))
			}
		})
	}
}

func TestEachThreadIsAMember(t *testing.T) {
	h := newHarness(t, 6, time.Millisecond)
	h.config.Threads = 3
	h.start("a")
	h.await("three members", func() bool { return slices.Equal(h.holders(), []int{2, 2, 2}) })
}

func TestAKilledReplicaNeitherCommitsNorLeaves(t *testing.T) {
	h := newHarness(t, 1, 5*time.Millisecond)
	h.config.CommitInterval, h.config.SessionTimeout = time.Hour, time.Minute
	h.produce(10_000, 0)
	_, kill := h.start("a")
	h.await("work", func() bool { return len(h.processed()) > 0 })
	kill()
	if _, total := h.committed(); total != 0 || len(h.holders()) != 1 {
		t.Errorf("after the kill %d records are committed and the group has %d members, want 0 and 1", total, len(h.holders()))
	}
}

func TestCommitFirstRunsAheadOfTheWork(t *testing.T) {
	h := newHarness(t, 1, time.Minute)
	h.config.CommitFirst = true
	h.produce(10, 0)
	h.start("a")
	h.awaitCommitted(1)
	if processed := h.processed(); len(processed) != 0 {
		t.Errorf("%d records were processed already", len(processed))
	}
}

func TestABlockedPartitionHoldsUpNoOther(t *testing.T) {
	h := newHarness(t, 2, time.Millisecond)
	h.impose(worker.Conditions{Slowdown: 1, Blocked: []worker.Partition{{Topic: h.config.Topics[0], ID: 0}}})
	h.produce(100, 0, 1)
	h.start("a")
	h.awaitCommitted(100)
	if offsets, _ := h.committed(); !reflect.DeepEqual(offsets, map[int32]int64{1: 100}) {
		t.Errorf("commits %v, want only partition 1", offsets)
	}
	h.impose(worker.Conditions{Slowdown: 1})
	h.awaitCommitted(200)
}

// A loaded machine can only make a worker slower, so this bound is the one that a test can hold it to.
func TestIsNeverFasterThanItsWorkTime(t *testing.T) {
	h := newHarness(t, 2, 5*time.Millisecond)
	h.impose(worker.Conditions{Slowdown: 2})
	h.produce(50, 0, 1)
	started := time.Now()
	h.start("a")
	h.awaitCommitted(100)
	if took := time.Since(started); took < time.Second {
		t.Errorf("100 records of 10ms took %s", took)
	}
}

func TestArgsReproduceTheConfig(t *testing.T) {
	want := worker.Config{
		Name: "a", Group: "g", Topics: []string{"x", "y,z"}, HarnessTopic: "h", WorkTime: 1, Threads: 2, Startup: 3,
		CommitInterval: 4, SessionTimeout: 5, RebalanceStall: 6, Eager: true, CommitFirst: true,
	}
	var got worker.Config
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	got.Register(flags)
	if err := flags.Parse(want.Args()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}
