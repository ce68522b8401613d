package hebbian

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/offsetmap/offsetmap/hebbian/internal/hcsr"
	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
	"github.com/offsetmap/offsetmap/hebbian/internal/older"
	"github.com/offsetmap/offsetmap/internal/mapped"
)

// OpenGraph opens and locks a graph's file: standalone, a bundle region, or one of Spector's older
// containers. If it is absent, it is created with no nodes; see [Graph.AddNodes].
//
// Every edge is kept, even at a node that has more than [Config.MaxDegree]. Damage that Spector is
// known to do is mended in memory; see [Graph.Repairs].
func OpenGraph(path string, cfg Config) (g *Graph, err error) {
	g = &Graph{cfg: cfg}
	create := func(f *os.File) error {
		now := cfg.now()
		return hcsr.Write(f, hcsr.Prefix{Created: now, Flushed: now}, nil)
	}
	g.file, err = openFile(path, &cfg, create, func(file *mapped.File) (err error) {
		g.repairs, err = g.load(file)
		return err
	})
	if err != nil {
		return nil, err
	}
	g.session = newSession(cfg)
	return g, nil
}

// load fills an empty graph from a file.
func (g *Graph) load(file *mapped.File) (found findings, err error) {
	err = read(file, func(data []byte) error {
		data, err := older.Graph(data, g.cfg.now(), g.cfg.EdgeCapacityFactor)
		if err != nil {
			return err
		}
		stored, err := hcsr.Decode(data)
		if err != nil {
			return err
		}
		nodes, sub := stored.Offsets().Len()-1, stored.SubHeader()
		g.created, g.cycle, g.edgeCapacity = time.UnixMilli(stored.Header().Created()), sub.Cycle(), int(sub.EdgeCapacity())
		// Only its length tells a region, which has room for its whole capacity, from a standalone file.
		// A full one could be either, and is taken for a region because those must not shrink.
		roomy, err := hcsr.Size(nodes, g.edgeCapacity)
		g.region = err == nil && int64(len(data)) >= roomy && g.edgeCapacity > 0
		if err := g.rows.Add(nodes); err != nil {
			return fmt.Errorf("cannot load %d nodes: %w", nodes, err)
		}
		found, err = g.loadRows(stored.Offsets(), stored.Edges())
		found = append(found, stored.Header().Oddities()...)
		return err
	})
	return found, err
}

// loadRows copies, checks and counts the edges. Spector's merge in place can copy one edge over another,
// so that a row lists a neighbor twice; the heavier of the two is kept.
func (g *Graph) loadRows(offsets hcsr.HebbianOffsets, edges []hcsr.Edge) (found findings, err error) {
	// listed holds, for each node, 1 + the number of the last edge that led to it.
	listed := huge.Make[int32](g.rows.Len())
	doubled, infinite := 0, 0
	for node := range listed {
		start, end := offsets.At(node), offsets.At(node+1)
		if start == end {
			continue
		}
		row, first, kept := g.rows.Fill(node, edges[start:end]), int32(g.edges), int32(0)
		for i := range row {
			edge := &row[i]
			neighbor := int(edge.Neighbor())
			if !g.has(neighbor) {
				return nil, fmt.Errorf("node %d has an edge to %d, and the graph has %d nodes", node, neighbor, len(listed))
			}
			if weight := edge.Weight(); !(weight >= -math.MaxFloat32 && weight <= math.MaxFloat32) {
				edge.SetWeight(0)
				if weight > 0 {
					edge.SetWeight(finite(weight))
				}
				infinite++
			}
			if earlier := listed[neighbor] - first; earlier > 0 {
				if twin := &row[earlier-1]; edge.Weight() > twin.Weight() {
					*twin = *edge
				}
				doubled++
				continue
			}
			if int(kept) < i {
				row[kept] = *edge
			}
			kept++
			listed[neighbor] = first + kept
		}
		g.rows.Keep(node, int(kept))
		g.edges += int(kept)
	}
	found.count(doubled, "edges that were stored once too often: %d")
	found.count(infinite, "edges whose weight was not finite: %d")
	found.count(g.edges-g.edgeCapacity, "edges beyond the declared capacity: %d")
	return found, nil
}

// Repairs describes the damage that was mended when the graph was opened, a line for each kind.
// The file itself is mended by the next [Graph.Commit].
func (g *Graph) Repairs() []string { return slices.Clone(g.repairs) }

// Verify checks header, offsets, counts and edges against each other, in memory and in the file as it
// was last committed. Its error lists all that is wrong, including damage that has been mended but not
// committed, and edges that Spector turned back on their own node, which stay until they decay.
func (g *Graph) Verify() error {
	g.writing.Lock()
	defer g.writing.Unlock()
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.closed {
		return ErrClosed
	}
	inMemory := g.audit().err("in memory")
	if g.file == nil {
		return inMemory
	}
	stored := &Graph{cfg: g.cfg}
	found, err := stored.load(g.file)
	if err != nil {
		return errors.Join(inMemory, err)
	}
	return errors.Join(inMemory, append(found, stored.audit()...).err(g.file.Path()))
}

func (g *Graph) audit() (found findings) {
	edges, loops := 0, 0
	for node := range g.rows.Len() {
		edges += len(g.rows.Row(node))
		if loop, _ := g.rows.Find(node, node); loop != nil {
			loops++
		}
	}
	if edges != g.edges {
		found = append(found, fmt.Sprintf("the edge counter says %d, and the rows hold %d", g.edges, edges))
	}
	found.count(loops, "nodes with an edge to themselves: %d")
	return found
}
