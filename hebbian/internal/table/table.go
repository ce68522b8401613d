// Package table does the work on a whole linearly probed hash table: sizing, pruning, checking and
// mending. Finding one key is left to the slot type, where it can be inlined.
package table

import (
	"cmp"

	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
)

// MaxSlots is the largest power of two that a file's 32-bit capacity can hold.
const MaxSlots = 1 << 30

// A Key identifies an entry of two hashes. The second one follows from these fields.
type Key struct {
	Home  uint64 // its low bits are the slot at which probing starts
	First int64
}

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Home, other.Home), cmp.Compare(k.First, other.First))
}

// Slot is what a table needs of a pointer to its slot type S, whose zero value is a free slot.
type Slot[S any] interface {
	*S
	// Entry returns the key, which means nothing in a free slot.
	Entry() (key Key, occupied bool)
	// Rank orders the entries for pruning, which takes the lowest.
	Rank() uint32
	// Merge adds another entry with the same key to this one.
	Merge(other *S)
	// Mend brings values that no writer should have stored into range, and reports whether there were any.
	Mend() bool
}

// A Policy says how full a table may get.
type Policy struct {
	LoadFactor    float64 // below 1, so that every probe ends at a free slot
	PruneFraction float64
}

func (p Policy) limit(slots int) int { return int(float64(slots) * p.LoadFactor) }

// SlotsFor returns the smallest power of two that is at least atLeast and has room for the entries,
// or false if that is more than MaxSlots.
func (p Policy) SlotsFor(entries, atLeast int) (slots int, ok bool) {
	for slots = 1; slots < atLeast || p.limit(slots) < max(entries, 1); slots *= 2 {
		if slots == MaxSlots {
			return 0, false
		}
	}
	return slots, true
}

// A Table is a power of two of slots, at least one of them free. Whoever fills a slot adds 1 to Count.
type Table[S any, P Slot[S]] struct {
	Slots []S
	Count int

	limit  int
	policy Policy
	ranks  []uint32 // kept between prunes, so that they allocate once
}

// Init makes t an empty table with a number of slots that SlotsFor returned.
func (t *Table[S, P]) Init(slots int, policy Policy) {
	*t = Table[S, P]{Slots: huge.MakeTable[S](slots), limit: policy.limit(slots), policy: policy}
}

// Full reports whether a new key has to wait for a Prune.
func (t *Table[S, P]) Full() bool { return t.Count >= t.limit }

// Clear frees every slot.
func (t *Table[S, P]) Clear() {
	clear(t.Slots)
	t.Count = 0
}

func (t *Table[S, P]) occupied(i int) bool {
	_, occupied := P(&t.Slots[i]).Entry()
	return occupied
}

// firstFree returns the lowest free slot from i on, wrapping around. No probe passes it.
func (t *Table[S, P]) firstFree(i int) int {
	mask := len(t.Slots) - 1
	for t.occupied(i & mask) {
		i++
	}
	return i & mask
}
