package accessors

import "unsafe"

// cast treats the bytes as Go structs, which here have the slot's layout. Nothing
// is faster, but it needs an aligned address and the host's byte order.
type cast []EdgeSlotValue

func openCast(b []byte) table {
	// Sound because the struct has no pointers, and a large allocation is aligned.
	return cast(unsafe.Slice((*EdgeSlotValue)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/EdgeSlotSize))
}

func (t cast) scan() (sum int64) {
	for i := range t {
		if e := &t[i]; e.Flags&occupied != 0 {
			sum += score(e.Source, e.Weight, e.LastActivated, e.Activations)
		}
	}
	return sum
}

func (t cast) read(order []int32) (sum int64) {
	for _, i := range order {
		e := &t[i]
		sum += score(e.Source, e.Weight, e.LastActivated, e.Activations)
	}
	return sum
}

func (t cast) update(order []int32, now int64) {
	for _, i := range order {
		e := &t[i]
		e.Weight = strengthened(e.Weight)
		e.LastActivated = now
		e.Activations++
	}
}

func (t cast) load(dst []EdgeSlotValue) {
	for i := range dst {
		dst[i] = t[i]
	}
}

func (t cast) store(src []EdgeSlotValue) {
	for i := range src { //nolint:staticcheck // the row is about one record at a time
		t[i] = src[i]
	}
}
