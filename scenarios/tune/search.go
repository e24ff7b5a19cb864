package tune

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/lagrig/lagrig/scenarios"
)

// effort says how widely to search. It follows the size of the scenario and not the clock, so that the answer is the
// same on every machine.
type effort struct {
	// samples settings are tried at random, and the best starts of them are improved on seeds seeds.
	samples, starts, seeds int
	// pairs is how many changes of two knobs at once are tried before a setting counts as the best nearby.
	pairs int
	// proof is how many seeds the answer must pass.
	proof int
}

func effortFor(s *scenarios.Scenario) effort {
	const small = 600 * (16 + 16) // Ten minutes on 16 partitions.
	// A replica for each partition has many members without one, which still cost a little.
	size := s.Duration.Seconds() * float64(len(s.Partitions())*(3+s.Consumer.Threads)/4+16)
	scaled := func(least, most int) int { return min(max(int(float64(most)*small/size), least), most) }
	return effort{samples: scaled(40, 300), starts: scaled(1, 3), seeds: scaled(2, 6), pairs: scaled(10, 60), proof: scaled(20, 600)}
}

// Search looks for the cheapest trial that passes. It samples the whole space, improves the best samples one or two
// knobs at a time, and then tests the winner on many more seeds. A seed that proves harder joins those that every
// trial must pass, and the search goes on from there.
type Search struct {
	effort
	*space
	random *rand.Rand
	// hard are the seeds that trials are compared on, with the one that was last found hard first.
	hard       []uint64
	onProgress func(Progress)
}

// best returns the winner, and whether it passed every seed.
func (s *Search) best(ctx context.Context) (winner *trial, met bool, err error) {
	const (
		rounds = 16
		// After this many rounds a winner that passes is taken, however tight it is on some seed.
		choosyRounds = 2
	)
	s.hard = seedsUpTo(s.seeds)
	starts, err := s.sample(ctx)
	if err != nil {
		return nil, false, err
	}
	var proven *trial // The latest winner that passed every seed.
	for round := range rounds {
		if winner, err = s.improve(ctx, starts); err != nil {
			return nil, false, err
		}
		if winner.over(s.hard).miss > 0 {
			break
		}
		hardest, err := s.prove(ctx, winner)
		if err != nil {
			return nil, false, err
		}
		if worst := winner.results[hardest]; worst.miss == 0 {
			if proven = winner; round >= choosyRounds || worst.tight < winner.over(s.hard).tight+headroom/4 {
				break
			}
		}
		s.hard, starts = slices.Insert(s.hard, 0, hardest), append(starts, winner)
	}
	return cmp.Or(proven, winner), proven != nil, nil
}

// sample returns the places to start from: the user's own settings, the most eager ones, and the best of many others.
func (s *Search) sample(ctx context.Context) ([]*trial, error) {
	var trials []*trial
	for range s.samples {
		trials = append(trials, s.choose(func(_ int, k *knob) int {
			if s.random.IntN(4) == 0 {
				return k.written
			}
			return s.random.IntN(len(k.values))
		}))
	}
	trials, seeds := distinct(trials), s.hard[:2]
	err := inParallel(trials, func(_ int, t *trial) error { return s.play(ctx, t, seeds...) })
	slices.SortStableFunc(trials, func(a, b *trial) int { return a.over(seeds).compare(b.over(seeds)) })
	return append(trials[:min(len(trials), 4*s.starts)], s.written(), s.eager()), err
}

// improve descends from the most promising starts, which it replaces by where they lead, and returns the best.
func (s *Search) improve(ctx context.Context, starts []*trial) (*trial, error) {
	byResult := func(a, b *trial) int { return a.over(s.hard).compare(b.over(s.hard)) }
	if err := inParallel(distinct(starts), func(_ int, t *trial) error { return s.play(ctx, t, s.hard...) }); err != nil {
		return nil, err
	}
	slices.SortStableFunc(starts, byResult)
	for i, start := range starts[:min(len(starts), s.starts)] {
		var err error
		if starts[i], err = s.descend(ctx, start); err != nil {
			return nil, err
		}
		if len(s.hard) > s.seeds && starts[i].over(s.hard).miss == 0 {
			break // This is a repair of the winner, and it has worked.
		}
	}
	return s.simplify(ctx, slices.MinFunc(starts, byResult))
}

