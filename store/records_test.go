package store

import (
	"os"
	"testing"
)

// bulk is more records than a transaction keeps in memory when they are most of the file.
const bulk = 30_000

func TestBulkAppendAndTruncate(t *testing.T) {
	path := tempPath(t)
	s, err := OpenRecords[item](path, quick)
	must(t, err)
	load := func(count int, outcome error) error {
		return s.Update(func(tx *RecordsTx[item]) (err error) {
			for tx.Len() < count && err == nil {
				err = tx.Append(itemOf(tx.Len()))
			}
			must(t, err)
			return outcome
		})
	}
	wantFile := func(count int) {
		t.Helper()
		wantRows(t, s, itemsOf(0, count))
		if info, err := os.Stat(path); err != nil || info.Size() > int64(count*len(item{})*5/4+10_000) {
			t.Errorf("%d records take %d bytes (%v)", count, info.Size(), err)
		}
	}
	must(t, load(10, nil))
	wantError(t, load(4*bulk, errAbandoned), errAbandoned)
	wantFile(10)
	must(t, load(4*bulk, nil))
	wantFile(4 * bulk)
	must(t, load(5*bulk, nil))
	wantFile(5 * bulk)
	must(t, s.Update(func(tx *RecordsTx[item]) error { tx.Truncate(7); return nil }))
	wantFile(7)
	must(t, s.Close())
	wantAlone(t, path)
}

func TestPowerCutInABulkAppend(t *testing.T) {
	tr := newTrial(t, subjects["records"], t.TempDir(), state{})
	s, err := OpenRecords[item](tr.path, onDisk(tr.disk))
	must(t, err)
	loaded, renamed := state{}, false
	for n := range bulk {
		loaded[n] = itemsOf(n, 1)
	}
	tr.allowed = append(tr.allowed, loaded)
	tr.disk.After = func(call string) {
		renamed = renamed || call == "rename"
		for range scale(3) {
			tr.cut(call, false)
		}
	}
	must(t, s.Update(func(tx *RecordsTx[item]) error { return tx.Append(itemsOf(0, bulk)...) }))
	tr.allowed = []state{loaded}
	tr.disk.After("Update")
	if must(t, s.Close()); !renamed {
		t.Error("the load did not go through a new file")
	}
}
