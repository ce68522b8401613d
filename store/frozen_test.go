package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/offsetmap/offsetmap/store"
)

// The files in testdata are never written again: every later release must open
// them. A new version of the format adds files of its own.

const frozenCount = 20

func frozenReading(n int) (r Reading) {
	r.Store(ReadingValue{Time: 1_700_000_000 + 60*int64(n), Sensor: uint32(n % 3), Celsius: 18 + float32(n)/4})
	return r
}

func frozenVisits(n int) (p Place, v Visits) {
	p.Store(PlaceValue{Floor: uint8(n % 3), Room: 100 + uint64(n)})
	v.SetCount(uint16(n))
	return p, v
}

func frozenDoors(node int) []Door {
	doors := make([]Door, node%3)
	for i := range doors {
		doors[i].Store(DoorValue{To: int32((node + i + 1) % frozenCount), Width: 0.75 + float32(i)/2})
	}
	return doors
}

// thawed returns a copy of a frozen file, to open for writing.
func thawed(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	succeeds(t, err)
	path := filepath.Join(t.TempDir(), name)
	succeeds(t, os.WriteFile(path, data, 0o600))
	return path
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFrozenRecords(t *testing.T) {
	s, err := store.OpenRecords[Reading](thawed(t, "records.v1.store"))
	succeeds(t, err)
	succeeds(t, s.Update(func(tx *store.RecordsTx[Reading]) error { return tx.Append(frozenReading(frozenCount)) }))
	var want []Reading
	for n := range frozenCount + 1 {
		want = append(want, frozenReading(n))
	}
	succeeds(t, s.View(func(rows []Reading) error {
		if !slices.Equal(rows, want) {
			t.Errorf("the records are %v", rows)
		}
		return nil
	}))
	succeeds(t, s.Close())
}

func TestFrozenTable(t *testing.T) {
	s, err := store.OpenTable[Place, Visits](thawed(t, "table.v1.store"))
	succeeds(t, err)
	succeeds(t, s.Update(func(tx *store.TableTx[Place, Visits]) error { return tx.Put(frozenVisits(frozenCount)) }))
	succeeds(t, s.View(func(r *store.TableReader[Place, Visits]) error {
		for n := range frozenCount + 1 {
			place, want := frozenVisits(n)
			if got, ok := r.Get(place); !ok || got != want || r.Len() != frozenCount+1 {
				t.Errorf("key %d of %d has %v, %v", n, r.Len(), got, ok)
			}
		}
		return nil
	}))
	succeeds(t, s.Close())
}

func TestFrozenGraph(t *testing.T) {
	s, err := store.OpenGraph[Door](thawed(t, "graph.v1.store"))
	succeeds(t, err)
	succeeds(t, s.Update(func(tx *store.GraphTx[Door]) error {
		tx.AddNodes(1)
		tx.SetEdges(frozenCount, frozenDoors(frozenCount))
		return nil
	}))
	succeeds(t, s.View(func(r *store.GraphReader[Door]) error {
		for node := range frozenCount + 1 {
			if got := r.Edges(node); !slices.Equal(got, frozenDoors(node)) || r.Nodes() != frozenCount+1 {
				t.Errorf("node %d of %d has %v", node, r.Nodes(), got)
			}
		}
		return nil
	}))
	succeeds(t, s.Close())
}
