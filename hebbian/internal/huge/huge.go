// Package huge allocates large arrays that are read at random.
package huge

import "unsafe"

// pageSize is the size of a huge page on the common processors. A smaller array cannot hold one.
const pageSize = 2 << 20

// Make is make([]T, n) for a T without pointers, on huge pages where the system offers them.
// They spare a lookup in a big table its page-table walk, and a first pass most of its page faults.
func Make[T any](n int) []T {
	items := make([]T, n)
	if b := Bytes(items); len(b) >= 2*pageSize {
		advise(b)
	}
	return items
}

// Clone is slices.Clone by way of Make.
func Clone[T any](items []T) []T {
	clone := Make[T](len(items))
	copy(clone, items)
	return clone
}

// Bytes returns the memory of items, whose type must hold no pointers.
func Bytes[T any](items []T) []byte {
	// Sound because the result covers exactly the slice's own elements, and keeps them alive.
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), uintptr(len(items))*unsafe.Sizeof(*new(T)))
}
