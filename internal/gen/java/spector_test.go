package java

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/offsetmap/offsetmap/formats"
	"github.com/offsetmap/offsetmap/internal/gen/outline/outlinetest"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

// The expected values were recorded by Spector, which wrote the file.
func TestReadsSpectorTables(t *testing.T) {
	compile, run := jdk(t)
	data := testkit.Shared(t, "spector/coact_medium.dat")
	program, err := os.ReadFile("testdata/Tables.java")
	if err != nil {
		t.Fatal(err)
	}
	text, _ := formats.Schema("coactivation")
	input := outlinetest.Input(t, "coactivation", text)
	input.Package = "com.example.tags"
	code, err := Generate(input)
	if err != nil {
		t.Fatal(err)
	}
	folder := outlinetest.NewFolder(t)
	folder.Write("CoActivation.java", string(code))
	folder.Write("Tables.java", string(program))
	folder.Run(append(compile, "-d", ".", "CoActivation.java", "Tables.java")...)
	if diff := cmp.Diff(expectedTables(t), folder.Run(append(run, "Tables", data)...)); diff != "" {
		t.Error(diff)
	}
}

func expectedTables(t *testing.T) string {
	t.Helper()
	var expected struct {
		PairCount, EdgeCount int
		PairSlots            []struct {
			Slot, Count  int
			HashA, HashB string
		}
		EdgeSlots []struct {
			Slot, Activations int
			Src, Tgt          string
			Weight            float32
			LastMs            int64
		}
	}
	text, err := os.ReadFile(testkit.Shared(t, "spector/coact_medium.expected.json"))
	if err == nil {
		err = json.Unmarshal(text, &expected)
	}
	if err != nil || len(expected.PairSlots) == 0 || len(expected.EdgeSlots) == 0 {
		t.Fatalf("no slots to expect; error %v", err)
	}
	var b strings.Builder
	for _, p := range expected.PairSlots {
		fmt.Fprintln(&b, p.Slot, p.HashA, p.HashB, p.Count)
	}
	for _, e := range expected.EdgeSlots {
		fmt.Fprintln(&b, e.Slot, e.Src, e.Tgt, math.Float32bits(e.Weight), e.LastMs, e.Activations)
	}
	fmt.Fprintln(&b, expected.PairCount, expected.EdgeCount)
	return b.String()
}
