package storefile

import (
	"bytes"
	"cmp"
	"slices"
)

// Verify checks what [Inspect] leaves out: that every key of a table can be
// found and is counted, and that a graph's rows ascend. It reads the whole file.
func (f *Format) Verify(c Contents) error {
	switch f.Kind {
	case Table:
		return f.verifyTable(c)
	case Graph:
		return c.verifyRows()
	default:
		return nil
	}
}

func (c *Contents) verifyRows() error {
	nodes := c.Capacity()
	for node := range nodes {
		if _, _, ok := c.EdgeRange(node); !ok {
			return c.BadRow(node)
		}
	}
	if first, last := c.Rows[0].Start(), c.Rows[nodes].Start(); first != 0 || last != c.Header.Count() {
		return corrupt("the rows cover edges %d to %d, and the header counts %d", first, last, c.Count())
	}
	return nil
}

// verifyTable works by clusters, the runs of used slots, so that even a table
// in which all keys collide takes no more than a sort.
func (f *Format) verifyTable(c Contents) error {
	s := c.Slots()
	i, err := s.FreeFrom(0)
	if err != nil {
		return err
	}
	var cluster []int
	keys, free, scratch := 0, make([]byte, s.Stride), make([]byte, f.Key.Size())
	for range s.Capacity {
		switch i = s.Next(i); {
		case s.HashAt(i) != 0:
			err = f.verifyKey(&s, i, len(cluster), scratch)
			cluster = append(cluster, i)
			keys++
		case !bytes.Equal(s.At(i), free):
			err = corrupt("slots[%d]: it is marked free, and holds data", i)
		default:
			err = f.verifyDistinct(&s, cluster)
			cluster = cluster[:0]
		}
		if err != nil {
			return err
		}
	}
	if keys != c.Count() {
		return corrupt("the table has %d keys, and the header counts %d", keys, c.Count())
	}
	return nil
}

// verifyKey checks slot i, which follows so many used slots.
func (f *Format) verifyKey(s *Slots, i, used int, scratch []byte) error {
	key, hash := f.keyOf(s.At(i)), s.HashAt(i)
	if copy(scratch, key); f.Slack != nil {
		f.Slack.Zero(scratch)
	}
	switch {
	case !bytes.Equal(scratch, key):
		return corrupt("slots[%d]: the key's padding is not zero", i)
	case hash != s.Seeds.Hash(key):
		return corrupt("slots[%d]: the hash is not that of the key", i)
	case s.distance(s.Home(hash), i) > used:
		return corrupt("slots[%d]: the key cannot be found: there is a free slot after its home, slots[%d]", i, s.Home(hash))
	}
	return nil
}

func (f *Format) verifyDistinct(s *Slots, cluster []int) error {
	compare := func(i, j int) int {
		if order := cmp.Compare(s.HashAt(i), s.HashAt(j)); order != 0 {
			return order
		}
		return bytes.Compare(f.keyOf(s.At(i)), f.keyOf(s.At(j)))
	}
	slices.SortFunc(cluster, compare)
	for n := 1; n < len(cluster); n++ {
		if i, j := cluster[n-1], cluster[n]; compare(i, j) == 0 {
			return corrupt("slots[%d] and slots[%d] hold the same key", min(i, j), max(i, j))
		}
	}
	return nil
}
