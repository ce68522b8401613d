package hebbian

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/offsetmap/offsetmap/bench/harness"
)

// A store is what both types have.
type store interface {
	Save(path string) error
	Commit() error
	io.Closer
}

// fileOf saves a store, whose file must be as large as Spector's was.
func fileOf(r *harness.Row, s store, size int64) (path string) {
	path = filepath.Join(r.TempDir(), "store")
	r.Check(s.Save(path))
	info, err := os.Stat(path)
	r.Check(err)
	expect(r, "the size of the file", info.Size(), size)
	r.Rounds(slowRounds)
	return path
}

// save compares Save with writing and syncing as many bytes, which is what the disk allows.
func save(r *harness.Row, s store, size int64) *harness.Contender {
	path := fileOf(r, s, size)
	data, err := os.ReadFile(path)
	r.Check(err)
	ours := r.Once(ourName, func(timed func(func())) {
		r.Check(os.Remove(path))
		timed(func() { r.Check(s.Save(path)) })
	})
	r.Ratio(ours, r.Once("write and sync", func(timed func(func())) {
		r.Check(os.Remove(path))
		timed(func() {
			f, err := os.Create(path)
			r.Check(err)
			_, err = f.Write(data)
			r.Check(errors.Join(err, f.Sync(), f.Close()))
		})
	}))
	return ours
}

// load compares opening a store with reading its file.
func load[S store](r *harness.Row, s S, size int64, open func(path string) (S, error)) *harness.Contender {
	path := fileOf(r, s, size)
	ours := r.Once(ourName, func(timed func(func())) {
		var opened S
		var err error
		timed(func() { opened, err = open(path) })
		r.Check(err)
		r.Check(opened.Close())
	})
	r.Ratio(ours, r.Once("os.ReadFile", func(timed func(func())) {
		timed(func() {
			_, err := os.ReadFile(path)
			r.Check(err)
		})
	}))
	return ours
}

// commit measures making one small change durable.
func commit[S store](r *harness.Row, s S, size int64, open func(path string) (S, error), change func(S) error) *harness.Contender {
	opened, err := open(fileOf(r, s, size))
	r.Check(err)
	r.Cleanup(opened.Close)
	return r.Once(ourName, func(timed func(func())) {
		r.Check(change(opened))
		timed(func() { r.Check(opened.Commit()) })
	})
}
