package hebbian

import (
	"math"

	"github.com/offsetmap/offsetmap/hebbian/internal/portable"
)

const noEdge = -1

// displaced returns the position of the first of a node's least important edges, or noEdge if a new
// one of the given weight would be no more important.
func (g *Graph) displaced(node int, weight float32) (position int) {
	position, least := noEdge, standing{weight: weight}
	lowest := least.importance()
	row, settled := g.rows.Row(node), g.rows.Settled(node)
	for i := range row {
		s := standing{weight: row[i].Weight(), bridge: row[i].Bridge()}
		if i < settled {
			s.age = int(g.cycle) - int(row[i].LastCycle())
		}
		if s.matches(least) {
			continue // which spares most edges their two exponentials
		}
		if score := s.importance(); score < lowest {
			position, least, lowest = i, s, score
		}
	}
	return position
}

// A standing is what the importance of an edge depends on.
type standing struct {
	weight float32
	age    int
	bridge uint8
}

// matches reports whether s is at least as good as other in every respect.
func (s standing) matches(other standing) bool {
	return s.weight >= other.weight && s.age <= other.age && s.bridge >= other.bridge
}

// importance is Spector's measure, rounding for rounding.
func (s standing) importance() float32 {
	const (
		// The shares are 0.15, 0.10, 0.20 and 0.10, each divided by their sum in float32.
		strengthShare float32 = 0x1.1745d2p-2
		recencyShare  float32 = 0x1.745d18p-3
		bridgeShare   float32 = 0x1.745d18p-2
		baseShare     float32 = 0x1.745d18p-3

		halfStrength = 3  // the weight at which strength is one half
		lifetime     = 72 // the age at which recency is 1/e
	)
	strength := float32(1 / (1 + portable.Exp(halfStrength-float64(s.weight))))
	recency := float32(1)
	if s.age != 0 {
		recency = float32(portable.Exp(float64(-s.age) / lifetime))
	}
	bridging := float32(s.bridge) / math.MaxUint8
	return float32(strengthShare*strength) + float32(recencyShare*recency) + float32(bridgeShare*bridging) + baseShare
}
