package mapped

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"testing"
)

func TestStreamWritesEveryPiece(t *testing.T) {
	want := make([]byte, 2*streamPiece+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	path := tempPath(t)
	var w *stream
	err := WriteFile(path, func(f *os.File) error {
		w = &stream{file: f}
		for _, part := range [][]byte{want[:3], nil, want[3:]} {
			if n, err := w.Write(part); n != len(part) || err != nil {
				t.Errorf("wrote %d of %d bytes: %v", n, len(part), err)
			}
		}
		return nil
	})
	got, readErr := os.ReadFile(path)
	if err := errors.Join(err, readErr); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the file has other bytes (%d of %d): %v", len(got), len(want), err)
	}
	if n, err := w.Write(want); n != 0 || !errors.Is(err, os.ErrClosed) {
		t.Errorf("writing to a closed file gave %d, %v", n, err)
	}
}
