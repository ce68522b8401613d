package portable

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
)

func TestCloseToPackageMath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x, y := (random.Float64()-0.5)*200, 1+random.ExpFloat64()*1e6
		for name, pair := range map[string][2]float64{
			"Exp": {Exp(x), math.Exp(x)}, "Log": {Log(y), math.Log(y)}, "Pow": {Pow(y, x/50), math.Pow(y, x/50)},
		} {
			if !(math.Abs(pair[0]-pair[1]) <= 1e-13*pair[1]) {
				t.Fatalf("%s of %v and %v is %v, want %v", name, x, y, pair[0], pair[1])
			}
		}
	}
	if got := [...]float64{Exp(0), Exp(-1e30), Exp(1e30), Log(1)}; got != [...]float64{1, 0, math.Inf(1), 0} {
		t.Errorf("the special values are %v", got)
	}
}

// On amd64, package math is known to agree with Java for every delay that a sequence can have.
func TestExpGivesJavasTimings(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("package math is no reference here")
	}
	for delay := range 4_000_001 {
		x := float64(float32(-delay) / 30000)
		if got, want := float32(Exp(x)), float32(math.Exp(x)); got != want {
			t.Fatalf("a delay of %d ms gives %v, want %v", delay, got, want)
		}
	}
}
