package schema

import (
	"errors"
	"io"
	"os"
)

// Read reads a document, but no further than Parse needs to refuse one that is too large.
func Read(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, MaxSize+1)) }

// ReadFile is Read on a file.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := Read(f)
	return text, errors.Join(err, f.Close())
}
