package tune

import (
	"github.com/lagrig/lagrig/autoscaler/decide"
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
	// runs is how many runs it takes before the search only mends what fails, and no longer looks for savings.
	runs int
}

func effortFor(s *scenarios.Scenario, policy decide.Policy) effort {
	const small = 600 * (10 + 4) // Ten minutes on 10 partitions.
	// A replica for each partition has many members without one, which still cost a little.
	size := s.Duration.Seconds() * float64(len(s.Partitions())*(3+s.Consumer.Threads)/4+4)
	if policy == decide.Rate {
		size *= 4 // It looks several times a second.
	}
	scaled := func(least, most int) int { return min(max(int(float64(most)*small/size), least), most) }
	return effort{
		samples: scaled(60, 400), starts: scaled(1, 3), seeds: scaled(3, 6), pairs: scaled(10, 40),
		proof: min(scaled(20, 1200), 800), runs: scaled(500, 3500),
	}
}
