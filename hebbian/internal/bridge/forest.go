package bridge

import (
	"math/rand/v2"
	"slices"

	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
)

// A sampler draws spanning forests in rounds. In each, every node offers one more of its edges,
// starting from a random one, and the edge is used if it joins two trees.
//
// The first round is the first step of Wilson's method, which Spector uses, and settles most of the
// forest. Wilson's goes on with random walks, and those take quadratic time on a long path.
type sampler struct {
	Graph
	random  *rand.PCG
	sources []int32 // the nodes that have edges
	waiting []int32 // those that have edges left to offer
	parent  []int32 // the trees so far, as disjoint sets
	uses    []uint8 // for each edge, the forests that used it
}

// batch is how many offers are looked up before any is acted on, so that their cache misses overlap.
const batch = 256

type offer struct{ edge, from, to int32 }

func newSampler(g Graph, random *rand.PCG) *sampler {
	s := &sampler{
		Graph:   g,
		random:  random,
		sources: make([]int32, 0, g.nodes()),
		parent:  huge.Make[int32](g.nodes()),
		uses:    huge.Make[uint8](len(g.Neighbors)),
	}
	for v := range g.nodes() {
		if g.Offsets[v] < g.Offsets[v+1] {
			s.sources = append(s.sources, int32(v))
		}
	}
	return s
}

// draw makes one forest, stopping early at the given number of edges, and returns how many it has.
func (s *sampler) draw(limit int) (size int) {
	for v := range s.parent {
		s.parent[v] = int32(v)
	}
	s.shuffleTurns()
	salt := s.random.Uint64()
	var offers [batch]offer
	for round := int32(0); len(s.waiting) > 0; round++ {
		left := s.waiting[:0]
		for nodes := range slices.Chunk(s.waiting, batch) {
			left = s.collect(offers[:len(nodes)], nodes, round, salt, left)
			if size += s.join(offers[:len(nodes)]); size >= limit {
				return size
			}
		}
		s.waiting = left
	}
	return size
}

// shuffleTurns picks the node that offers first, and the direction from there, so that no node is
// always the one whose edge closes a cycle. A full shuffle would cost a cache miss for each node.
func (s *sampler) shuffleTurns() {
	coin := s.random.Uint64()
	first := pick(coin, int32(len(s.sources)))
	s.waiting = append(append(s.waiting[:0], s.sources[first:]...), s.sources[:first]...)
	if coin&1 == 0 {
		slices.Reverse(s.waiting)
	}
}

// collect fills in the offers of the nodes for a round, and appends to left the nodes that have more.
func (s *sampler) collect(offers []offer, nodes []int32, round int32, salt uint64, left []int32) []int32 {
	offsets, neighbors, parent := s.Offsets, s.Neighbors, s.parent
	for i, v := range nodes {
		start := offsets[v]
		degree := offsets[v+1] - start
		turn := pick(scramble(salt, v), degree) - round
		if turn < 0 {
			turn += degree
		}
		offers[i] = offer{start + turn, v, neighbors[start+turn]}
		if round+1 < degree {
			left = append(left, v)
		}
	}
	for i := range offers {
		o := &offers[i]
		o.from, o.to = parent[o.from], parent[parent[o.to]]
	}
	return left
}

// join uses the offers that connect two trees and returns how many did.
func (s *sampler) join(offers []offer) (joined int) {
	parent := s.parent
	for _, o := range offers {
		if from, to := root(parent, o.from), root(parent, o.to); from != to {
			parent[from] = to
			s.uses[o.edge]++
			joined++
		}
	}
	return joined
}

// componentSizes returns, from a finished forest, the size of each node's component and the number
// of nodes that are on an edge.
func (s *sampler) componentSizes() (sizes []int32, linked int) {
	sizes = make([]int32, s.nodes())
	for v := range sizes {
		sizes[root(s.parent, int32(v))]++
	}
	for v := range sizes {
		sizes[v] = sizes[root(s.parent, int32(v))]
		if sizes[v] > 1 || s.Offsets[v] < s.Offsets[v+1] {
			linked++
		}
	}
	return sizes, linked
}

// root finds the set of v, and halves the path to it.
func root(parent []int32, v int32) int32 {
	for parent[v] != v {
		parent[v] = parent[parent[v]]
		v = parent[v]
	}
	return v
}

// scramble gives a node its random bits for one forest, with no state to keep between the rounds.
func scramble(salt uint64, v int32) uint64 {
	const odd = 0xD6E8FEB86659FD93
	x := (salt ^ uint64(v)) * odd
	return (x ^ x>>32) * odd
}

// pick turns the high half of random bits into a number below n.
func pick(random uint64, n int32) int32 { return int32(random >> 32 * uint64(n) >> 32) }
