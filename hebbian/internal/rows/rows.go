// Package rows keeps many growing lists in two arrays without pointers, which the garbage collector
// therefore never scans.
package rows

import (
	"math"

	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
)

// firstCapacity is the room that a row gets for its first item.
const firstCapacity = 8

// Rows is a numbered set of lists of fewer than 2**31 items each. The zero value has no rows.
type Rows[T any] struct {
	spans []span
	items []T // the rows in any order, and the gaps that rows left when they moved
}

type span struct {
	start            int
	length, capacity int32
}

// Split makes n rows out of items, which it keeps. Row i is the next length(i) of them.
func Split[T any](items []T, n int, length func(i int) int) Rows[T] {
	spans := huge.Make[span](n)
	start := 0
	for i := range spans {
		size := length(i)
		spans[i] = span{start, int32(size), int32(size)}
		start += size
	}
	return Rows[T]{spans, items}
}

// Len returns the number of rows.
func (r *Rows[T]) Len() int { return len(r.spans) }

// Add adds n empty rows.
func (r *Rows[T]) Add(n int) {
	used := len(r.spans)
	if used+n > cap(r.spans) {
		spans := huge.Make[span](max(used+n, 2*used))
		copy(spans, r.spans)
		r.spans = spans
	}
	r.spans = r.spans[:used+n]
}

// Row returns row i, which is valid until the next Extend of any row.
func (r *Rows[T]) Row(i int) []T {
	s := &r.spans[i]
	return r.items[s.start : s.start+int(s.length)]
}

// Truncate keeps the first n items of row i.
func (r *Rows[T]) Truncate(i, n int) { r.spans[i].length = int32(n) }

// Clear empties every row and keeps the memory.
func (r *Rows[T]) Clear() {
	for i := range r.spans {
		r.spans[i].length = 0
	}
}

// Extend adds an item to the end of row i and returns it, for the caller to overwrite.
func (r *Rows[T]) Extend(i int) *T {
	s := &r.spans[i]
	if s.length == s.capacity {
		r.move(s)
	}
	s.length++
	return &r.items[s.start+int(s.length)-1]
}

// move puts a full row at the end of the array, with twice the room.
func (r *Rows[T]) move(s *span) {
	room := int(min(max(firstCapacity, 2*int64(s.length)), math.MaxInt32))
	if room > cap(r.items)-len(r.items) {
		r.compact(room)
	}
	start := len(r.items)
	r.items = r.items[:start+room]
	copy(r.items[start:], r.items[s.start:s.start+int(s.length)])
	s.start, s.capacity = start, int32(room)
}

// compact moves the rows, in order and without gaps, to a new array with room for extra more items.
// It leaves as much free as it had to look at, which makes its cost a constant for each item added.
func (r *Rows[T]) compact(extra int) {
	used := 0
	for _, s := range r.spans {
		used += int(s.capacity)
	}
	items := huge.Make[T](2*used + len(r.spans) + extra)
	start := 0
	for i := range r.spans {
		s := &r.spans[i]
		copy(items[start:], r.Row(i))
		s.start = start
		start += int(s.capacity)
	}
	r.items = items[:used]
}
