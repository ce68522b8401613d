package mapped

import (
	"errors"
	"io/fs"
	"os"
)

// Disk is every call by which this package changes what a disk holds. Tests
// put a layer over [OS] to fail a call, or to cut the power after one.
type Disk interface {
	// Open opens or creates a file, as [os.OpenFile] does.
	Open(path string, flag int, perm fs.FileMode) (*os.File, error)
	// WriteAt writes all of data.
	WriteAt(f *os.File, data []byte, offset int64) error
	// Resize sets a file's size. Where the system can, it sets blocks aside
	// for the bytes gained, so that a full disk shows here and not later.
	Resize(f *os.File, size int64) error
	// Sync makes a file's contents and size durable.
	Sync(f *os.File) error
	// Rename moves a file over another.
	Rename(from, to string) error
	// Remove removes a file. One that is absent is no error.
	Remove(path string) error
	// SyncDir makes the names in a directory durable.
	SyncDir(dir string) error
}

// OS is the operating system's [Disk].
type OS struct{}

// Open implements [Disk].
func (OS) Open(path string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, perm)
}

// WriteAt implements [Disk].
func (OS) WriteAt(f *os.File, data []byte, offset int64) error {
	_, err := f.WriteAt(data, offset)
	return err
}

// Resize implements [Disk].
func (OS) Resize(f *os.File, size int64) error {
	if err := allocate(f, size); err != nil {
		return pathError("allocate", f.Name(), err)
	}
	return f.Truncate(size)
}

// Sync implements [Disk].
func (OS) Sync(f *os.File) error { return syncData(f) }

// Rename implements [Disk].
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements [Disk].
func (OS) Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SyncDir implements [Disk].
func (OS) SyncDir(dir string) error { return syncDir(dir) }

// pathError names the operation and the file in err, which may be nil.
func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}
