package huge

import "golang.org/x/sys/unix"

func advise(b []byte) {
	// Only a hint: a kernel without huge pages refuses it, and the array works as well.
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE)
}
