package hebbian

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// The digests are those of amd64, which fuses no multiplication with an addition. The compiler does on
// arm64 and s390x wherever the code lets it, and CI runs this test there too.
func TestFloatsHaveTheSameBitsOnEveryProcessor(t *testing.T) {
	// Only the generator's raw output is the same for every word size and Go release.
	source := rand.NewPCG(1, 2)
	below := func(n uint64) int { return int(source.Uint64() % n) }
	fraction := func() float32 { return float32(1+below(1000)) / 1000 }
	tag := func() string { return tagName(below(30)) }
	digest := sha256.New()
	pin := func(what, want string) {
		t.Helper()
		if got := fmt.Sprintf("%.8x", digest.Sum(nil)); got != want {
			t.Errorf("the digest of %s is %s, want %s", what, got, want)
		}
		digest.Reset()
	}

	c := opened(NewCoActivation(testConfig(func(cfg *Config) { cfg.MaxPairs, cfg.MaxEdges, cfg.FanExponent = 256, 512, 0.7 })))(t)
	for memory := range 3000 {
		check(t, c.Record(tag(), tag()))
		check(t, c.RecordSequence(tag(), tag(), epoch, epoch.Add(time.Duration(below(90_000))*time.Millisecond)))
		check(t, c.RecordSignal(below(3), below(2) == 0, tag()))
		check(t, c.IndexMemory(memory, tag()))
		maximum, average := c.PredictiveStrength([]string{tag(), tag()}, []string{tag(), tag()})
		for _, link := range append(c.CrossCapture(nil, tag()), Link{0, maximum}, Link{0, average}) {
			digest.Write(bitsOf(link.Weight))
		}
	}
	pin("the store's answers", "612a120f64e2d72d")
	digest.Write(saved(t, c))
	pin("the store's file", "33888c78b5593d5c")

	const nodes = 200
	g := linked(t, nodes, testConfig(func(cfg *Config) { cfg.MaxDegree = 6 }))
	for range 20 {
		modulators := make([]float32, nodes)
		for node := range modulators {
			check(t, g.Strengthen(below(nodes), below(nodes), 4*fraction()))
			modulators[node] = 0.5 + fraction()
			digest.Write(bitsOf(standing{4 * fraction(), below(300), uint8(below(256))}.importance()))
		}
		fmt.Fprint(digest, must(g.DecayModulated(fraction(), modulators))(t), g.Activate(nil, below(nodes), 4), g.Recall(nil, below(nodes), 4, nodes))
	}
	pin("the graph's answers", "48a3fcc3afd71d27")
	digest.Write(saved(t, g))
	pin("the graph's file", "64a033f05a0c223b")
}

func bitsOf(f float32) []byte { return fmt.Append(nil, math.Float32bits(f)) }
