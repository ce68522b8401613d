package hebbian

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/offsetmap/offsetmap/internal/mapped"
)

// Errors to test for with [errors.Is].
var (
	// ErrClosed is returned by whatever would change or write a store after its Close.
	ErrClosed = mapped.ErrClosed
	// ErrLocked means that another process or store has the file open.
	ErrLocked = mapped.ErrLocked
	// ErrReadOnly is returned by Commit if the store was opened with [Config.ReadOnly].
	ErrReadOnly = mapped.ErrReadOnly
	// ErrNeedsRecovery means that a commit stopped midway. Close the store, if it is open, and open it
	// for writing: that finishes the commit or undoes it.
	ErrNeedsRecovery = mapped.ErrNeedsRecovery
)

var errNoFile = errors.New("hebbian: the store was not opened from a file, so there is none to commit to; use Save")

// backing is a store's file, which it may lack.
//
// A store works on a copy in memory, and is through with the file's mapping when Open, Commit or
// Verify returns. So no query can meet a fault, and nothing has to keep track of what changed.
type backing struct {
	writing sync.Mutex // held while the file is in use; taken before the store's own lock
	file    *mapped.File
	created time.Time
	repairs []string
}

// An image is the contents of a file: what write writes, then room up to size.
type image struct {
	size  int64
	write func(w io.Writer) error
}

func imageOf(parts ...[]byte) image {
	var size int64
	for _, part := range parts {
		size += int64(len(part))
	}
	return image{size, func(w io.Writer) error {
		for _, part := range parts {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (m image) writeFile(f *os.File) error {
	return errors.Join(m.write(mapped.Stream(f)), f.Truncate(m.size))
}

// openFile locks a file, first creating it if it is absent, and hands its contents to load.
func openFile(path string, cfg *Config, create func(*os.File) error, load func(*mapped.File) error) (*mapped.File, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	options := mapped.Options{ReadOnly: cfg.ReadOnly}
	if !cfg.ReadOnly {
		options.Create = create
	}
	file, err := mapped.Open(path, options)
	if err != nil {
		return nil, err
	}
	if err := load(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// read hands the committed contents of a file to decode.
func read(file *mapped.File, decode func(data []byte) error) error {
	return file.View(func(data []byte) error {
		if len(data) == 0 {
			return readError(file.Path(), errors.New("the file is empty, as Spector leaves it when a save is interrupted"))
		}
		return readError(file.Path(), decode(data))
	})
}

func readError(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); named || err == nil {
		return err
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}

// isOwn reports whether path leads to the store's open file.
func (b *backing) isOwn(path string) bool { return b.file != nil && b.file.Is(path) }

// save replaces the file at path, which may be the store's own, with what write writes.
func (b *backing) save(path string, write func(*os.File) error) error {
	if b.isOwn(path) {
		return b.file.Replace(write)
	}
	return mapped.Save(path, mapped.Options{}, write)
}

// checkCommit returns the reason why the store cannot commit, if there is one.
func (b *backing) checkCommit(closed bool, cfg *Config) error {
	switch {
	case closed:
		return ErrClosed
	case b.file == nil:
		return errNoFile
	case cfg.ReadOnly:
		return &fs.PathError{Op: "commit", Path: b.file.Path(), Err: ErrReadOnly}
	}
	return nil
}

// commit makes the image the file's contents. Only what differs goes through the journal, unless that
// is so much that writing a new file once is cheaper than writing the changes twice.
func (b *backing) commit(m image) error {
	err := b.file.Update(func() error {
		if err := b.file.Resize(m.size); err != nil {
			return err
		}
		return m.write(&patcher{file: b.file, budget: max(m.size/2, minPatchBudget)})
	})
	if errors.Is(err, errOverBudget) {
		return b.file.Replace(m.writeFile)
	}
	return err
}

const (
	patchUnit = 4 << 10
	// minPatchBudget is what the journal writes in the time that making and renaming a file takes.
	minPatchBudget = 256 << 10
)

var errOverBudget = errors.New("too much has changed for the journal")

// A patcher writes over a file's working copy from its start, and touches only the parts that differ.
type patcher struct {
	file   *mapped.File
	offset int
	budget int64
}

func (p *patcher) Write(data []byte) (int, error) {
	working := p.file.Bytes()
	for part := range slices.Chunk(data, patchUnit) {
		if old := working[p.offset : p.offset+len(part)]; !bytes.Equal(old, part) {
			if p.budget -= int64(len(part)); p.budget < 0 {
				return 0, errOverBudget
			}
			p.file.Touch(p.offset, len(part))
			copy(old, part)
		}
		p.offset += len(part)
	}
	return len(data), nil
}

func (b *backing) closeFile() error {
	if b.file == nil {
		return nil
	}
	file := b.file
	b.file = nil
	return file.Close()
}

// findings are sentences about damage.
type findings []string

// count adds a finding whose format has one %d, unless n is 0.
func (f *findings) count(n int, format string) {
	if n > 0 {
		*f = append(*f, fmt.Sprintf(format, n))
	}
}

// err returns the findings about a place as one error, or nil if there are none.
func (f findings) err(place string) (err error) {
	for _, finding := range f {
		err = errors.Join(err, fmt.Errorf("hebbian: %s: %s", place, finding))
	}
	return err
}
