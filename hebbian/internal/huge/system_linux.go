package huge

import "golang.org/x/sys/unix"

func advise(b []byte) {
	// Only a hint: a kernel without huge pages refuses it, and the array works as well.
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE)
}

// granted asks for the memory as the runtime would, and gives it back untouched.
func granted(size int) bool {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.Munmap(b) == nil
}
