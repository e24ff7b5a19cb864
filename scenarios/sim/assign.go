package sim

import "slices"

// assign returns the member that each partition should go to, or nil if there are no members. Like Kafka's sticky
// assignors it evens out the number of partitions, whatever their load, and moves as few as it can.
func assign(members []*member, partitions []*partition) []*member {
	if len(members) == 0 {
		return nil
	}
	owned := make(map[*member]int, len(members))
	for _, p := range partitions {
		owned[p.owner]++
	}
	// Those that own most get the partitions that do not divide evenly.
	byOwned := slices.Clone(members)
	slices.SortStableFunc(byOwned, func(a, b *member) int { return owned[b] - owned[a] })
	room := make(map[*member]int, len(members))
	for i, m := range byOwned {
		room[m] = (len(partitions) + len(members) - 1 - i) / len(members)
	}

	targets := make([]*member, len(partitions))
	for i, p := range partitions {
		if room[p.owner] > 0 {
			targets[i] = p.owner
			room[p.owner]--
		}
	}
	// The rest go round the members that have room.
	queue := slices.DeleteFunc(byOwned, func(m *member) bool { return room[m] == 0 })
	for i := range targets {
		if targets[i] != nil {
			continue
		}
		m := queue[0]
		targets[i], queue = m, queue[1:]
		if room[m]--; room[m] > 0 {
			queue = append(queue, m)
		}
	}
	return targets
}
