package bridge

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type links [][2]int

func (l links) clique(first, n int) links {
	for a := first; a < first+n; a++ {
		for b := first; b < a; b++ {
			l = append(l, [2]int{a, b})
		}
	}
	return l
}

// each adds n links.
func (l links) each(n int, link func(i int) [2]int) links {
	for i := range n {
		l = append(l, link(i))
	}
	return l
}

func path(i int) [2]int { return [2]int{i, i + 1} }
func star(i int) [2]int { return [2]int{0, i + 1} }

func ring(n int) links { return links{{n - 1, 0}}.each(n-1, path) }

func grid(side int) links {
	return links{}.each(side*(side-1), func(i int) [2]int { return [2]int{i, i + side} }).
		each(side*(side-1), func(i int) [2]int { return path(i + i/(side-1)) })
}

// graph makes an edge from the first node of each link and, unless oneWay, from the second.
func (l links) graph(oneWay bool) Graph {
	nodes := 0
	for _, link := range l {
		nodes = max(nodes, link[0]+1, link[1]+1)
	}
	rows := make([][]int32, nodes)
	for _, link := range l {
		rows[link[0]] = append(rows[link[0]], int32(link[1]))
		if !oneWay {
			rows[link[1]] = append(rows[link[1]], int32(link[0]))
		}
	}
	g := Graph{Offsets: []int32{0}}
	for _, row := range rows {
		g.Neighbors = append(g.Neighbors, row...)
		g.Offsets = append(g.Offsets, int32(len(g.Neighbors)))
	}
	return g
}

func (g *Graph) edge(from, to int) int {
	return int(g.Offsets[from]) + slices.Index(g.Neighbors[g.Offsets[from]:], int32(to))
}

// resistances returns the effective resistance of each link of a connected graph. By Kirchhoff's
// theorem, that is the share of all spanning trees that use it, which is what Spector samples.
func (l links) resistances(nodes int) []float64 {
	// Inverts the Laplacian, with node 0 earthed by one more resistor.
	m := make([][]float64, nodes)
	for i := range m {
		m[i] = make([]float64, 2*nodes)
		m[i][nodes+i] = 1
	}
	m[0][0] = 1
	for _, link := range l {
		a, b := link[0], link[1]
		m[a][a], m[b][b], m[a][b], m[b][a] = m[a][a]+1, m[b][b]+1, -1, -1
	}
	for i, pivot := range m {
		for k, row := range m {
			if factor := row[i] / pivot[i]; k != i {
				for j := range row {
					row[j] -= factor * pivot[j]
				}
			}
		}
	}
	inverse := func(i, j int) float64 { return m[i][nodes+j] / m[i][i] }
	var result []float64
	for _, link := range l {
		result = append(result, inverse(link[0], link[0])+inverse(link[1], link[1])-2*inverse(link[0], link[1]))
	}
	return result
}

func TestScoresEstimateTheShareOfSpanningTrees(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, l := range map[string]links{
		"triangle":             ring(3),
		"ring":                 ring(12),
		"clique":               links{}.clique(0, 12),
		"grid":                 grid(7),
		"wheel":                links{{20, 1}}.each(20, star).each(19, func(i int) [2]int { return path(i + 1) }),
		"cliques with a link":  links{{3, 14}}.clique(0, 10).clique(10, 10),
		"cliques with 2 links": links{{3, 14}, {7, 11}}.clique(0, 10).clique(10, 10),
		"ring with chords":     ring(60).each(30, func(i int) [2]int { return [2]int{i, i + 2 + random.IntN(27)} }),
	} {
		g := l.graph(false)
		scores, components := Score(g, MaxForests, 1, 2)
		var total, worst float64
		for i, share := range l.resistances(g.nodes()) {
			forward, back := scores[g.edge(l[i][0], l[i][1])], scores[g.edge(l[i][1], l[i][0])]
			if forward != back || share > 0.9999 && forward != 255 {
				t.Errorf("%s: the link %v is in %.2f of the trees, and scores %d and %d", name, l[i], share, forward, back)
			}
			miss := math.Abs(float64(forward)/255 - share)
			total, worst = total+miss, max(worst, miss)
		}
		// Our forests are not uniform, but they must be no further off than Spector's 15 trees are by chance.
		// Those miss a share of one half by 0.10 on average, and by 0.23 for one edge in eight.
		if mean := total / float64(len(l)); components != 1 || mean > 0.10 || worst > 0.23 {
			t.Errorf("%s: %d components; the scores miss by %.3f on average and %.3f at worst", name, components, mean, worst)
		}
	}
}

func TestStrayComponentScoresNearlyZero(t *testing.T) {
	g := links{{5000, 5001}}.each(997, path).graph(false) // and 4,002 nodes without an edge
	scores, components := Score(g, 15, 1, 2)
	if got := [...]int{components, int(scores[g.edge(5000, 5001)]), int(scores[g.edge(7, 8)])}; got != [...]int{2, 1, 254} {
		t.Errorf("components, stray score and main score are %v", got)
	}
}

func TestSeedsDecideTheScores(t *testing.T) {
	g := grid(10).graph(false)
	first, _ := Score(g, 15, 1, 2)
	again, _ := Score(g, 15, 1, 2)
	other, _ := Score(g, 15, 1, 3)
	if !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Error("the scores do not follow from the seeds")
	}
}

// A method that is quadratic on one of these shapes would not finish.
func TestLargeGraphsOfAnyShape(t *testing.T) {
	side := 400
	if testing.Short() {
		side = 50
	}
	n := side * side
	for name, l := range map[string]links{
		"path":      links{}.each(n, path),
		"star":      links{}.each(n, star),
		"tree":      links{}.each(n, func(i int) [2]int { return [2]int{i + 1, i / 2} }),
		"ring":      ring(n),
		"grid":      grid(side),
		"two hubs":  links{}.each(n, func(i int) [2]int { return [2]int{i % 2, 2 + i/2} }),
		"lollipop":  links{}.clique(n, side).each(n, path),
		"pair dust": links{}.each(n, func(i int) [2]int { return path(2 * i) }),
	} {
		for _, oneWay := range []bool{false, true} {
			const forests = 3 // so that each adds a whole number to a score
			g, wantComponents := l.graph(oneWay), 1
			scores, components := Score(g, forests, 1, 2)
			total := 0
			for _, score := range scores {
				total += int(score)
			}
			wantTotal := 255 * (g.nodes() - 1) * (len(scores) / len(l)) // each forest is a spanning tree
			if name == "pair dust" {
				wantComponents, wantTotal = n, 0
			}
			if components != wantComponents || total != wantTotal {
				t.Errorf("%s: %d components with a total score of %d, want %d and %d", name, components, total, wantComponents, wantTotal)
			}
		}
	}
}
