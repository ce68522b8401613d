package storefile

import (
	"bytes"
	"math/bits"
)

const minSlots = 16

// Damage that using a table brings to light.
var (
	errNoFreeSlot = corrupt("its table has no free slot")
	ErrUncounted  = corrupt("its table has more keys than its header counts")
)

// Slots is a table with linear probing. A key's home is the top bits of its
// hash, so the slots are nearly in the order of their hashes, and growing
// reads and writes the files from front to back.
type Slots struct {
	Bytes    []byte
	Stride   int
	Capacity int // a power of two
	Seeds    Seeds
	shift    uint
}

// Slots returns a table's slots.
func (c *Contents) Slots() Slots {
	return newSlots(c.Elements, int(c.Header.Stride()), Seeds{c.Descriptor.SeedA(), c.Descriptor.SeedB()})
}

func newSlots(data []byte, stride int, seeds Seeds) Slots {
	capacity := len(data) / stride
	return Slots{data, stride, capacity, seeds, uint(bits.LeadingZeros64(uint64(capacity - 1)))}
}

// Home returns the slot at which the search for a hash starts.
func (s *Slots) Home(hash int64) int { return int(uint64(hash) >> (s.shift % 64)) }

// Next returns the slot that a search visits after slot i.
func (s *Slots) Next(i int) int { return (i + 1) & (s.Capacity - 1) }

// Crowded reports whether a table of count keys must grow before it takes another.
func (s *Slots) Crowded(count int) bool { return count >= room(s.Capacity) }

// room returns how many keys so many slots take: three quarters.
func room(capacity int) int { return capacity - capacity/4 }

// At returns the bytes of slot i.
func (s *Slots) At(i int) []byte { return s.Bytes[i*s.Stride:][:s.Stride] }

// HashAt returns the hash in slot i, which is 0 if it is free.
func (s *Slots) HashAt(i int) int64 { return (*Slot)(s.At(i)).Hash() }

// distance returns how many steps lead from one slot to another.
func (s *Slots) distance(from, to int) int { return (to - from) & (s.Capacity - 1) }

// FreeFrom returns the first free slot from i on.
func (s *Slots) FreeFrom(i int) (int, error) {
	for range s.Capacity {
		if s.HashAt(i) == 0 {
			return i, nil
		}
		i = s.Next(i)
	}
	return 0, errNoFreeSlot
}

func (f *Format) keyOf(slot []byte) []byte   { return slot[f.KeyOffset:][:f.Key.Size()] }
func (f *Format) valueOf(slot []byte) []byte { return slot[f.ValueOffset:][:f.Value.Size()] }

// find returns the slot that holds a key, or else the free one where it
// belongs. The table must have a free slot.
func (f *Format) find(s *Slots, hash int64, key []byte) (slot []byte, found bool) {
	for i := s.Home(hash); ; i = s.Next(i) {
		if at := s.HashAt(i); at == 0 || at == hash && bytes.Equal(f.keyOf(s.At(i)), key) {
			return s.At(i), at != 0
		}
	}
}

// Grow doubles a table.
func (tx *Tx) Grow() error {
	old := tx.Slots()
	return tx.rebuild(2*int64(old.Capacity), func(elements []byte) error {
		grown := newSlots(elements, old.Stride, old.Seeds)
		for i := range old.Capacity {
			if hash := old.HashAt(i); hash != 0 {
				free, err := grown.FreeFrom(grown.Home(hash))
				if err != nil {
					return err
				}
				copy(grown.At(free), old.At(i))
			}
		}
		return nil
	})
}

// Vacate frees a slot of s. Later keys that would be cut off from their homes
// move back, so there are no tombstones and deletions never slow a table.
func (tx *Tx) Vacate(s *Slots, hole int) {
	for i, left := s.Next(hole), s.Capacity-1; left > 0 && s.HashAt(i) != 0; i, left = s.Next(i), left-1 {
		if s.distance(s.Home(s.HashAt(i)), i) >= s.distance(hole, i) {
			tx.Touch(hole*s.Stride, s.Stride)
			copy(s.At(hole), s.At(i))
			hole = i
		}
	}
	tx.Touch(hole*s.Stride, s.Stride)
	clear(s.At(hole))
}
