package hebbian

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/offsetmap/offsetmap/hebbian/internal/coax"
)

func TestRecordCountsEveryTwoTags(t *testing.T) {
	c := opened(NewCoActivation(testConfig()))(t)
	check(t, c.Record())
	check(t, c.Record("alone"))
	check(t, c.Record("a", "b", "a", ""))
	same(t, "Tags", c.Tags(), []string{"", "a", "b"})
	same(t, "counts", []int{c.Count("a", "b"), c.Count("a", "a"), c.Count("", "b"), c.Count("A", "b")}, []int{2, 1, 1, 0})
	for _, n := range []int{0, -1, math.MinInt} {
		same(t, "Associated with no room", c.Associated("a", n), nil)
	}
	same(t, "Associated with a stranger", c.Associated("alone", 5), nil)
}

func TestBadTagChangesNothing(t *testing.T) {
	c := smallStore(t)
	before := saved(t, c)
	const bad = "x\xff"
	for _, err := range []error{
		c.Record("a", "b", bad), c.RecordSequence("a", bad, epoch, epoch), c.RecordSignal(0, true, bad), c.IndexMemory(1, "a", bad),
	} {
		wantError(t, err, `the tag "x\xff" is not UTF-8`)
	}
	wantError(t, c.RecordSignal(Profiles, true), "no profile 14")
	wantError(t, c.RecordSignal(-1, true), "no profile -1")
	wantError(t, c.IndexMemory(-1, "a"), "-1 is negative")
	check(t, c.RecordSequence("x", "x", epoch, epoch))
	check(t, c.RecordSequence("x", "y", epoch, epoch.Add(-time.Millisecond)))
	same(t, "CrossCapture", c.CrossCapture(nil, "b"), nil)
	sameBytes(t, "file", saved(t, c), before)
}

func TestCountsStopAtTheLargestAFileHolds(t *testing.T) {
	c := smallStore(t)
	a, b := coax.Hash("a"), coax.Hash("b")
	slot, _ := coax.FindPair(c.pairs.Slots, min(a, b), max(a, b))
	c.pairs.Slots[slot].SetCount(math.MaxInt32)
	check(t, c.Record("a", "b"))
	same(t, "Count", c.Count("a", "b"), math.MaxInt32)
}

func TestEachDirectionHasItsOwnTiming(t *testing.T) {
	c := opened(NewCoActivation(testConfig(func(cfg *Config) {
		cfg.Potentiation, cfg.PotentiationTime, cfg.Depression, cfg.DepressionTime = 0.8, time.Second, 0.4, 2*time.Second
	})))(t)
	check(t, c.RecordSequence("b", "a", epoch, epoch))
	check(t, c.RecordSequence("a", "b", epoch, epoch.Add(2*time.Second)))
	forward, _ := c.Synapse("a", "b")
	back, _ := c.Synapse("b", "a")
	near(t, "forward weight", forward.Weight, 0.8*math.Exp(-2))
	near(t, "opposite weight", back.Weight, 0.8-0.4*math.Exp(-1))
}

func near(t *testing.T, what string, got float32, want float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= 1e-6*want) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func TestBandit(t *testing.T) {
	c := opened(NewCoActivation(testConfig()))(t)
	for _, positive := range []bool{true, false, true} {
		check(t, c.RecordSignal(13, positive, "b", "a"))
	}
	stats, ok := c.Bandit(13, "a", "b")
	same(t, "statistics", []any{ok, stats.Signals, stats.Positive, stats.Last}, []any{true, 3, 2, epoch})
	near(t, "average", stats.Average, 0.85*0.85+0.15)
	for _, profile := range []int{12, -1, 13 + 256} {
		_, ok = c.Bandit(profile, "a", "b")
		same(t, "whether another profile has statistics", ok, false)
	}
	same(t, "context in Java's order", contextHash([]string{"\uFB01", "\U0001F9E0"}), coax.Hash("\U0001F9E0:\uFB01"))
}

func TestCrossCapture(t *testing.T) {
	for _, exponent := range []float64{0.5, 0, 1.25} {
		c := opened(NewCoActivation(testConfig(func(cfg *Config) {
			cfg.FanExponent, cfg.CaptureTags, cfg.CaptureMemories = float32(exponent), 2, 3
		})))(t)
		for tag, times := range map[string]int{"common": 25, "rare": 2, "third": 1} {
			for range times {
				check(t, c.Record("query", tag))
			}
		}
		for _, memory := range []int{40, 10, 10, 30, 20} {
			check(t, c.IndexMemory(memory, "common"))
		}
		check(t, c.IndexMemory(10, "rare"))
		check(t, c.IndexMemory(50, "rare"))
		check(t, c.IndexMemory(60, "third", "query"))
		score := func(count, memories float64) float64 {
			return count / math.Pow(memories, exponent) * math.Log(1+6/(memories+1))
		}
		got := c.CrossCapture([]Link{{Node: -1}}, "query", "unknown")
		same(t, "number of links", len(got), 5)
		// Memory 10 keeps its first score, 20 is the fourth of its tag, and 60 has the third tag.
		same(t, "memories", []int{got[0].Node, got[1].Node, got[2].Node, got[3].Node, got[4].Node}, []int{-1, 40, 10, 30, 50})
		near(t, "score by the common tag", got[2].Weight, score(20, 4))
		near(t, "score by the rare tag", got[4].Weight, score(2, 2))
	}
}

func TestResetForgetsEverything(t *testing.T) {
	c := smallStore(t)
	check(t, c.IndexMemory(1, "b"))
	check(t, c.Reset())
	sameBytes(t, "file", saved(t, c), saved(t, opened(NewCoActivation(c.cfg))(t)))
	check(t, c.Record("a", "b"))
	same(t, "Associated", c.Associated("a", 5), []Association{{"b", 1}})
	same(t, "CrossCapture", c.CrossCapture(nil, "a"), nil)
}

// Spector prunes equal counts from slot 0 up, which in time packs the upper slots into one run.
func TestEndlessPruningKeepsProbesShort(t *testing.T) {
	c := opened(NewCoActivation(testConfig(func(cfg *Config) { cfg.MaxPairs = 2048 })))(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range scaled(100_000) {
		check(t, c.Record(tagName(random.IntN(2000)), tagName(random.IntN(2000))))
	}
	check(t, c.Verify())
	steps := 0
	for i := range c.pairs.Slots {
		if key, occupied := c.pairs.Slots[i].Entry(); occupied {
			steps += (i - int(key.Home)) & (len(c.pairs.Slots) - 1)
		}
	}
	if steps > 8*c.pairs.Count {
		t.Errorf("finding the %d pairs takes %d extra steps", c.pairs.Count, steps)
	}
}

func TestKnownTagsAndLinksNeedNoAllocation(t *testing.T) {
	c, g := smallStore(t), smallGraph(t)
	links := make([]Link, 0, g.Nodes())
	same(t, "allocations", testing.AllocsPerRun(100, func() {
		check(t, c.Record("a", "b", "café"))
		check(t, c.RecordSequence("a", "b", epoch, epoch))
		check(t, g.Strengthen(0, 1, 1))
		c.Count("a", "café")
		c.Synapse("a", "b")
		g.Neighbors(links, 0)
	}), 0)
}
