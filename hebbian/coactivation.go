package hebbian

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/offsetmap/offsetmap/hebbian/internal/coax"
	"github.com/offsetmap/offsetmap/hebbian/internal/huge"
	"github.com/offsetmap/offsetmap/hebbian/internal/order"
	"github.com/offsetmap/offsetmap/hebbian/internal/rows"
	"github.com/offsetmap/offsetmap/hebbian/internal/tags"
)

// A CoActivation store counts which tags occur together, and learns which tag follows which.
//
// A tag is any UTF-8 text, taken as it is: there is no case folding or normalisation. The store has a
// fixed size, and drops its weakest entries when it is full; see [Config.MaxPairs].
type CoActivation struct {
	mu     sync.RWMutex
	closed bool
	cfg    Config

	pairs    coax.PairTable
	edges    coax.EdgeTable
	tags     tags.Dictionary  // has met both hashes of every pair
	partners rows.Rows[int32] // for each tag, the slots of its pairs
	bandit   bandit
	memories memoryIndex
	hashes   []int64 // of the tags of the current call

	backing
	form form // of the file that is open
}

// An Association is a tag and how often it was recorded together with another.
type Association struct {
	Tag   string
	Count int
}

// NewCoActivation returns an empty store that has no file.
func NewCoActivation(cfg Config) (*CoActivation, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	policy := cfg.policy()
	pairSlots, pairsFit := policy.SlotsFor(cfg.MaxPairs, cfg.MinTableSlots)
	edgeSlots, edgesFit := policy.SlotsFor(cfg.MaxEdges, cfg.MinTableSlots)
	if !pairsFit || !edgesFit {
		return nil, fmt.Errorf("hebbian: Config.MaxPairs %d and MaxEdges %d, at a load factor of %v, need larger tables than a file can hold",
			cfg.MaxPairs, cfg.MaxEdges, cfg.LoadFactor)
	}
	if err := cmp.Or(huge.Check[coax.PairSlot](pairSlots), huge.Check[coax.EdgeSlot](edgeSlots)); err != nil {
		return nil, fmt.Errorf("hebbian: cannot make room for Config.MaxPairs %d and MaxEdges %d: %w", cfg.MaxPairs, cfg.MaxEdges, err)
	}
	c := &CoActivation{cfg: cfg}
	c.created = cfg.now()
	c.pairs.Init(pairSlots, policy)
	c.edges.Init(edgeSlots, policy)
	return c, nil
}

// Record adds 1 to the count of every two of the tags. A tag that is given twice pairs with itself,
// and fewer than two tags record nothing.
func (c *CoActivation) Record(tags ...string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	hashes, err := c.hashAll(tags)
	if err != nil {
		return err
	}
	for i, a := range hashes {
		for j := i + 1; j < len(hashes); j++ {
			low, high := min(a, hashes[j]), max(a, hashes[j])
			slot, found := coax.FindPair(c.pairs.Slots, low, high)
			// A stored pair's tags have names, unless the store came without its dictionary.
			if !found || c.tags.Nameless() > 0 {
				idA, idB := c.tags.Register(a, tags[i]), c.tags.Register(hashes[j], tags[j])
				if !found {
					slot = c.addPair(slot, low, high)
					c.indexPair(slot, idA, idB)
				}
			}
			pair := &c.pairs.Slots[slot]
			pair.SetCount(coax.AddCounts(pair.Count(), 1))
		}
	}
	return nil
}

// hashAll begins a change that takes tags. It fails before anything is changed.
func (c *CoActivation) hashAll(tags []string) ([]int64, error) {
	if c.closed {
		return nil, ErrClosed
	}
	if len(tags) > len(c.hashes) {
		c.hashes = make([]int64, 2*len(tags))
	}
	hashes := c.hashes[:len(tags)]
	for i, tag := range tags {
		if hashes[i] = coax.Hash(tag); hashes[i] == coax.NoHash {
			return nil, badTag(tag)
		}
	}
	return hashes, nil
}

