package hebbian

import "sync"

const (
	mapName    = "map under a mutex"
	slicesName = "slices under a mutex"
)

// A pairMap counts pairs the plain way.
type pairMap struct {
	mu     sync.Mutex
	counts map[[2]string]int
}

func newPairMap(pairs int) *pairMap { return &pairMap{counts: make(map[[2]string]int, pairs)} }

func pairKey(a, b string) [2]string {
	if a > b {
		return [2]string{b, a}
	}
	return [2]string{a, b}
}

func (m *pairMap) record(tags ...string) {
	m.mu.Lock()
	for i, a := range tags {
		for _, b := range tags[i+1:] {
			m.counts[pairKey(a, b)]++
		}
	}
	m.mu.Unlock()
}

func (m *pairMap) count(a, b string) int {
	m.mu.Lock()
	n := m.counts[pairKey(a, b)]
	m.mu.Unlock()
	return n
}

// An adjacency keeps a graph the plain way, with no ages, bridge scores, degree limit or session.
type adjacency struct {
	mu   sync.Mutex
	rows [][]edge
}

type edge struct {
	neighbor int32
	weight   float32
}

func newAdjacency(nodes int) *adjacency { return &adjacency{rows: make([][]edge, nodes)} }

func (g *adjacency) strengthen(a, b int32, delta float32) {
	if a == b {
		return
	}
	g.mu.Lock()
	g.add(a, b, delta)
	g.add(b, a, delta)
	g.mu.Unlock()
}

func (g *adjacency) add(from, to int32, delta float32) {
	row := g.rows[from]
	for i := range row {
		if row[i].neighbor == to {
			row[i].weight += delta
			return
		}
	}
	g.rows[from] = append(row, edge{to, delta})
}
