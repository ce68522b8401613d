package exchange

import (
	"testing"

	"github.com/offsetmap/offsetmap/store"
)

func samples() []Sample {
	all := make([]Sample, count)
	for i := range all {
		all[i] = sampleOf(i)
	}
	return all
}

func writeRecords(t *testing.T, path string) {
	s, err := store.OpenRecords[Sample](path)
	check(t, err)
	check(t, s.Update(func(tx *store.RecordsTx[Sample]) error { return tx.Append(samples()...) }))
	check(t, s.Close())
}

func readRecords(t *testing.T, path string) {
	s, err := store.OpenRecords[Sample](path, store.ReadOnly())
	check(t, err)
	check(t, s.View(func(rows []Sample) error {
		expectSamples(t, rows)
		return nil
	}))
	check(t, s.Close())
}

func writeTable(t *testing.T, path string) {
	s, err := store.OpenTable[Sample, Sample](path)
	check(t, err)
	check(t, s.Update(func(tx *store.TableTx[Sample, Sample]) error {
		for i := range count {
			check(t, tx.Put(sampleOf(-i), sampleOf(i)))
		}
		return nil
	}))
	check(t, s.Close())
}

// readTable looks each key up, which takes the hash that the writer had.
func readTable(t *testing.T, path string) {
	s, err := store.OpenTable[Sample, Sample](path, store.ReadOnly())
	check(t, err)
	check(t, s.View(func(r *store.TableReader[Sample, Sample]) error {
		values := make([]Sample, r.Len())
		for i := range values {
			values[i], _ = r.Get(sampleOf(-i))
		}
		expectSamples(t, values)
		return nil
	}))
	check(t, s.Close())
}

const degree = 5

func writeGraph(t *testing.T, path string) {
	s, err := store.OpenGraph[Sample](path)
	check(t, err)
	check(t, s.Update(func(tx *store.GraphTx[Sample]) error {
		tx.AddNodes(count / degree)
		edges := samples()
		for node := range tx.Nodes() {
			tx.SetEdges(node, edges[node*degree:][:degree])
		}
		return nil
	}))
	check(t, s.Close())
}

func readGraph(t *testing.T, path string) {
	s, err := store.OpenGraph[Sample](path, store.ReadOnly())
	check(t, err)
	check(t, s.View(func(r *store.GraphReader[Sample]) error {
		var edges []Sample
		for node := range r.Nodes() {
			expect(t, "a node's degree", len(r.Edges(node)), degree)
			edges = append(edges, r.Edges(node)...)
		}
		expectSamples(t, edges)
		return nil
	}))
	check(t, s.Close())
}