// descend takes better values for one knob after another, or for two at once, until there are none.
func (s *Search) descend(ctx context.Context, current *trial) (*trial, error) {
	for step, unchanged := 0, 0; unchanged <= len(s.knobs); step++ {
		rivals := s.neighbours(current, step%(len(s.knobs)+1))
		wins := make([]bool, len(rivals))
		err := inParallel(rivals, func(i int, rival *trial) (err error) {
			wins[i], err = s.race(ctx, rival, current)
			return err
		})
		if err != nil {
			return nil, err
		}
		unchanged++
		for i, rival := range rivals {
			if wins[i] && rival.over(s.hard).compare(current.over(s.hard)) < 0 {
				current, unchanged = rival, 0
			}
		}
		s.onProgress(s.progress())
	}
	return current, nil
}

// neighbours returns the trials that differ in one knob or, past the last knob, a little in two.
func (s *Search) neighbours(t *trial, turned int) []*trial {
	const reach = 8
	var trials []*trial
	if turned < len(s.knobs) {
		for value := range s.knobs[turned].values {
			if distance := value - t.choice[turned]; -reach <= distance && distance <= reach || distance%4 == 0 {
				trials = append(trials, s.with(t, turned, value))
			}
		}
	}
	for i := 0; turned == len(s.knobs) && i < s.pairs; i++ {
		a, b := s.random.IntN(len(s.knobs)), s.random.IntN(len(s.knobs))
		trials = append(trials, s.choose(func(i int, k *knob) int {
			if i != a && i != b {
				return t.choice[i]
			}
			return min(max(t.choice[i]+[]int{-3, -2, -1, -1, 1, 1, 2, 3}[s.random.IntN(8)], 0), len(k.values)-1)
		}))
	}
	return slices.DeleteFunc(distinct(trials), func(other *trial) bool { return other == t })
}

// race reports whether rival beats current. It gives up as soon as that is out of reach, or unlikely.
func (s *Search) race(ctx context.Context, rival, current *trial) (bool, error) {
	const luck = 0.1 // How much dearer than usual one seed may make a trial.
	bar := current.over(s.hard)
	for played := 1; played <= len(s.hard); played++ {
		seeds := s.hard[:played]
		if err := s.play(ctx, rival, seeds...); err != nil {
			return false, err
		}
		toBeat := result{cost: current.over(seeds).cost * (1 + luck/float64(played)), tight: bar.tight}
		if so := rival.over(seeds); so.miss > bar.miss || bar.miss == 0 && so.price() > toBeat.price() {
			return false, nil
		}
	}
	return rival.over(s.hard).beats(bar), nil
}

// simplify gives the user's own values back wherever that costs next to nothing.
func (s *Search) simplify(ctx context.Context, t *trial) (*trial, error) {
	const nextToNothing = 1.005
	found := t.over(s.hard)
	for i, k := range s.knobs {
		simpler := s.with(t, i, k.written)
		if err := s.play(ctx, simpler, s.hard...); err != nil {
			return nil, err
		}
		if r := simpler.over(s.hard); r.miss <= found.miss && r.price() <= found.price()*nextToNothing {
			t = simpler
		}
	}
	return t, nil
}

// prove plays the seeds that an answer must pass, until one fails, and returns the hardest.
func (s *Search) prove(ctx context.Context, t *trial) (hardest uint64, err error) {
	hardest = s.hard[0]
	for seeds := range slices.Chunk(seedsUpTo(s.proof), 20) {
		results := make([]result, len(seeds))
		err := inParallel(seeds, func(i int, seed uint64) (err error) {
			results[i], err = s.result(ctx, t, seed)
			return err
		})
		if err != nil {
			return 0, err
		}
		for i, r := range results {
			t.results[seeds[i]] = r
			if worst := t.results[hardest]; cmp.Or(cmp.Compare(r.miss, worst.miss), cmp.Compare(r.tight, worst.tight)) > 0 {
				hardest = seeds[i]
			}
		}
		if t.results[hardest].miss > 0 {
			break
		}
	}
	return hardest, nil
}
