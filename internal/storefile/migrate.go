package storefile

import (
	"bufio"
	"cmp"
	"fmt"
	"io/fs"
	"os"

	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/mapped"
)

// Migration says how [Migrate] is to change a store.
type Migration struct {
	// Target returns the new format, given the old.
	Target func(old *Format) (*Format, error)
	// Plan returns the conversion between two types.
	Plan func(before, after *layout.Type) (Convert, error)
	// AllowLoss lets one of several keys stand for all, where they become equal.
	AllowLoss bool
	// Progress, if not nil, is told how many of the old file's elements are done.
	Progress func(done, total int64)
	// Files says how to open the two files.
	Files mapped.Options
}

// Convert fills dst from the whole records in src. An error comes with the index of the record at fault.
type Convert func(dst, src []byte) (int, error)

// Migrate writes the store at from, with new types, to the file at to. That
// appears whole or not at all, and may be the same file.
func Migrate(from, to string, m Migration) error {
	inPlace := sameFile(from, to)
	reading := m.Files
	if reading.ReadOnly = !inPlace; inPlace {
		from = to // of two hard links, this is the one to replace
	}
	s, err := Open(from, nil, reading)
	if err != nil {
		return err
	}
	// No View is needed: nobody else has s, and the lock keeps writers out.
	err = mapped.Guard(func() error {
		job, err := m.prepare(s)
		switch {
		case err != nil:
			return err
		case inPlace:
			return s.file.Replace(job.write)
		default:
			return mapped.Save(to, m.Files, job.write)
		}
	})
	if _, named := err.(*fs.PathError); err != nil && !named { //nolint:errorlint // a name deeper in may be another file's
		err = &fs.PathError{Op: "migrate", Path: from, Err: err}
	}
	return cmp.Or(err, s.Close())
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// migrator is a Migration of one file.
type migrator struct {
	Migration
	source        *mapped.File
	old           Contents
	before, after *Format
	key, value    Convert
}

func (m Migration) prepare(s *Store) (*migrator, error) {
	job := &migrator{Migration: m, source: s.file, before: s.Format}
	var err error
	if job.after, err = m.Target(s.Format); err != nil {
		return nil, err
	}
	if err = s.isKind(job.after.Kind); err != nil {
		return nil, err
	}
	if job.value, err = m.Plan(s.Value.Type, job.after.Value.Type); err != nil {
		return nil, err
	}
	if s.Kind == Table {
		if job.key, err = m.Plan(s.Key.Type, job.after.Key.Type); err != nil {
			return nil, fmt.Errorf("key: %w", err)
		}
	}
	if job.old, err = locate(s.file.Bytes()); err != nil {
		return nil, err
	}
	// Damage must not be carried over into a file that looks whole.
	return job, s.Verify(job.old)
}

func (m *migrator) write(file *os.File) error {
	write := m.writeList
	if m.after.Kind == Table {
		write = m.writeTable
	}
	// An input that was cut within a page reads as zeros, which a View finds out.
	return m.source.View(func([]byte) error { return write(file) })
}

func (m *migrator) report(done, total int) {
	if m.Progress != nil {
		m.Progress(int64(done), int64(total))
	}
}

// writeList writes records, or a graph's rows and edges.
func (m *migrator) writeList(file *os.File) error {
	count, capacity := m.old.Count(), m.old.Count()
	if m.after.Kind == Graph {
		capacity = m.old.Capacity()
	}
	p, err := m.after.preamble(int64(capacity), int64(count), &m.old)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, writeBuffer)
	p.write(w, int64(len(m.old.Rows)), func() {
		for i := range m.old.Rows {
			_, _ = w.Write(m.old.Rows[i][:])
		}
	})
	if err := w.Flush(); err != nil {
		return err
	}
	from, to := m.before.Stride, m.after.Stride
	batch := max(1, writeBuffer/to)
	buffer := make([]byte, min(batch, count)*to)
	for done := 0; done < count; {
		n := min(batch, count-done)
		if i, err := m.value(buffer[:n*to], m.old.Elements[done*from:][:n*from]); err != nil {
			return fmt.Errorf("%s[%d]: %w", m.before.ListName(), done+i, err)
		}
		if _, err := file.Write(buffer[:n*to]); err != nil {
			return err
		}
		done += n
		m.report(done, count)
	}
	return nil
}

// writeTable writes the smallest table that holds the keys.
func (m *migrator) writeTable(file *os.File) error {
	capacity := minSlots
	for m.old.Count() > room(capacity) {
		capacity *= 2
	}
	p, err := m.after.preamble(int64(capacity), 0, &m.old)
	if err != nil {
		return err
	}
	return mapped.Fill(file, p.end, m.Files, func(data []byte) error {
		copy(data, p.bytes)
		c, err := locate(data)
		if err != nil {
			return err
		}
		count, err := m.rehash(c.Slots())
		c.Header.SetCount(count)
		c.seal()
		return err
	})
}

// rehash converts each key and value, puts them in the new slots, and returns how many it put there.
func (m *migrator) rehash(slots Slots) (count int64, err error) {
	old, entry := m.old.Slots(), make([]byte, m.after.Stride)
	key, value := m.after.keyOf(entry), m.after.valueOf(entry)
	batch := max(1, writeBuffer/old.Stride)
	for i := range old.Capacity {
		if i%batch == 0 {
			m.report(i, old.Capacity)
		}
		if old.HashAt(i) == 0 {
			continue
		}
		if _, err := m.key(key, m.before.keyOf(old.At(i))); err != nil {
			return 0, fmt.Errorf("slots[%d].key: %w", i, err)
		}
		if _, err := m.value(value, m.before.valueOf(old.At(i))); err != nil {
			return 0, fmt.Errorf("slots[%d].value: %w", i, err)
		}
		if m.after.Slack != nil {
			m.after.Slack.Zero(key)
		}
		hash := slots.Seeds.Hash(key)
		(*Slot)(entry).SetHash(hash)
		if slot, found := m.after.find(&slots, hash, key); !found {
			copy(slot, entry)
			count++
		} else if !m.AllowLoss {
			return 0, fmt.Errorf("slots[%d].key: it becomes equal to an earlier key, so one of their values would be lost", i)
		}
	}
	m.report(old.Capacity, old.Capacity)
	return count, nil
}
