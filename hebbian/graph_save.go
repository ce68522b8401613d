package hebbian

import (
	"io"

	"github.com/offsetmap/offsetmap/hebbian/internal/adjacency"
	"github.com/offsetmap/offsetmap/hebbian/internal/hcsr"
)

// Save writes the graph as a standalone file, atomically and durably. It fails with [ErrLocked] if
// another store has that file open. Queries go on meanwhile, and changes wait.
func (g *Graph) Save(path string) error { return g.saveAs(path, false) }

// SaveRegion is [Graph.Save] in the form of a bundle region, which has room for the whole edge capacity.
func (g *Graph) SaveRegion(path string) error { return g.saveAs(path, true) }

func (g *Graph) saveAs(path string, region bool) error {
	defer g.lockForWriting()()
	if g.closed {
		return ErrClosed
	}
	file, err := g.image(region)
	if err != nil {
		return err
	}
	if err = g.save(path, file.writeFile); err == nil && g.isOwn(path) {
		g.region = region
	}
	return err
}

// Commit makes the graph's changes durable in the file that it was opened from, atomically. A bundle
// region stays one, and an older container gets today's form. If Commit fails, the changes are kept in
// memory. Queries go on meanwhile, and changes wait.
func (g *Graph) Commit() error {
	defer g.lockForWriting()()
	if err := g.checkCommit(g.closed, &g.cfg); err != nil {
		return err
	}
	file, err := g.image(g.region)
	if err != nil {
		return err
	}
	return g.commit(file)
}

// lockForWriting settles the graph, so that it goes on as its file would, and holds it still.
func (g *Graph) lockForWriting() (unlock func()) {
	g.writing.Lock()
	g.mu.Lock()
	for node := range g.rows.Len() {
		g.rows.Settle(node)
	}
	if g.edges > g.edgeCapacity {
		// With room to spare, since Spector drops the edges that it adds beyond the capacity.
		g.edgeCapacity = g.edges + min(g.edges/2, hcsr.MaxEdges-g.edges)
	}
	g.mu.Unlock()
	g.mu.RLock()
	return func() {
		g.mu.RUnlock()
		g.writing.Unlock()
	}
}

func (g *Graph) image(region bool) (image, error) {
	prefix := hcsr.Prefix{
		Nodes: g.rows.Len(), Edges: g.edges, EdgeCapacity: max(g.edgeCapacity, g.edges),
		Cycle: g.cycle, Created: g.created, Flushed: g.cfg.now(),
	}
	room := prefix.Edges
	if region {
		room = prefix.EdgeCapacity
	}
	size, err := hcsr.Size(prefix.Nodes, room)
	return image{size, func(w io.Writer) error { return hcsr.Write(w, prefix, g.rows.Row) }}, err
}

// Close releases the graph's file and memory. Changes that were neither committed nor saved are lost.
// A closed graph answers queries as one without nodes does, and closing it again does nothing.
func (g *Graph) Close() error {
	g.writing.Lock()
	defer g.writing.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	g.rows, g.edges = adjacency.Lists{}, 0
	return g.closeFile()
}
