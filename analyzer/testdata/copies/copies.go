package copies

import "iter"

type entry struct {
	edge   Edge
	shared *Edge
	others []Edge
	hits   int
}

type embedding struct{ Edge }

func lost(edges []Edge, byName map[string]Edge, all iter.Seq[Edge], entries []entry, embedded []embedding) (sum float32) {
	for _, e := range edges {
		e.SetWeight(e.Weight() * 2) // want `^e.SetWeight changes only the range loop's copy of the record; index the slice, or store e back$`
		e.Store(EdgeValue{})        // want `e.Store changes`
		e.Seal()                    // want `e.Seal changes`
		e.Origin().SetX(1)          // want `e.Origin\(\).SetX changes`
		e.Path()[1].SetX(1)         // want `SetX changes`
		e.Ends().Set(0, 1)          // want `Set changes`
		e.Shape().SelectCase1()     // want `SelectCase1 changes`
		(&e).SetSettings(1)         // want `SetSettings changes`
		sum += e.Weight()
	}
	for _, e := range byName {
		keep(e)
		e.SetWeight(1) // want `e.SetWeight changes`
	}
	for e := range all {
		e.SetWeight(1) // want `e.SetWeight changes`
	}
	for _, x := range entries {
		x.edge.SetWeight(1) // want `x.edge.SetWeight changes`
		println(x.hits)
	}
	for _, x := range embedded {
		x.SetWeight(1) // want `x.SetWeight changes`
	}
	return sum
}

func keep(any) {}

type plain [4]byte

func (p *plain) SetX(int) {}

func accepted(edges []Edge, pointers []*Edge, entries []entry, plains []plain) (out []byte) {
	for i := range edges {
		edges[i].SetWeight(1)
	}
	for _, e := range pointers {
		e.SetWeight(1)
	}
	for _, e := range edges {
		_, _ = e.Settings(), e.Selected()
	}
	for i, e := range edges {
		e.SetWeight(1)
		edges[i] = e
	}
	for _, e := range edges {
		e.SetWeight(1)
		out = append(out, e[:]...)
	}
	for _, e := range edges {
		e.SetWeight(1)
		keep(&e)
	}
	for _, e := range edges {
		keep(&e)
		e.SetWeight(1)
	}
	for _, e := range edges {
		e.SetWeight(1)
		keep(e.Load())
	}
	for _, x := range entries {
		x.shared.SetWeight(1)
		x.others[0].SetWeight(1)
	}
	for _, p := range plains {
		p.SetX(1)
	}
	return out
}
