package hebbian

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/offsetmap/offsetmap/hebbian/internal/coax"
)

// Profiles is the number of profiles that bandit statistics tell apart. They are numbered from 0,
// and what each stands for is up to the caller.
const Profiles = 14

// BanditStats sums up the signals that one profile got in one context.
type BanditStats struct {
	Average  float32 // moving, with a positive signal as 1 and any other as 0
	Signals  int
	Positive int
	Last     time.Time // of the latest signal, to the millisecond
}

type bandit struct {
	records []coax.BanditRecord
	index   map[arm]int
}

type arm struct {
	context int64
	profile uint8
}

// record returns the record of an arm, adding an empty one if there is none.
func (b *bandit) record(a arm) *coax.BanditRecord {
	i, ok := b.index[a]
	if !ok {
		if b.index == nil {
			b.index = map[arm]int{}
		}
		i = len(b.records)
		b.index[a] = i
		b.records = append(b.records, coax.BanditRecord{})
		b.records[i].SetContext(a.context)
		b.records[i].SetProfile(a.profile)
	}
	return &b.records[i]
}

// contextHash does not depend on the order of the tags. They are sorted as Java sorts strings, by
// UTF-16 code unit, which puts an emoji before U+FB01 where Go puts it after.
func contextHash(tags []string) int64 {
	sorted := slices.SortedFunc(slices.Values(tags), func(a, b string) int {
		return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
	})
	return coax.Hash(strings.Join(sorted, ":"))
}

// RecordSignal notes whether a profile worked well in the context that the tags make up, in any order.
func (c *CoActivation) RecordSignal(profile int, positive bool, tags ...string) error {
	if profile < 0 || profile >= Profiles {
		return fmt.Errorf("hebbian: there is no profile %d; they go from 0 to %d", profile, Profiles-1)
	}
	context := contextHash(tags)
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.hashAll(tags); err != nil {
		return err
	}
	r := c.bandit.record(arm{context, uint8(profile)})
	var average float32
	if positive {
		average = 1
		r.SetPositive(coax.AddCounts(r.Positive(), 1))
	}
	if rate := c.cfg.BanditRate; r.Signals() != 0 {
		average = float32(r.Average()*(1-rate)) + float32(average*rate)
	}
	r.SetAverage(average)
	r.SetSignals(coax.AddCounts(r.Signals(), 1))
	r.SetUpdated(c.cfg.now().UnixMilli())
	return nil
}

// Bandit returns the statistics of a profile in the context of the tags, if it got a signal there.
func (c *CoActivation) Bandit(profile int, tags ...string) (BanditStats, bool) {
	context := contextHash(tags)
	c.mu.RLock()
	defer c.mu.RUnlock()
	i, ok := c.bandit.index[arm{context, uint8(profile)}]
	if !ok || profile < 0 || profile >= Profiles {
		return BanditStats{}, false
	}
	r := &c.bandit.records[i]
	return BanditStats{r.Average(), int(r.Signals()), int(r.Positive()), time.UnixMilli(r.Updated())}, true
}
