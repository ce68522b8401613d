package schema_test

import (
	"math"
	"testing"

	"github.com/offsetmap/offsetmap/internal/schema"
)

// Every pair of neighboring half floats is tried: at each, at the tie between
// them, and just off the tie, where rounding twice goes wrong.
func TestHalfFloatsRoundOnceToNearestEven(t *testing.T) {
	for _, kind := range []schema.Kind{schema.Float16, schema.BFloat16} {
		for low := schema.Raw(0); ; low++ {
			a, b := kind.Float(low), kind.Float(low+1)
			if math.IsInf(b, 0) {
				tie := a + (a-kind.Float(low-1))/2
				if _, fits := kind.FromFloat(tie); fits {
					t.Errorf("%s holds %g", kind, tie)
				}
				break
			}
			tie := (a + b) / 2
			for _, c := range []struct {
				f    float64
				want schema.Raw
			}{
				{a, low}, {tie, low + low&1}, {math.Nextafter(tie, a), low}, {math.Nextafter(tie, b), low + 1}, {-b, 0x8000 | (low + 1)},
			} {
				if got, fits := kind.FromFloat(c.f); got != c.want || !fits {
					t.Fatalf("%g as %s is %#x, %t; want %#x", c.f, kind, got, fits, c.want)
				}
			}
		}
	}
}

func TestHugeNumbersOverflowNarrowFloats(t *testing.T) {
	for _, kind := range []schema.Kind{schema.Float16, schema.BFloat16, schema.Float32} {
		if raw, fits := kind.FromFloat(-math.MaxFloat64); fits {
			t.Errorf("%s holds it as %#x", kind, raw)
		}
	}
}
