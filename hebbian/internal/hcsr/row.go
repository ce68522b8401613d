package hcsr

import "math"

// Find returns the edge of a row that leads to a node, or nil.
func Find(row []Edge, node int) *Edge {
	for i := range row {
		if row[i].Neighbor() == int32(node) {
			return &row[i]
		}
	}
	return nil
}

// Finite stops a weight that has overflowed at the largest float32.
func Finite(weight float32) float32 {
	if weight > math.MaxFloat32 {
		return math.MaxFloat32
	}
	return weight
}
