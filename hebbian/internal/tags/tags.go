// Package tags numbers tag hashes and keeps their names, in memory without pointers.
package tags

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
)

// A Dictionary gives each hash it meets the next number from 0. A hash may lack a name, because a
// store's tables can outlive the file that held its names. The zero value is empty.
type Dictionary struct {
	// cells is a linearly probed table, at most half full. Every new pair and every sequence looks up
	// two hashes, and a map, which would hash them again, takes longer than all the rest.
	cells    []cell
	entries  []entry
	text     strings.Builder // every name, end to end; it only grows, so substrings of it stay valid
	nameless int
}

type cell struct {
	hash  int64
	count int32 // the hash's number plus 1, or 0 in a free cell
}

type entry struct {
	hash       int64
	start, end int // in text; end is noName for a hash without a name
}

const noName = -1

// salt keeps a file from choosing hashes that all start in one cell.
var salt = rand.Uint64()

// find returns the cell of a hash, or the free one where it belongs. There must be cells.
func (d *Dictionary) find(hash int64) *cell {
	const odd = 0xD6E8FEB86659FD93
	high, low := bits.Mul64(uint64(hash)^salt, odd)
	for i := int(high ^ low); ; i++ {
		if c := &d.cells[i&(len(d.cells)-1)]; c.hash == hash || c.count == 0 {
			return c
		}
	}
}

// Grow makes room for n more hashes.
func (d *Dictionary) Grow(n int) {
	const fewest = 16
	d.entries = slices.Grow(d.entries, n)
	if need := 2 * (len(d.entries) + n); need > len(d.cells) {
		d.cells = huge.Make[cell](1 << bits.Len(uint(max(need, fewest)-1)))
		for id, e := range d.entries {
			*d.find(e.hash) = cell{e.hash, int32(id + 1)}
		}
	}
}

// Len returns the number of hashes.
func (d *Dictionary) Len() int { return len(d.entries) }

// Nameless returns the number of hashes without a name.
func (d *Dictionary) Nameless() int { return d.nameless }

// ID returns the number of a hash that the dictionary has met.
func (d *Dictionary) ID(hash int64) (id int, ok bool) {
	if len(d.cells) == 0 {
		return 0, false
	}
	count := d.find(hash).count
	return int(count) - 1, count > 0
}

// Meet returns the number of a hash, adding it without a name if it is new.
func (d *Dictionary) Meet(hash int64) int {
	if id, ok := d.ID(hash); ok {
		return id
	}
	d.Grow(1)
	d.entries = append(d.entries, entry{hash: hash, end: noName})
	*d.find(hash) = cell{hash, int32(len(d.entries))}
	d.nameless++
	return len(d.entries) - 1
}

// Register is Meet that also names the hash. The first name of a hash is the one that stays.
func (d *Dictionary) Register(hash int64, name string) int {
	id := d.Meet(hash)
	if d.nameless > 0 && d.entries[id].end == noName {
		start := d.text.Len()
		d.text.Grow(len(name)) // doubles, where WriteString alone would grow by a quarter
		d.text.WriteString(name)
		d.entries[id] = entry{hash, start, d.text.Len()}
		d.nameless--
	}
	return id
}

// Name returns the name of a hash.
func (d *Dictionary) Name(hash int64) (name string, ok bool) {
	id, ok := d.ID(hash)
	if !ok {
		return "", false
	}
	return d.name(d.entries[id])
}

func (d *Dictionary) name(e entry) (name string, ok bool) {
	if e.end == noName {
		return "", false
	}
	return d.text.String()[e.start:e.end], true
}

// Names yields the hashes that have names, in the order they were met.
func (d *Dictionary) Names() iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		for _, e := range d.entries {
			if name, ok := d.name(e); ok && !yield(e.hash, name) {
				return
			}
		}
	}
}
