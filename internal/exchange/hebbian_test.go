package exchange

import (
	"fmt"
	"testing"
	"time"

	"github.com/offsetmap/offsetmap/hebbian"
)

const nodes = 50

var moment = time.UnixMilli(1_700_000_000_123)

func tag(i int) string { return fmt.Sprint("größe ", i) }

func readOnly() hebbian.Config {
	cfg := hebbian.DefaultConfig()
	cfg.ReadOnly = true
	return cfg
}

func writeCoActivation(t *testing.T, path string) {
	c, err := hebbian.NewCoActivation(hebbian.DefaultConfig())
	check(t, err)
	for i := range nodes {
		for range i + 1 {
			check(t, c.Record(tag(i), tag(i+1)))
		}
		check(t, c.RecordSequence(tag(i), tag(i+1), moment.Add(-time.Second), moment))
	}
	check(t, c.Save(path))
}

func readCoActivation(t *testing.T, path string) {
	c, err := hebbian.OpenCoActivation(path, readOnly())
	check(t, err)
	expect(t, "the number of repairs", len(c.Repairs()), 0)
	for i := range nodes {
		expect(t, "a pair's count", c.Count(tag(i), tag(i+1)), i+1)
		synapse, _ := c.Synapse(tag(i), tag(i+1))
		expect(t, "a synapse's time", synapse.Last.UnixMilli(), moment.UnixMilli())
	}
	check(t, c.Close())
}

func writeHebbian(t *testing.T, path string) {
	g, err := hebbian.NewGraph(nodes, hebbian.DefaultConfig())
	check(t, err)
	for node := 1; node < nodes; node++ {
		check(t, g.Strengthen(node-1, node, float32(node)/nodes))
	}
	check(t, g.Save(path))
}

func readHebbian(t *testing.T, path string) {
	g, err := hebbian.OpenGraph(path, readOnly())
	check(t, err)
	expect(t, "the number of repairs", len(g.Repairs()), 0)
	for node := 1; node < nodes; node++ {
		edge, _ := g.Edge(node, node-1)
		expect(t, "an edge's weight", edge.Weight, float32(node)/nodes)
	}
	check(t, g.Close())
}