func badTag(tag string) error {
	// Handing fmt the tag itself would move every caller's tags to the heap.
	const shown = 64
	return fmt.Errorf("hebbian: the tag %q is not UTF-8 text of less than 2 GiB", []byte(tag[:min(len(tag), shown)]))
}

// addPair stores a pair with a count of 0 in the free slot found for it, or in another after pruning.
func (c *CoActivation) addPair(slot int, low, high int64) int {
	if c.pairs.Full() {
		c.pairs.Prune()
		c.indexPairs()
		slot, _ = coax.FindPair(c.pairs.Slots, low, high)
	}
	pair := &c.pairs.Slots[slot]
	*pair = coax.PairSlot{}
	pair.SetHashA(low)
	pair.SetHashB(high)
	pair.SetFlagsOccupied(true)
	c.pairs.Count++
	return slot
}

func (c *CoActivation) indexPair(slot, idA, idB int) {
	c.partners.Append(idA, int32(slot))
	if idB != idA {
		c.partners.Append(idB, int32(slot))
	}
}

func (c *CoActivation) indexPairs() {
	c.partners.Clear()
	for slot := range c.pairs.Slots {
		if pair := &c.pairs.Slots[slot]; pair.FlagsOccupied() {
			c.indexPair(slot, c.tags.Meet(pair.HashA()), c.tags.Meet(pair.HashB()))
		}
	}
}

// Count returns how often two tags were recorded together, in either order.
func (c *CoActivation) Count(a, b string) (count int) {
	hashA, hashB := coax.Hash(a), coax.Hash(b)
	c.mu.RLock()
	if !c.closed {
		if slot, found := coax.FindPair(c.pairs.Slots, min(hashA, hashB), max(hashA, hashB)); found {
			count = int(c.pairs.Slots[slot].Count())
		}
	}
	c.mu.RUnlock()
	return count
}

// Associated returns the n tags that were recorded with a tag most often, highest count first.
// It looks at that tag's pairs only, however large the store is.
func (c *CoActivation) Associated(tag string, n int) []Association {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.associated(coax.Hash(tag), n)
}

func (c *CoActivation) associated(hash int64, n int) []Association {
	id, ok := c.tags.ID(hash)
	if !ok || n <= 0 {
		return nil
	}
	slots := c.partners.Row(id)
	var stack [order.Short]order.Key
	top := order.NewTop(n, len(slots), stack[:])
	for _, slot := range slots {
		if pair := &c.pairs.Slots[slot]; c.named(pair.Partner(hash)) {
			top.Add(order.ByCount(pair.Count(), int(slot))) // equal counts go by slot, as in Spector
		}
	}
	best := top.Sorted()
	if len(best) == 0 {
		return nil
	}
	result := make([]Association, len(best))
	for i := range result {
		pair := &c.pairs.Slots[best[i].Position()]
		result[i].Tag, _ = c.tags.Name(pair.Partner(hash))
		result[i].Count = int(pair.Count())
	}
	return result
}

// named reports whether the hash of a stored pair has a name.
func (c *CoActivation) named(hash int64) bool {
	if c.tags.Nameless() == 0 {
		return true
	}
	_, ok := c.tags.Name(hash)
	return ok
}

// Len returns the number of pairs and of directed edges in the store.
func (c *CoActivation) Len() (pairs, edges int) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.pairs.Count, c.edges.Count
}

// Tags returns every tag that was ever part of a pair or a sequence, sorted. Pruning removes none.
func (c *CoActivation) Tags() []string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	names := make([]string, 0, c.tags.Len())
	for _, name := range c.tags.Names() {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// Reset forgets everything: pairs, edges, tags, bandit statistics and indexed memories.
func (c *CoActivation) Reset() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return ErrClosed
	}
	c.pairs.Clear()
	c.edges.Clear()
	c.forgetAllButTables()
	return nil
}

func (c *CoActivation) forgetAllButTables() {
	c.tags, c.partners, c.bandit, c.memories = tags.Dictionary{}, rows.Rows[int32]{}, bandit{}, memoryIndex{}
}
