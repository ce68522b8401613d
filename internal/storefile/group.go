package storefile

import "math/bits"

// A used slot's tag is the low byte of its key's hash, with the top bit set.
const (
	freeTag = 0
	usedBit = 0x80

	bitsPerTag = 8
	everyByte  = 0x0101010101010101
	usedBits   = usedBit * everyByte
)

// Tag returns the tag of a key with this hash.
func Tag(hash uint64) byte { return byte(hash) | usedBit }

// Members is some slots of a group: those whose byte has its top bit set.
type Members uint64

// Free returns the slots that hold no key.
func (r *Group) Free() Members { return Members(^r.Tags() & usedBits) }

// Like returns every slot that has the tag of this hash, and now and then another that is used.
func (r *Group) Like(hash uint64) Members {
	// The bytes that are equal become zero, and borrow when 1 is taken from them.
	differences := r.Tags() ^ uint64(Tag(hash))*everyByte
	return Members((differences - everyByte) &^ differences & usedBits)
}

// First returns the place in its group of the first member.
func (m Members) First() int { return bits.TrailingZeros64(uint64(m)) / bitsPerTag }

// Nearest returns the place of the first member from a given place on, going round.
func (m Members) Nearest(place int) int {
	return (place + Members(bits.RotateLeft64(uint64(m), -place*bitsPerTag)).First()) % GroupSize
}

// Rest returns all members but the first.
func (m Members) Rest() Members { return m & (m - 1) }
