// Package tags numbers tag hashes and keeps their names, in memory without pointers.
package tags

import (
	"iter"
	"strings"
)

// A Dictionary gives each hash it meets the next number from 0. A hash may lack a name, because a
// store's tables can outlive the file that held its names. The zero value is empty.
type Dictionary struct {
	ids      map[int64]int32
	entries  []entry
	text     strings.Builder // every name, end to end; it only grows, so substrings of it stay valid
	nameless int
}

type entry struct {
	hash       int64
	start, end int // in text; end is noName for a hash without a name
}

const noName = -1

// Reserve empties the dictionary and makes room for n hashes.
func (d *Dictionary) Reserve(n int) {
	*d = Dictionary{ids: make(map[int64]int32, n), entries: make([]entry, 0, n)}
}

// Len returns the number of hashes.
func (d *Dictionary) Len() int { return len(d.entries) }

// Nameless returns the number of hashes without a name.
func (d *Dictionary) Nameless() int { return d.nameless }

// ID returns the number of a hash that the dictionary has met.
func (d *Dictionary) ID(hash int64) (id int, ok bool) {
	number, ok := d.ids[hash]
	return int(number), ok
}

// Meet returns the number of a hash, adding it without a name if it is new.
func (d *Dictionary) Meet(hash int64) int {
	if id, ok := d.ID(hash); ok {
		return id
	}
	if d.ids == nil {
		d.ids = map[int64]int32{}
	}
	id := len(d.entries)
	d.ids[hash] = int32(id)
	d.entries = append(d.entries, entry{hash: hash, end: noName})
	d.nameless++
	return id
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
