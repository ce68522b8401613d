package mapped

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// maxStream bounds an input that has to be read into memory, since it may never end.
const maxStream = 1 << 30

// Read calls fn with the bytes of the file at path, mapped read-only and valid
// until fn returns. If the file is cut short meanwhile, the result is
// [ErrFault] and not a crash. What cannot be mapped, such as a pipe, is read
// into memory, up to 1 GiB.
func Read(path string, fn func(data []byte) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // nothing was written
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return pathError("read", path, errors.New("is a directory"))
	}
	// Seeking also finds the size of a block device, which Stat does not.
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return readStream(f, fn)
	}
	data, err := mapFile(f, size, readOnly)
	if err != nil {
		return err
	}
	defer func() { _ = unmap(&data) }() // cannot fail for a whole mapping
	err = Guard(func() error { return fn(data) })
	if errors.Is(err, ErrFault) {
		return pathError("read", path, err)
	}
	return err
}

func readStream(f *os.File, fn func(data []byte) error) error {
	data, err := io.ReadAll(io.LimitReader(f, maxStream+1))
	if err != nil {
		return err
	}
	if len(data) > maxStream {
		return pathError("read", f.Name(), fmt.Errorf("a stream may have %d bytes; save it to a file first", maxStream))
	}
	return fn(data)
}
