package pointers

import "unsafe"

const size = 40

type edge struct{ from, to uint64 }

func literals(p unsafe.Pointer, b []byte, i uintptr) unsafe.Pointer {
	_ = *(*uint64)(unsafe.Add(p, 24))                       // want `offset 24 in unsafe.Add\(p, 24\);`
	_ = (*edge)(unsafe.Add(p, i*16))                        // want `stride 16 `
	_ = *(*uint32)(unsafe.Pointer(uintptr(p) + i*40 + 8))   // want `stride 40 and offset 8 `
	_ = *(*uint32)(unsafe.Pointer(&b[12]))                  // want `offset 12 in b\[12\];`
	_ = *(*uint32)(unsafe.Pointer(&b[20:][0]))              // want `offset 20 `
	_ = *(*uint32)(unsafe.Pointer(unsafe.SliceData(b[4:]))) // want `offset 4 `
	address := uintptr(p) + 32                              // want `offset 32 `
	_ = (*edge)(unsafe.Pointer(address))
	_ = uintptr(unsafe.Add(p, 2)) // want `offset 2 `
	return unsafe.Add(p, 16)      // want `offset 16 `
}

func accepted(p unsafe.Pointer, b []byte, words []uint64, i uintptr) {
	_ = unsafe.Add(p, size)
	_ = unsafe.Add(p, i*unsafe.Sizeof(edge{})+unsafe.Offsetof(edge{}.to))
	_ = unsafe.Pointer(uintptr(p) + 2*unsafe.Sizeof(edge{}))
	_ = unsafe.Pointer((uintptr(p) + 7) &^ 7)
	_ = unsafe.Pointer(&b[0])
	_ = unsafe.Pointer(&words[3])
	_ = unsafe.Pointer(uintptr(0x1000 + 8))
	_ = uintptr(unsafe.Pointer(&b[len(b)-1]))
	_ = *(*uint32)(unsafe.Add(p, i*4))
	word := unsafe.Add(p, i*8)
	_ = *(*uint64)(word)
}

func cursor(p unsafe.Pointer) {
	for *(*uint16)(p) != 0 {
		p = unsafe.Add(p, 2)
	}
	p = unsafe.Add(p, 6) // want `stride 6 `
}

func generic[T any](p unsafe.Pointer) *T {
	return (*T)(unsafe.Add(p, 8)) // want `offset 8 `
}
