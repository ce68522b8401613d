package hebbian

import (
	"math"
	"testing"
	"testing/synctest"
	"time"
)

func TestBadArgumentsChangeNoGraph(t *testing.T) {
	g := smallGraph(t)
	before := saved(t, g)
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, node := range []int{-1, 4, math.MaxInt, math.MinInt} {
		wantError(t, g.Strengthen(0, node, 1), "the graph has 4 nodes")
		wantError(t, g.Strengthen(node, node, 1), "the graph has 4 nodes")
		_, found := g.Edge(0, node)
		same(t, "answers about no node", []any{g.Neighbors(nil, node), g.Activate(nil, node, 2), g.Recall(nil, node, 2, 2), found},
			[]any{[]Link{}, []Link{}, []Link{}, false})
	}
	for _, weight := range []float32{0, -1, nan, inf} {
		wantError(t, g.Strengthen(0, 1, weight), "is not positive and finite")
	}
	for _, bad := range []float32{-1, nan, inf} {
		_, err := g.Decay(bad)
		wantError(t, err, "is not from 0 to 1")
		_, err = g.DecayModulated(1, []float32{1, bad})
		wantError(t, err, "of node 1 is negative or not finite")
	}
	_, err := g.DecayModulated(1, make([]float32, 5))
	wantError(t, err, "5 modulators for 4 nodes")
	wantError(t, g.AddNodes(-1), "cannot add -1 nodes")
	check(t, g.Strengthen(3, 3, 1))
	sameBytes(t, "file", saved(t, g), before)
}

func TestWeightsStayFinite(t *testing.T) {
	g := linked(t, 2, testConfig())
	check(t, g.Strengthen(0, 1, math.MaxFloat32))
	check(t, g.Strengthen(0, 1, math.MaxFloat32))
	same(t, "Neighbors", g.Neighbors(nil, 0), []Link{{1, math.MaxFloat32}})
	must(g.DecayModulated(1, []float32{2}))(t)
	same(t, "Neighbors after a decay", g.Neighbors(nil, 0), []Link{{1, math.MaxFloat32}})
}

func TestDecayProtectsOnlyBridges(t *testing.T) {
	// Two triangles, joined by the link from 2 to 3.
	links := [][2]int{{0, 1}, {1, 2}, {2, 0}, {2, 3}, {3, 4}, {4, 5}, {5, 3}}
	g := linked(t, 7, testConfig(func(cfg *Config) { cfg.BridgeSamples = 255 }), links...)
	must(g.Decay(1))(t)
	same(t, "Health", must(g.Decay(0.01))(t), Health{
		Cycle: 2, Removed: 12, Surviving: 2, Protected: 2, BridgeQuartiles: [4]int{3: 2},
		AverageAge: 1, MaxAge: 1, ActiveNodes: 2, Components: 1, Fragmentation: 0.5,
	})
	edge, _ := g.Edge(3, 2)
	same(t, "the bridge", edge, Edge{Weight: 0.1, Age: 1, Bridge: 255})

	g = linked(t, 7, testConfig(func(cfg *Config) { cfg.BridgeSamples = 0 }), links...)
	must(g.Decay(1))(t)
	edge, _ = g.Edge(3, 2)
	same(t, "score without samples", edge.Bridge, 128)
	same(t, "Health without protection", must(g.Decay(0.01))(t), Health{Cycle: 2, Removed: 14})
}

func TestResetKeepsNodesAndCycle(t *testing.T) {
	g := smallGraph(t)
	must(g.Decay(1))(t)
	check(t, g.Reset())
	check(t, g.Strengthen(0, 2, 1))
	same(t, "edges", allNeighbors(g), [][]Link{{{2, 1}}, nil, {{0, 1}}, nil})
	same(t, "cycle", must(g.Decay(1))(t).Cycle, 2)
}

func TestSearchesFollowAPathAsLongAsTheGraph(t *testing.T) {
	nodes := scaled(200_000)
	g := linked(t, nodes, testConfig())
	for node := 1; node < nodes; node++ {
		check(t, g.Strengthen(node-1, node, 2))
	}
	same(t, "nodes that Activate reaches", len(g.Activate(nil, 0, math.MaxInt)), nodes-1)
	same(t, "nodes that Recall reaches", len(g.Recall(nil, 0, math.MaxInt, math.MaxInt)), nodes-1)
	same(t, "Recall after a long one", g.Recall(nil, 5, 1, 9), []Link{{4, 2}, {6, 2}})
}

func TestSessionBoundary(t *testing.T) {
	const boundary = 5 * time.Minute
	run := func(t *testing.T, cfg Config, wait func(time.Duration), lateness time.Duration) {
		g := linked(t, 2, cfg)
		for _, activity := range []func() error{func() error { return g.Strengthen(0, 1, 1) }, g.Reset, g.Close} {
			wait(boundary)
			same(t, "ended at the boundary", g.SessionEnded(), false)
			wait(lateness + 1)
			check(t, g.Strengthen(1, 1, 1))
			wantError(t, g.Strengthen(0, 2, 1), "2 nodes")
			must(g.Decay(1))(t)
			same(t, "ended past the boundary", g.SessionEnded(), true)
			check(t, activity())
		}
	}
	now := epoch
	run(t, testConfig(func(cfg *Config) { cfg.Clock = func() time.Time { return now } }), func(d time.Duration) { now = now.Add(d) }, 0)
	synctest.Test(t, func(t *testing.T) { run(t, DefaultConfig(), time.Sleep, boundary/1000) })
}
