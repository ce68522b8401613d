package hebbian

import (
	"path/filepath"

	"github.com/offsetmap/offsetmap/bench/harness"
	"github.com/offsetmap/offsetmap/hebbian"
)

// A graphWorkload links each node to four random ones.
type graphWorkload struct {
	scale
	check   func(error)
	cfg     hebbian.Config
	links   []link
	queries *[queryCount]graphQuery
	graph   *hebbian.Graph
	path    string // of the graph as it was filled
}

type link struct {
	a, b   int32
	weight float32
}

type graphQuery struct {
	node int32
	link struct{ a, b int32 }
}

const linksPerNode = 4

func graphRows(s *harness.Suite, scales []scale) {
	type w = *graphWorkload
	workloads := declare(s, scales, newGraphWorkload, []measurement[w]{
		{"Strengthen, new link", w.insert},
		{"Strengthen, known link", w.existing},
		{"Neighbors", func(w w, r *harness.Row) *harness.Contender { return w.query(r, w.graph.Neighbors) }},
		{"Activate, depth 2", func(w w, r *harness.Row) *harness.Contender { return w.activate(r, 2) }},
		{"Activate, depth 3", func(w w, r *harness.Row) *harness.Contender { return w.activate(r, 3) }},
		{"Recall, depth 3, top 10", func(w w, r *harness.Row) *harness.Contender {
			return w.query(r, func(dst []hebbian.Link, node int) []hebbian.Link { return w.graph.Recall(dst, node, 3, 10) })
		}},
		{"Graph.Save", func(w w, r *harness.Row) *harness.Contender { return save(r, w.graph, w.graphBytes) }},
		{"OpenGraph", func(w w, r *harness.Row) *harness.Contender { return load(r, w.graph, w.graphBytes, w.open) }},
		{"Graph.Commit, one link", func(w w, r *harness.Row) *harness.Contender {
			return commit(r, w.graph, w.graphBytes, w.open, func(g *hebbian.Graph) error { return g.Strengthen(0, int(w.links[0].b), 1) })
		}},
		{"Decay", func(w w, r *harness.Row) *harness.Contender { return w.decay(r, ourName) }},
		{"Graph, heap to scan", func(w w, r *harness.Row) *harness.Contender {
			return scanned(r, func() any { return w.fill(w.empty()) }, slicesName, func() any { return w.fillSlices(newAdjacency(w.size)) })
		}},
	})
	growth(s, "Activate, depth 2", workloads, func(w w) func(n int) { return w.loop(w.activation(2)) })
	s.Row("Decay, by size of graph", func(r *harness.Row) {
		const allowance = 15
		whole := workloads[len(workloads)-1]()
		tenth := newGraphWorkload(s, scale{size: whole.size / 10}).decay(r, "100,000")
		r.AtMost(whole.decay(r, large.name), allowance, tenth)
	})
}

func newGraphWorkload(s *harness.Suite, at scale) *graphWorkload {
	w := &graphWorkload{scale: at, check: s.Check, cfg: hebbian.DefaultConfig(), queries: new([queryCount]graphQuery)}
	w.cfg.EdgeCapacityFactor = 10
	random := splitMix(1)
	for e := range int32(linksPerNode * at.size) {
		w.links = append(w.links, link{e / linksPerNode, random.below(at.size), float32(500+random.below(1000)) / 1000})
	}
	for k := range w.queries {
		q := &w.queries[k]
		q.node = random.below(at.size)
		again := w.links[random.below(len(w.links))]
		q.link.a, q.link.b = again.a, again.b
	}
	w.graph, w.path = w.fill(w.empty()), filepath.Join(s.TempDir(), "graph")
	s.Check(w.graph.Save(w.path))
	return w
}

func (w *graphWorkload) open(path string) (*hebbian.Graph, error) {
	return hebbian.OpenGraph(path, w.cfg)
}

func (w *graphWorkload) empty() *hebbian.Graph {
	g, err := hebbian.NewGraph(w.size, w.cfg)
	w.check(err)
	return g
}

func (w *graphWorkload) fill(g *hebbian.Graph) *hebbian.Graph {
	for _, l := range w.links {
		if err := g.Strengthen(int(l.a), int(l.b), l.weight); err != nil {
			w.check(err)
		}
	}
	return g
}

func (w *graphWorkload) fillSlices(g *adjacency) *adjacency {
	for _, l := range w.links {
		g.strengthen(l.a, l.b, l.weight)
	}
	return g
}

func (w *graphWorkload) insert(r *harness.Row) *harness.Contender {
	r.Rounds(slowRounds)
	ours := r.Once(ourName, func(timed func(func())) {
		g := w.empty()
		timed(func() { w.fill(g) })
		expect(r, "the number of edges", g.Len(), w.edges)
	}).Per(len(w.links))
	r.Faster(ours, 1, r.Once(slicesName, func(timed func(func())) {
		g := newAdjacency(w.size)
		timed(func() { w.fillSlices(g) })
	}).Per(len(w.links)))
	return ours
}

// existing has a graph of its own, since it changes the weights.
func (w *graphWorkload) existing(r *harness.Row) *harness.Contender {
	const delta = 0.001
	g, peer := w.fill(w.empty()), w.fillSlices(newAdjacency(w.size))
	var ours, theirs cursor
	return race(r, func(n int) {
		for range n {
			l := w.queries[ours.next()].link
			if err := g.Strengthen(int(l.a), int(l.b), delta); err != nil {
				r.Check(err)
			}
		}
	}, slicesName, func(n int) {
		for range n {
			l := w.queries[theirs.next()].link
			peer.strengthen(l.a, l.b, delta)
		}
	})
}

// A nodeQuery appends its answer about a node.
type nodeQuery func(dst []hebbian.Link, node int) []hebbian.Link

func (w *graphWorkload) loop(ask nodeQuery) func(n int) {
	var at cursor
	var answer []hebbian.Link
	return func(n int) {
		for range n {
			answer = ask(answer[:0], int(w.queries[at.next()].node))
		}
	}
}

func (w *graphWorkload) query(r *harness.Row, ask nodeQuery) *harness.Contender {
	return r.Loop(ourName, w.loop(ask))
}

func (w *graphWorkload) activation(depth int) nodeQuery {
	return func(dst []hebbian.Link, node int) []hebbian.Link { return w.graph.Activate(dst, node, depth) }
}

func (w *graphWorkload) activate(r *harness.Row, depth int) *harness.Contender {
	var all []hebbian.Link
	for _, q := range w.queries[:checkedQueries] {
		all = w.graph.Activate(all, int(q.node), depth)
	}
	expect(r, "the number of activations", len(all), w.activated[depth])
	return w.query(r, w.activation(depth))
}

func (w *graphWorkload) decay(r *harness.Row, name string) *harness.Contender {
	r.Rounds(slowRounds)
	return r.Once(name, func(timed func(func())) {
		g, err := w.open(w.path)
		r.Check(err)
		timed(func() { _, err = g.Decay(0.9) })
		r.Check(err)
		r.Check(g.Close())
	})
}
