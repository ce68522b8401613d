// Package adjacency keeps the edges of a graph's nodes, so that reaching one takes a single wait for memory.
package adjacency

import (
	"runtime"

	"github.com/offsetmap/offsetmap/hebbian/internal/hcsr"
	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
	"github.com/offsetmap/offsetmap/hebbian/internal/rows"
)

// Lists has a row of edges for each node. Whoever moves an edge within a row calls [Lists.Keep]
// afterwards. The zero value has no nodes.
type Lists struct {
	nodes []node
	long  rows.Arena[hcsr.Edge]
}

// A node is three cache lines, and holds its edges itself until they are too many.
type node struct {
	marks   marks
	short   [shortRow]hcsr.Edge
	place   rows.Place // of a row that has outgrown short
	length  int32
	settled int32
}

const shortRow = 13

// Len returns the number of nodes.
func (l *Lists) Len() int { return len(l.nodes) }

// Add adds n nodes without edges.
func (l *Lists) Add(n int) error {
	if n > cap(l.nodes)-len(l.nodes) {
		if err := huge.Check[node](len(l.nodes) + max(n, len(l.nodes))); err != nil {
			return err
		}
	}
	l.nodes = huge.Extend(l.nodes, len(l.nodes)+n)
	return nil
}

// Row returns the edges of a node, which are valid until the next Add, or Put at that node.
func (l *Lists) Row(v int) []hcsr.Edge { return l.row(&l.nodes[v]) }

func (l *Lists) row(n *node) []hcsr.Edge {
	if n.place.Capacity == 0 {
		return n.short[:n.length]
	}
	return l.long.At(n.place, n.length)
}

// Prefetch starts to fetch the whole of a node, for a caller that is about to read its row.
func (l *Lists) Prefetch(v int) {
	n := &l.nodes[v]
	runtime.KeepAlive(n.marks[0] | n.short[shortRow/2].Flags() | byte(n.length))
}

// Find returns the edges from a to b and from b to a, or nil for one that is missing.
func (l *Lists) Find(a, b int) (forward, back *hcsr.Edge) {
	l.Prefetch(a)
	l.Prefetch(b)
	from, to := &l.nodes[a], &l.nodes[b]
	return search(l.row(from), from.marks.hint(everywhere(int32(b))), int32(b)),
		search(l.row(to), to.marks.hint(everywhere(int32(a))), int32(a))
}

func search(row []hcsr.Edge, start uint, neighbor int32) *hcsr.Edge {
	for i := start; i < uint(len(row)); i++ {
		if row[i].Neighbor() == neighbor {
			return &row[i]
		}
	}
	return nil
}

// Degree returns the number of a node's edges.
func (l *Lists) Degree(v int) int { return int(l.nodes[v].length) }

// Put makes position i of a node's row, which may be its degree, a blank edge to a neighbor, and returns it.
func (l *Lists) Put(v, i, neighbor int) *hcsr.Edge {
	n := &l.nodes[v]
	if i == int(n.length) {
		if n.length == max(n.place.Capacity, shortRow) {
			n.place = l.long.Store(l.row(n), i)
		}
		n.length++
	}
	if i < marked {
		n.marks.set(i, int32(neighbor))
	}
	edge := &l.row(n)[i]
	*edge = hcsr.Edge{}
	edge.SetNeighbor(int32(neighbor))
	return edge
}

// Fill copies edges into the row of a node that never had any, and returns that row. Keep must follow.
func (l *Lists) Fill(v int, edges []hcsr.Edge) []hcsr.Edge {
	n := &l.nodes[v]
	if n.length = int32(len(edges)); n.length > shortRow {
		n.place = l.long.Store(edges, 0)
	} else {
		copy(n.short[:], edges)
	}
	return l.row(n)
}

// Keep makes the first so many edges of a node, as they are now, its whole row, and settles them.
func (l *Lists) Keep(v, edges int) {
	n := &l.nodes[v]
	n.length, n.settled = int32(edges), int32(edges)
	row := l.row(n)
	for i := range min(len(row), marked) {
		n.marks.set(i, row[i].Neighbor())
	}
}

// Settled returns how many edges a node had when they were last settled.
func (l *Lists) Settled(v int) int { return int(l.nodes[v].settled) }

// Settle settles the edges of a node.
func (l *Lists) Settle(v int) {
	// A node that was never written takes no memory.
	if n := &l.nodes[v]; n.settled != n.length {
		n.settled = n.length
	}
}

// Clear removes every edge.
func (l *Lists) Clear() { *l = Lists{nodes: huge.Make[node](len(l.nodes))} }
