package withcgo

// #include <stdlib.h>
import "C"

import "unsafe"

func written() uint32 {
	p := C.calloc(1, 16)
	return *(*uint32)(unsafe.Add(p, 8)) // want `offset 8 `
}
