package hebbian

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/offsetmap/offsetmap/hebbian/internal/coax"
	"github.com/offsetmap/offsetmap/hebbian/internal/numbering"
	"github.com/offsetmap/offsetmap/hebbian/internal/portable"
	"github.com/offsetmap/offsetmap/hebbian/internal/rows"
)

// A memoryIndex lists the memories of each tag. It has its own numbering of tags, since it is not saved.
type memoryIndex struct {
	tags     numbering.Set
	byTag    rows.Rows[int]
	listed   map[posting]struct{}
	distinct numbering.Set
}

type posting struct{ tag, memory int }

func (x *memoryIndex) add(hash int64, memory int) {
	if x.listed == nil {
		x.listed = map[posting]struct{}{}
	}
	p := posting{x.tags.Meet(hash), memory}
	if _, ok := x.listed[p]; ok {
		return
	}
	x.listed[p] = struct{}{}
	x.distinct.Meet(int64(memory))
	x.byTag.Append(p.tag, memory)
}

// IndexMemory tells [CoActivation.CrossCapture] that a memory has the tags. The index is kept in
// memory only, so it starts empty each time a store is opened.
func (c *CoActivation) IndexMemory(memory int, tags ...string) error {
	if memory < 0 {
		return fmt.Errorf("hebbian: the memory number %d is negative", memory)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	hashes, err := c.hashAll(tags)
	for _, hash := range hashes {
		c.memories.add(hash, memory)
	}
	return err
}

// CrossCapture appends to dst the indexed memories whose tags are associated with the given ones,
// best first. A memory scores more the more often the two tags occurred together, and less the more
// memories share its tag. One that several tags lead to keeps the score of the first.
func (c *CoActivation) CrossCapture(dst []Link, tags ...string) []Link {
	c.mu.RLock()
	defer c.mu.RUnlock()
	start, scored := len(dst), map[int]bool{}
	for _, tag := range tags {
		for _, partner := range c.associated(coax.Hash(tag), c.cfg.CaptureTags) {
			id, ok := c.memories.tags.ID(coax.Hash(partner.Tag))
			if !ok {
				continue
			}
			memories := c.memories.byTag.Row(id)
			score := c.captureScore(partner.Count, len(memories))
			for _, memory := range memories[:min(len(memories), c.cfg.CaptureMemories)] {
				if !scored[memory] {
					scored[memory] = true
					dst = append(dst, Link{memory, score})
				}
			}
		}
	}
	slices.SortStableFunc(dst[start:], strongestFirst)
	return dst
}

func (c *CoActivation) captureScore(count, memories int) float32 {
	rarity := float32(portable.Log(1 + float64(c.memories.distinct.Len())/float64(memories+1)))
	fan := 1 / float32(portable.Pow(float64(memories), float64(c.cfg.FanExponent)))
	return float32(float32(min(count, c.cfg.CaptureMaxCount))*fan) * rarity
}

func strongestFirst(a, b Link) int { return cmp.Compare(b.Weight, a.Weight) }
