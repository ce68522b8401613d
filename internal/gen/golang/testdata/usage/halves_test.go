package usage

import (
	"encoding/binary"
	"math"
	"os"
	"testing"
)

// halves.bin has pairs of a float32 and what the run time narrows it to, as Halves.
func TestHalfFloats(t *testing.T) {
	table, err := os.ReadFile(os.ExpandEnv("$SCRATCH/halves.bin"))
	if err != nil || len(table) == 0 {
		t.Fatal(err)
	}
	for ; len(table) > 0; table = table[4+HalvesSize:] {
		f := math.Float32frombits(binary.LittleEndian.Uint32(table))
		var got Halves
		if got.Store(HalvesValue{f, f}); got != Halves(table[4:]) {
			t.Fatalf("%g narrows to %x, want %x", f, got, table[4:][:HalvesSize])
		}
	}
	for bits := range 1 << 16 {
		r := Halves{byte(bits), byte(bits >> 8), byte(bits), byte(bits >> 8)}
		var back Halves
		if back.Store(r.Load()); back != r {
			t.Fatalf("%x comes back as %x", r, back)
		}
	}
}
