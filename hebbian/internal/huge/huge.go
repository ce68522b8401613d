// Package huge allocates large arrays that are read at random.
package huge

import (
	"fmt"
	"math"
	"unsafe"
)

// threshold is the size from which an array holds a whole huge page of the common processors.
const threshold = 4 << 20

// Make is make([]T, n) for a T without pointers, on huge pages where the system offers them.
// They spare a lookup in a big table its page-table walk, and a first pass most of its page faults.
func Make[T any](n int) []T {
	items := make([]T, n)
	if b := Bytes(items); len(b) >= threshold {
		advise(b)
	}
	return items
}

// MakeTable is Make for an array whose every page is about to be read and then written. A small page
// would fault for each of the two, so it is written now.
func MakeTable[T any](n int) []T {
	items := Make[T](n)
	if len(Bytes(items)) < threshold {
		clear(items)
	}
	return items
}

// Check returns an error if the system would refuse n items, which in Make ends the process.
func Check[T any](n int) error {
	size := int64(n) * int64(unsafe.Sizeof(*new(T)))
	if size > math.MaxInt || size >= threshold && !granted(int(size)) {
		return fmt.Errorf("that needs %d MiB of memory, which the system refuses", size>>20)
	}
	return nil
}

// Extend lengthens items to n, doubling its room if there is too little. What it adds is zero, unless
// items was shortened before.
func Extend[T any](items []T, n int) []T {
	if n > cap(items) {
		larger := Make[T](max(n, 2*len(items)))
		copy(larger, items)
		items = larger
	}
	return items[:n]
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
