package mapped

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// renamesOpenFiles says whether a file can be moved or replaced while it is open.
const renamesOpenFiles = false

func mapView(f *os.File, size int, how access) ([]byte, error) {
	protect, desired := uint32(windows.PAGE_READWRITE), uint32(windows.FILE_MAP_WRITE)
	switch how {
	case readOnly:
		protect, desired = windows.PAGE_READONLY, windows.FILE_MAP_READ
	case copyOnWrite:
		protect, desired = windows.PAGE_WRITECOPY, windows.FILE_MAP_COPY
	case writeThrough:
	}
	section, err := windows.CreateFileMapping(windows.Handle(f.Fd()), nil, protect, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(section) }() // the view keeps the section alive
	addr, err := windows.MapViewOfFile(section, desired, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	// Sound: addr is the start of size mapped bytes that the Go heap does not own.
	return unsafe.Slice((*byte)(unsafe.Add(nil, addr)), size), nil
}

func address(view []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(view))) }

func unmapView(view []byte) error { return windows.UnmapViewOfFile(address(view)) }

func flushView(view []byte) error { return windows.FlushViewOfFile(address(view), 0) }

// lockedByte lies past the end of any file, because a Windows lock also bars reads and writes.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: math.MaxInt32} }

// tryLock locks f unless another open file holds a lock that is in the way.
func tryLock(f *os.File, exclusive bool) (bool, error) {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, lockedByte())
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

func unlock(f *os.File) error {
	return windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, lockedByte())
}

// syncDir does nothing: Windows offers no such call, and NTFS logs changes of names in order.
func syncDir(string) error { return nil }

// copyOwner does nothing: a new file takes its rights from its directory.
func copyOwner(*os.File, fs.FileInfo) {}
