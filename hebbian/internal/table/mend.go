package table

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
)

// A Survey says what a table holds and what is wrong with it.
type Survey struct {
	Occupied    int // slots in use
	Unreachable int // entries that a lookup does not get to
	Doubled     int // entries that Load merged into another with their key
	OutOfRange  int // entries with an impossible value
}

// Load makes t a sound table with every entry of stored, which may be of any length and in any state.
// A table that is sound already keeps each entry in its slot.
func (t *Table[S, P]) Load(stored []S, policy Policy) (Survey, error) {
	*t = Table[S, P]{Slots: huge.Clone(stored), limit: policy.limit(len(stored)), policy: policy}
	outOfRange := 0
	for i := range t.Slots {
		if t.occupied(i) {
			t.Count++
			if P(&t.Slots[i]).Mend() {
				outOfRange++
			}
		}
	}
	survey := Survey{Occupied: t.Count}
	if bits.OnesCount(uint(len(stored))) == 1 && t.Count < len(stored) {
		survey = t.Survey()
	}
	survey.OutOfRange = outOfRange

	slots, ok := policy.SlotsFor(t.Count, len(stored))
	if !ok {
		return survey, fmt.Errorf("%d entries in %d slots need a table of more than %d slots", t.Count, len(stored), MaxSlots)
	}
	if slots != len(stored) || survey.Unreachable > 0 {
		survey.Doubled = t.rebuild(slots)
	}
	return survey, nil
}

// Survey counts the entries, and those that a lookup would not get to: it stops at a free slot, or at
// an earlier entry with the same key.
func (t *Table[S, P]) Survey() Survey {
	var survey Survey
	var reached []Key // the keys since the last free slot that have no free slot on their probe
	run := 0
	mask, start := len(t.Slots)-1, t.firstFree(0)
	for n := range t.Slots {
		i := (start + 1 + n) & mask
		key, occupied := P(&t.Slots[i]).Entry()
		if !occupied {
			if len(reached) > 1 {
				survey.Unreachable += repeats(reached)
			}
			reached, run = reached[:0], 0
			continue
		}
		if (i-int(key.Home))&mask > run {
			survey.Unreachable++
		} else {
			reached = append(reached, key)
		}
		survey.Occupied++
		run++
	}
	return survey
}

// repeats counts the keys that equal an earlier one.
func repeats(keys []Key) (n int) {
	const short = 16
	if len(keys) > short {
		slices.SortFunc(keys, Key.compare)
		return len(keys) - len(slices.Compact(keys))
	}
	for i, key := range keys {
		if slices.Contains(keys[:i], key) {
			n++
		}
	}
	return n
}

// rebuild places the entries anew in a table of the given size and returns how many it merged.
// It goes through them in order of their home slots, so keys that all collide cost no more than others.
func (t *Table[S, P]) rebuild(slots int) (merged int) {
	old, entries := t.Slots, t.byHome(slots)
	t.Init(slots, t.policy)
	last := -1 // the slot filled last; past the table's end it goes on from 0
	for n, e := range entries {
		if n > 0 && e.key == entries[n-1].key {
			P(&t.Slots[last&(slots-1)]).Merge(&old[e.slot])
			merged++
			continue
		}
		last = max(last+1, e.home)
		if last >= slots {
			last = slots + t.firstFree(last)
		}
		t.Slots[last&(slots-1)] = old[e.slot]
		t.Count++
	}
	return merged
}

type entry struct {
	key        Key
	home, slot int
}

// byHome lists the entries by their home in a table of the given size, equal keys side by side.
func (t *Table[S, P]) byHome(slots int) []entry {
	entries := make([]entry, 0, t.Count)
	for i := range t.Slots {
		if key, occupied := P(&t.Slots[i]).Entry(); occupied {
			entries = append(entries, entry{key, int(key.Home) & (slots - 1), i})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(a.home-b.home, a.key.compare(b.key), a.slot-b.slot)
	})
	return entries
}
