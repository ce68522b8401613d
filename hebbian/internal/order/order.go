// Package order sorts by rank, highest first, keeping equal ranks in the order of their positions.
//
// Rank and position share one integer, so that a comparison is one instruction and need not branch.
package order

import (
	"math"
	"math/bits"
	"slices"
)

// A Key is a rank and a position. Ascending keys are descending ranks.
type Key uint64

// Short is the most keys that are sorted by comparing every one with every other.
const Short = 32

const (
	positionBits = 32
	digitBits    = 8
	digits       = 32 / digitBits
)

// ByCount makes the key of a count that is not negative.
func ByCount(count int32, position int) Key {
	return Key(^uint32(count))<<positionBits | Key(uint32(position))
}

// ByWeight makes the key of a weight that is not negative: such floats sort as their bits do.
func ByWeight(weight float32, position int) Key {
	return ByCount(int32(math.Float32bits(weight)), position)
}

// Weight returns the weight that the key was made with.
func (k Key) Weight() float32 { return math.Float32frombits(^uint32(k >> positionBits)) }

// Position returns the position that the key was made with.
func (k Key) Position() int { return int(uint32(k)) }

// Sort sorts keys with distinct positions.
func Sort(keys []Key) {
	if len(keys) > Short {
		slices.Sort(keys)
		return
	}
	// A short list costs a comparison sort more in wrongly guessed branches than this in steps.
	var sorted [Short]Key
	for _, key := range keys {
		var smaller uint64
		for _, other := range keys {
			_, borrow := bits.Sub64(uint64(other), uint64(key), 0)
			smaller, _ = bits.Add64(smaller, 0, borrow)
		}
		sorted[smaller%Short] = key
	}
	copy(keys, sorted[:])
}

// A Top keeps the first few of the keys that it is given, in time that is linear in their number.
type Top struct {
	n, used int
	bar     Key // no later key can be among the first n
	keys    []Key
}

// NewTop returns a Top for the first n of at most so many keys. It uses buffer if that is large enough.
func NewTop(n, of int, buffer []Key) Top {
	n = min(n, of)
	keys := slices.Grow(buffer[:0], n+min(n, of-n))
	return Top{n: n, bar: ^Key(0), keys: keys[:cap(keys)]}
}

// Add offers a key.
func (t *Top) Add(key Key) {
	if key > t.bar {
		return
	}
	if t.used == len(t.keys) {
		t.bar, t.used = t.Sorted()[t.n-1], t.n
	}
	t.keys[t.used] = key
	t.used++
}

// Sorted returns the keys that are kept.
func (t *Top) Sorted() []Key {
	Sort(t.keys[:t.used])
	return t.keys[:min(t.n, t.used)]
}

// SortLong sorts keys whose positions ascend, in linear time. It overwrites spare, which is as long as keys.
func SortLong(keys, spare []Key) {
	if len(keys) <= Short {
		Sort(keys)
		return
	}
	var starts [digits][1 << digitBits]uint32
	for _, key := range keys {
		rank := key >> positionBits
		starts[0][byte(rank)]++
		starts[1][byte(rank>>digitBits)]++
		starts[2][byte(rank>>(2*digitBits))]++
		starts[3][byte(rank>>(3*digitBits))]++
	}
	var a, b, c, d uint32
	for i := range starts[0] {
		starts[0][i], a = a, a+starts[0][i]
		starts[1][i], b = b, b+starts[1][i]
		starts[2][i], c = c, c+starts[2][i]
		starts[3][i], d = d, d+starts[3][i]
	}
	// An even number of passes ends in the caller's slice.
	for digit := range digits {
		next, shift := &starts[digit], uint(positionBits+digit*digitBits)%64
		for _, key := range keys {
			bucket := byte(key >> shift)
			spare[next[bucket]] = key
			next[bucket]++
		}
		keys, spare = spare, keys
	}
}
