package table

import "slices"

// crowdedRun is a run of occupied slots that chance alone does not produce in a half-full table.
const crowdedRun = 128

// Prune removes the policy's fraction of the entries, and at least one, from among the lowest ranks.
// Entries that stay may move.
func (t *Table[S, P]) Prune() {
	victims := max(1, int(float64(t.Count)*t.policy.PruneFraction))
	longestRun := t.sortRanks()
	threshold := t.ranks[min(victims, t.Count-1)]
	start := t.firstFree(0)
	if longestRun < crowdedRun {
		t.removeFirst(victims, threshold)
	} else {
		t.removeEvenly(victims, threshold)
	}
	t.Count -= victims
	t.closeGaps(start)
}

func (t *Table[S, P]) sortRanks() (longestRun int) {
	t.ranks = slices.Grow(t.ranks[:0], t.Count)
	run := 0
	for i := range t.Slots {
		if !t.occupied(i) {
			run = 0
			continue
		}
		run++
		longestRun = max(longestRun, run)
		t.ranks = append(t.ranks, P(&t.Slots[i]).Rank())
	}
	slices.Sort(t.ranks)
	return longestRun
}

// removeFirst is Spector's choice: the first entries, from slot 0 up, that are not above the threshold.
func (t *Table[S, P]) removeFirst(victims int, threshold uint32) {
	for i := 0; victims > 0; i++ {
		if t.occupied(i) && P(&t.Slots[i]).Rank() <= threshold {
			clear(t.Slots[i : i+1])
			victims--
		}
	}
}

// removeEvenly takes every entry below the threshold, and spreads the other victims over the table.
// Where many ranks are equal, removeFirst empties the low slots again and again while the high ones
// fill up, until one run covers half of the table and every new key has to walk it.
func (t *Table[S, P]) removeEvenly(victims int, threshold uint32) {
	below, _ := slices.BinarySearch(t.ranks, threshold)
	notAbove, _ := slices.BinarySearch(t.ranks, threshold+1)
	wanted, tied, owed := victims-below, notAbove-below, 0
	for i := range t.Slots {
		rank := P(&t.Slots[i]).Rank()
		if !t.occupied(i) || rank > threshold {
			continue
		}
		if rank == threshold {
			if owed += wanted; owed < tied {
				continue
			}
			owed -= tied
		}
		clear(t.Slots[i : i+1])
	}
}

// closeGaps moves each entry back to the first free slot on its probe, so that a lookup does not stop
// short of it. No probe passed the slot start before the removals.
func (t *Table[S, P]) closeGaps(start int) {
	mask := len(t.Slots) - 1
	for n := range t.Slots {
		i := (start + n) & mask
		key, occupied := P(&t.Slots[i]).Entry()
		if home := int(key.Home) & mask; occupied && home != i {
			entry := t.Slots[i]
			clear(t.Slots[i : i+1])
			t.Slots[t.firstFree(home)] = entry
		}
	}
}
