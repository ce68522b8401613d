package stores

import (
	"errors"
	"runtime"
	"sync"

	"github.com/offsetmap/offsetmap/bench/harness"
	"github.com/offsetmap/offsetmap/store"
)

const (
	timesLarger = 10
	// same is what noise may leave of a ratio of 1.
	same = 1.1
)

// growthRows declares what must not depend on the size of a file.
func growthRows(s *harness.Suite, count int) {
	closedTable := func(count int) string {
		path := tempFile(s)
		t, err := store.OpenTable[Key, Tally](path)
		s.Check(err)
		s.Check(errors.Join(fill(t, randomKeys(count, 1)), t.Close()))
		return path
	}
	paths := sync.OnceValues(func() (string, string) { return closedTable(count), closedTable(timesLarger * count) })
	compare := func(add func(r *harness.Row, name, path string) *harness.Contender) func(*harness.Row) {
		return func(r *harness.Row) {
			small, large := paths()
			r.AtMost(add(r, "10,000,000 entries", large), same, add(r, "1,000,000 entries", small))
		}
	}
	s.Row("Table open and close", compare(openTime))
	s.Row("Table heap when open", compare(openHeap))
	s.Row("Records commit of one record, by size", func(r *harness.Row) {
		r.Ratio(recordCommits(r, "10,000,000 records", newRecords(r, timesLarger*count)), recordCommits(r, "1,000,000 records", newRecords(r, count)))
	})
}

func openTime(r *harness.Row, name, path string) *harness.Contender {
	return r.Loop(name, func(n int) {
		for range n {
			t, err := store.OpenTable[Key, Tally](path)
			r.Check(err)
			r.Check(t.Close())
		}
	})
}

// openHeap is the heap that a table holds once it has been opened and read.
func openHeap(r *harness.Row, name, path string) *harness.Contender {
	keys := randomKeys(harness.Pick(r, 10_000, 10), 1)
	return r.Quantity(name, harness.Bytes, func() float64 {
		var t *table
		held := harness.RetainedHeap(func() {
			var err error
			t, err = store.OpenTable[Key, Tally](path)
			r.Check(err)
			_, err = sumTable(t, keys)
			r.Check(err)
		})
		runtime.KeepAlive(keys)
		r.Check(t.Close())
		return held
	})
}
