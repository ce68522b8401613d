package hebbian

import (
	"fmt"
	"math"
	"sync"

	"github.com/offsetmap/offsetmap/hebbian/internal/hcsr"
	"github.com/offsetmap/offsetmap/hebbian/internal/portable"
	"github.com/offsetmap/offsetmap/hebbian/internal/rows"
)

// A Graph links memories that were recalled together. Its nodes are the numbers from 0 up to
// [Graph.Nodes]. A link is two directed edges, and a node that is full may refuse or drop its own.
type Graph struct {
	mu     sync.RWMutex
	closed bool
	cfg    Config

	rows rows.Rows[hcsr.Edge]
	// settled is, for each node, how many edges it had at the last decay, save or commit.
	// The later ones are pending: they have no age yet.
	settled      []int32
	edges        int
	edgeCapacity int
	cycle        int32
	session      session
	searches     sync.Pool // of *search

	backing
	region bool // whether the file that is open is a bundle region
}

// A Link is a node and how strongly it is connected to the subject of a query.
type Link struct {
	Node   int
	Weight float32
}

// An Edge is one direction of a link.
type Edge struct {
	Weight float32
	Age    int // decays since it was last strengthened, modulo 65,536
	Bridge int // from 0 to 255, as of the last decay; see [Graph.Decay]
}

// NewGraph returns a graph that has the given number of nodes, no edges and no file.
func NewGraph(nodes int, cfg Config) (*Graph, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	g := &Graph{cfg: cfg}
	g.created = cfg.now()
	g.session.begin(&g.cfg)
	if err := g.AddNodes(nodes); err != nil {
		return nil, err
	}
	return g, nil
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.rows.Len()
}

// Len returns the number of directed edges.
func (g *Graph) Len() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.edges
}

// AddNodes adds n nodes without edges after the last.
func (g *Graph) AddNodes(n int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return ErrClosed
	}
	if n < 0 || n > hcsr.MaxNodes-g.rows.Len() {
		return fmt.Errorf("hebbian: cannot add %d nodes to %d: a graph has from 0 to %d", n, g.rows.Len(), hcsr.MaxNodes)
	}
	g.rows.Add(n)
	g.settled = append(g.settled, make([]int32, n)...)
	g.edgeCapacity = int(min(int64(g.edgeCapacity)+int64(n)*int64(g.cfg.EdgeCapacityFactor), hcsr.MaxEdges))
	return nil
}

// has is false for every node of a closed graph.
func (g *Graph) has(node int) bool { return uint(node) < uint(g.rows.Len()) }

// Strengthen adds delta, which must be positive and finite, to the edges from a to b and from b to a,
// making them if need be. A node that has [Config.MaxDegree] edges takes the new one only in place of
// one that is less important, judged by weight, age and bridge score. If a is b, nothing happens.
func (g *Graph) Strengthen(a, b int, delta float32) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.has(a) || !g.has(b) || !(delta > 0 && delta <= math.MaxFloat32) || g.edges > hcsr.MaxEdges-2 {
		return g.refusal(a, b, delta)
	}
	if a == b {
		return nil
	}
	g.session.touch()
	// Both searches come before either change, so that their cache misses overlap.
	forward, back := hcsr.Find(g.rows.Row(a), b), hcsr.Find(g.rows.Row(b), a)
	if forward != nil {
		g.reinforce(forward, delta)
	}
	if back != nil {
		g.reinforce(back, delta)
	}
	// Adding an edge may move the rows, so it has to wait until those two pointers have served.
	if forward == nil {
		g.addEdge(a, b, delta)
	}
	if back == nil {
		g.addEdge(b, a, delta)
	}
	return nil
}

func (g *Graph) refusal(a, b int, delta float32) error {
	switch {
	case g.closed:
		return ErrClosed
	case !g.has(a) || !g.has(b):
		return fmt.Errorf("hebbian: cannot link %d and %d: the graph has %d nodes, numbered from 0", a, b, g.rows.Len())
	case g.edges > hcsr.MaxEdges-2:
		return fmt.Errorf("hebbian: cannot link %d and %d: the graph is at its limit of %d edges", a, b, hcsr.MaxEdges)
	}
	return fmt.Errorf("hebbian: cannot link %d and %d: the weight %v is not positive and finite", a, b, delta)
}

func (g *Graph) reinforce(edge *hcsr.Edge, delta float32) {
	edge.SetWeight(hcsr.Finite(edge.Weight() + delta))
	edge.SetLastCycle(uint16(g.cycle))
}

func (g *Graph) addEdge(from, to int, weight float32) {
	var edge *hcsr.Edge
	if len(g.rows.Row(from)) < g.cfg.MaxDegree {
		edge = g.rows.Extend(from)
		g.edges++
	} else if edge = g.lessImportant(from, importance(weight, 0, 0)); edge == nil {
		return
	}
	*edge = hcsr.Edge{}
	edge.SetNeighbor(int32(to))
	edge.SetWeight(weight)
	edge.SetLastCycle(uint16(g.cycle))
}

// lessImportant returns the first of a node's least important edges, or nil if none is below the limit.
func (g *Graph) lessImportant(node int, limit float32) (least *hcsr.Edge) {
	row := g.rows.Row(node)
	for i := range row {
		age := 0
		if i < int(g.settled[node]) {
			age = int(g.cycle) - int(row[i].LastCycle())
		}
		if score := importance(row[i].Weight(), age, row[i].Bridge()); score < limit {
			least, limit = &row[i], score
		}
	}
	return least
}

// importance is Spector's measure, rounding for rounding.
func importance(weight float32, age int, bridge uint8) float32 {
	const (
		// The shares are 0.15, 0.10, 0.20 and 0.10, each divided by their sum in float32.
		strengthShare float32 = 0x1.1745d2p-2
		recencyShare  float32 = 0x1.745d18p-3
		bridgeShare   float32 = 0x1.745d18p-2
		baseShare     float32 = 0x1.745d18p-3

		halfStrength = 3  // the weight at which strength is one half
		lifetime     = 72 // the age at which recency is 1/e
	)
	strength := float32(1 / (1 + portable.Exp(halfStrength-float64(weight))))
	recency := float32(1)
	if age != 0 {
		recency = float32(portable.Exp(float64(-age) / lifetime))
	}
	bridging := float32(bridge) / math.MaxUint8
	return float32(strengthShare*strength) + float32(recencyShare*recency) + float32(bridgeShare*bridging) + baseShare
}

// Edge returns the edge from a to b, if there is one.
func (g *Graph) Edge(a, b int) (Edge, bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if !g.has(a) || !g.has(b) {
		return Edge{}, false
	}
	edge := hcsr.Find(g.rows.Row(a), b)
	if edge == nil {
		return Edge{}, false
	}
	return Edge{edge.Weight(), g.age(edge), int(edge.Bridge())}, true
}

func (g *Graph) age(edge *hcsr.Edge) int { return int(uint16(g.cycle) - edge.LastCycle()) }

// settle ends the pending state of every edge.
func (g *Graph) settle() {
	for node := range g.settled {
		g.settled[node] = int32(len(g.rows.Row(node)))
	}
}

// Reset removes every edge. The nodes stay, and so does the count of decays.
func (g *Graph) Reset() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return ErrClosed
	}
	g.rows.Clear()
	clear(g.settled)
	g.edges = 0
	g.session.touch()
	return nil
}
