package exchange

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

var folder = flag.String("folder", "", "where the processors leave their files (default: a new folder)")

// A kind of file is written with fixed contents, which read expects to find.
var kinds = map[string]struct {
	write, read func(t *testing.T, path string)
}{
	"plain":        {writePlain, readPlain},
	"records":      {writeRecords, readRecords},
	"table":        {writeTable, readTable},
	"graph":        {writeGraph, readGraph},
	"coactivation": {writeCoActivation, readCoActivation},
	"hebbian":      {writeHebbian, readHebbian},
}

func TestFilesOfEveryProcessorOpenHere(t *testing.T) {
	dir := cmp.Or(*folder, t.TempDir())
	own := filepath.Join(dir, runtime.GOARCH)
	check(t, os.RemoveAll(own))
	check(t, os.Mkdir(own, 0o700))
	writers, err := os.ReadDir(dir)
	check(t, err)
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			kind.write(t, filepath.Join(own, name))
			for _, writer := range writers {
				t.Run(writer.Name(), func(t *testing.T) { kind.read(t, filepath.Join(dir, writer.Name(), name)) })
			}
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}
