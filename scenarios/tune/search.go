package tune

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
)

// Search looks for the cheapest trial that passes. It samples the whole space, improves the best samples one or two
// knobs at a time, and then tests the winner on many more seeds. A seed that proves harder joins those that every
// trial must pass, and the search goes on from there.
type Search struct {
	effort
	*space
	random *rand.Rand
	// hard are the seeds that trials are compared on, with the one that was last found hard first.
	hard []uint64
	// finalists are the best samples, and where they and earlier winners have led.
	finalists []*trial
	// headroom is the share of a limit that trials are charged for using.
	headroom   float64
	onProgress func(Progress)
}

// best returns the winner, and whether it passed every seed.
func (s *Search) best(ctx context.Context) (winner *trial, met bool, err error) {
	const rounds = 16
	s.hard, s.headroom = seedsUpTo(s.seeds), leastHeadroom
	if winner, err = s.explore(ctx); err != nil {
		return nil, false, err
	}
	var proven *trial // The latest winner that passed every seed.
	for round := 0; round < rounds && s.over(winner, s.hard).miss == 0; round++ {
		if winner, err = s.simplify(ctx, winner); err != nil {
			return nil, false, err
		}
		hardest, err := s.prove(ctx, winner)
		if err != nil {
			return nil, false, err
		}
		if worst := winner.results[hardest]; worst.miss == 0 {
			if proven = winner; s.spent() || worst.closest < max(s.over(winner, s.hard).closest, -leastHeadroom)+leastHeadroom/4 {
				break
			}
		} else {
			// Runs vary more than the hard seeds have shown, so the next winner must keep further from the limits.
			s.headroom = min(s.headroom+leastHeadroom*2/3, mostHeadroom)
		}
		s.hard = slices.Insert(s.hard, 0, hardest)
		if winner, err = s.mend(ctx, winner); err != nil {
			return nil, false, err
		}
	}
	return cmp.Or(proven, winner), proven != nil, nil
}

func (s *Search) spent() bool { return s.progress().Runs > s.runs }

// sample returns the places to start from: the user's own settings, the most eager ones, and the best of many others.
func (s *Search) sample(ctx context.Context) ([]*trial, error) {
	var trials []*trial
	for range s.samples {
		trials = append(trials, s.choose(func(_ int, k *knob) int {
			switch draw := s.random.IntN(4); {
			case k.likely != nil && draw > 0:
				return *k.likely
			case k.likely == nil && draw == 0:
				return k.written
			}
			return s.random.IntN(len(k.values))
		}))
	}
	// One seed weeds most of them out.
	trials = distinct(trials)
	for played, kept := range []int{s.samples / 5, 4 * s.starts} {
		if err := s.rank(ctx, trials, s.hard[:played+1]); err != nil {
			return nil, err
		}
		trials = trials[:min(len(trials), kept)]
	}
	return append(trials, s.written(), s.eager()), nil
}

// rank sorts trials by how they fare on seeds, best first.
func (s *Search) rank(ctx context.Context, trials []*trial, seeds []uint64) error {
	err := inParallel(distinct(trials), func(_ int, t *trial) error { return s.play(ctx, t, seeds...) })
	slices.SortStableFunc(trials, func(a, b *trial) int { return s.over(a, seeds).compare(s.over(b, seeds)) })
	return err
}

// explore descends from the most promising samples, and returns the best that it comes to.
func (s *Search) explore(ctx context.Context) (_ *trial, err error) {
	if s.finalists, err = s.sample(ctx); err != nil {
		return nil, err
	}
	if err := s.rank(ctx, s.finalists, s.hard); err != nil {
		return nil, err
	}
	for i, start := range s.finalists[:min(len(s.finalists), s.starts)] {
		if s.finalists[i], err = s.descend(ctx, start); err != nil {
			return nil, err
		}
	}
	err = s.rank(ctx, s.finalists, s.hard)
	return s.finalists[0], err
}

// mend finds a winner again after a harder seed has turned up: near the old one, unless another finalist is better.
func (s *Search) mend(ctx context.Context, old *trial) (*trial, error) {
	s.finalists = distinct(append(s.finalists, old))
	if err := s.rank(ctx, s.finalists, s.hard); err != nil {
		return nil, err
	}
	var rivals []*trial
	for turned := range len(s.knobs) + 1 {
		rivals = append(rivals, s.neighbours(old, turned)...)
	}
	winner, err := s.contest(ctx, s.finalists[0], rivals)
	if err != nil {
		return nil, err
	}
	return s.descend(ctx, winner)
}

// descend takes better values for one knob after another, or for two at once, until there are none.
func (s *Search) descend(ctx context.Context, current *trial) (*trial, error) {
	for step, unchanged := 0, 0; unchanged <= len(s.knobs) && (!s.spent() || s.over(current, s.hard).miss > 0); step++ {
		winner, err := s.contest(ctx, current, s.neighbours(current, step%(len(s.knobs)+1)))
		if err != nil {
			return nil, err
		}
		if unchanged++; winner != current {
			current, unchanged = winner, 0
		}
	}
	return current, nil
}

// contest returns the best of the rivals that beat current, or else current.
func (s *Search) contest(ctx context.Context, current *trial, rivals []*trial) (*trial, error) {
	rivals = slices.DeleteFunc(distinct(rivals), func(rival *trial) bool { return rival == current })
	wins := make([]bool, len(rivals))
	err := inParallel(rivals, func(i int, rival *trial) (err error) {
		wins[i], err = s.race(ctx, rival, current)
		return err
	})
	for i, rival := range rivals {
		if wins[i] && s.over(rival, s.hard).compare(s.over(current, s.hard)) < 0 {
			current = rival
		}
	}
	s.onProgress(s.progress())
	return current, err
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
	return trials
}

// race reports whether rival beats current. It gives up as soon as that is out of reach, or unlikely.
func (s *Search) race(ctx context.Context, rival, current *trial) (bool, error) {
	const luck = 0.1 // How much dearer than usual one seed may make a trial.
	bar := s.over(current, s.hard)
	for played := 1; played <= len(s.hard); played++ {
		seeds := s.hard[:played]
		if err := s.play(ctx, rival, seeds...); err != nil {
			return false, err
		}
		toBeat := result{cost: s.over(current, seeds).cost * (1 + luck/float64(played)), tight: bar.tight}
		if so := s.over(rival, seeds); so.miss > bar.miss || bar.miss == 0 && so.price() > toBeat.price() {
			return false, nil
		}
	}
	return s.over(rival, s.hard).beats(bar), nil
}

// simplify gives the user's own values back wherever that costs next to nothing.
func (s *Search) simplify(ctx context.Context, t *trial) (*trial, error) {
	const nextToNothing = 1.005
	found := s.over(t, s.hard)
	for i, k := range s.knobs {
		simpler := s.with(t, i, k.written)
		if err := s.play(ctx, simpler, s.hard...); err != nil {
			return nil, err
		}
		if r := s.over(simpler, s.hard); r.miss <= found.miss && r.price() <= found.price()*nextToNothing {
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
			if worst := t.results[hardest]; cmp.Or(cmp.Compare(r.miss, worst.miss), cmp.Compare(r.closest, worst.closest)) > 0 {
				hardest = seeds[i]
			}
		}
		if t.results[hardest].miss > 0 {
			break
		}
	}
	return hardest, nil
}
