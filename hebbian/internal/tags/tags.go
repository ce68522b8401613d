// Package tags numbers tag hashes and keeps their names, in memory without pointers.
package tags

import (
	"iter"
	"strings"

	"github.com/offsetmap/offsetmap/hebbian/internal/numbering"
)

// A Dictionary gives each hash it meets the next number from 0. A hash may lack a name, because a
// store's tables can outlive the file that held its names. The zero value is empty.
type Dictionary struct {
	numbering.Set
	names []extent        // by number, as far as the last that has one
	text  strings.Builder // every name, end to end; it only grows, so substrings of it stay valid
	named int
}

// An extent is a part of the text.
type extent struct{ start, end int }

var noName = extent{end: -1}

// Nameless returns the number of hashes without a name.
func (d *Dictionary) Nameless() int { return d.Len() - d.named }

// Register is Meet that also names the hash. The first name of a hash is the one that stays.
func (d *Dictionary) Register(hash int64, name string) int {
	id := d.Meet(hash)
	if d.Nameless() > 0 {
		d.setName(id, name)
	}
	return id
}

func (d *Dictionary) setName(id int, name string) {
	for len(d.names) <= id {
		d.names = append(d.names, noName)
	}
	if d.names[id] == noName {
		start := d.text.Len()
		d.text.Grow(len(name)) // doubles, where WriteString alone would grow by a quarter
		d.text.WriteString(name)
		d.names[id] = extent{start, d.text.Len()}
		d.named++
	}
}

// Name returns the name of a hash.
func (d *Dictionary) Name(hash int64) (name string, ok bool) {
	id, ok := d.ID(hash)
	if !ok {
		return "", false
	}
	return d.name(id)
}

func (d *Dictionary) name(id int) (name string, ok bool) {
	if id >= len(d.names) || d.names[id] == noName {
		return "", false
	}
	return d.text.String()[d.names[id].start:d.names[id].end], true
}

// Names yields the hashes that have names, in the order they were met.
func (d *Dictionary) Names() iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		for id := range d.names {
			if name, ok := d.name(id); ok && !yield(d.Key(id), name) {
				return
			}
		}
	}
}
