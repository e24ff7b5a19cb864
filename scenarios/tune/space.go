package tune

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// space is all the settings of a scenario's knobs. It plays each of them on each seed at most once.
type space struct {
	scenario *scenarios.Scenario
	knobs    []knob
	env      sim.Environment
	trials   []*trial
	byKey    map[string]*trial
	played   atomic.Int64
}

func (s *space) progress() Progress {
	return Progress{Settings: len(s.trials), Runs: int(s.played.Load())}
}

// play adds the seeds to a trial's results. Only one goroutine at a time may do so.
func (s *space) play(ctx context.Context, t *trial, seeds ...uint64) error {
	for _, seed := range seeds {
		r, err := s.result(ctx, t, seed)
		if err != nil {
			return err
		}
		t.results[seed] = r
	}
	return nil
}

func (s *space) result(ctx context.Context, t *trial, seed uint64) (result, error) {
	if r, known := t.results[seed]; known {
		return r, nil
	}
	if t.scenario == nil {
		object, err := changed(*s.scenario.Object, s.changes(t))
		if err != nil {
			return result{}, err
		}
		t.scenario = s.scenario.WithObject(object)
	}
	run, err := s.run(ctx, t.scenario, seed)
	if err != nil {
		return result{}, err
	}
	return resultOf(run), nil
}

func (s *space) run(ctx context.Context, scenario *scenarios.Scenario, seed uint64) (*record.Run, error) {
	if err := ctx.Err(); err != nil {
		return nil, exit.Interrupted.Wrap(err)
	}
	s.played.Add(1)
	plan, err := scenario.Plan(&s.env, scenarios.Options{Seed: seed})
	if err != nil {
		return nil, err
	}
	return plan.Run(ctx, nil)
}

// choose returns the one trial that has these values.
func (s *space) choose(value func(i int, k *knob) int) *trial {
	choice := make([]int, len(s.knobs))
	for i := range s.knobs {
		choice[i] = value(i, &s.knobs[i])
	}
	key := fmt.Sprint(choice)
	if s.byKey[key] == nil {
		s.byKey[key] = &trial{choice: choice, results: map[uint64]result{}}
		s.trials = append(s.trials, s.byKey[key])
	}
	return s.byKey[key]
}

func (s *space) written() *trial { return s.choose(func(_ int, k *knob) int { return k.written }) }

func (s *space) eager() *trial { return s.choose(func(int, *knob) int { return 0 }) }

func (s *space) with(t *trial, turned, value int) *trial {
	return s.choose(func(i int, _ *knob) int {
		if i == turned {
			return value
		}
		return t.choice[i]
	})
}

func (s *space) changes(t *trial) []Change {
	var changes []Change
	for i, k := range s.knobs {
		if t.choice[i] != k.written {
			changes = append(changes, Change{Path: k.path, From: k.values[k.written], To: k.values[t.choice[i]]})
		}
	}
	return changes
}

// inParallel calls do for every item, on all cores. After an error it starts no more.
func inParallel[T any](items []T, do func(i int, item T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		if failed.Err() == nil {
			group.Go(func() error { return do(i, item) })
		}
	}
	return group.Wait()
}

func distinct(trials []*trial) []*trial {
	seen := map[*trial]bool{}
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) (again bool) {
		again, seen[t] = seen[t], true
		return again
	})
}

func seedsUpTo(n int) []uint64 {
	seeds := make([]uint64, n)
	for i := range seeds {
		seeds[i] = uint64(i + 1)
	}
	return seeds
}
