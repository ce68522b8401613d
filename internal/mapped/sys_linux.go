package mapped

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// allocate sets blocks aside for the bytes between the end of f and size.
func allocate(f *os.File, size int64) error {
	info, err := f.Stat()
	if err != nil || size <= info.Size() {
		return err
	}
	err = uninterrupted(func() error {
		return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, info.Size(), size-info.Size())
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		// A call that ran out of space keeps what it got, and so the disk full.
		return errors.Join(err, f.Truncate(info.Size()))
	}
	return nil
}

// syncData leaves out the file's times, which saves the file system a commit of its own.
func syncData(f *os.File) error {
	return pathError("sync", f.Name(), uninterrupted(func() error { return unix.Fdatasync(int(f.Fd())) }))
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// dropPrivate turns pages of a private mapping back into views of the file,
// and reports whether it could.
func dropPrivate(pages []byte) bool { return unix.Madvise(pages, unix.MADV_DONTNEED) == nil }
