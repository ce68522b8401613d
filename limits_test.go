package offsetmap_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

func members(n int, node string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `"f%d":%s,`, i, node)
	}
	return b.String()
}

func flat(n int, node string) []byte {
	return []byte(`{"TypeDef:Struct":true,"properties":{` + members(n, node) + `}}`)
}

func nested(depth int) []byte {
	return []byte(strings.Repeat(`{"TypeDef:Struct":true,"properties":{"a":`, depth) + `"Uint8"` + strings.Repeat("}}", depth))
}

// multiplied has a million fields and extra more: 1,000 structs of 999.
func multiplied(extra string) []byte {
	return []byte(`{"TypeDef:Struct":true,"$defs":{"W":` + string(flat(999, `"Uint8"`)) + `},"properties":{` + members(1000, `"W"`) + extra + `}}`)
}

func TestLimits(t *testing.T) {
	padded := func(size int) []byte {
		return fmt.Appendf(nil, "%s%s", flat(1, `"Uint8"`), strings.Repeat(" ", size-len(flat(1, `"Uint8"`))))
	}
	deepJSON := func(depth int) []byte {
		return expand(`properties: {}, examples: ` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1))
	}
	for _, c := range []struct {
		within, over []byte
		want         string
	}{
		{padded(16 << 20), padded(16<<20 + 1), "limit of 16 MiB"},
		{nested(64), nested(65), "limit of 64"},
		{deepJSON(256), deepJSON(257), "limit of 256"},
		{multiplied(""), multiplied(`"z":"Uint8"`), "limit of 1,000,000 fields"},
	} {
		if _, err := offsetmap.Compute(c.within); err != nil {
			t.Errorf("at the %s: %v", c.want, err)
		}
		if _, err := offsetmap.Compute(c.over); errorClass(err) != "schema" || !strings.Contains(err.Error(), c.want) {
			t.Errorf("over the %s: %v", c.want, err)
		}
	}
}

func TestLongChainOfReferences(t *testing.T) {
	const links = 20000
	var defs strings.Builder
	for i := range links {
		fmt.Fprintf(&defs, `"D%d":"D%d",`, i, i+1)
	}
	m, err := offsetmap.Compute(fmt.Appendf(nil, `{"TypeDef:Struct":true,"$defs":{%s"D%d":"Uint16"},"properties":{"a":"D0"}}`, &defs, links))
	if err != nil || m.TotalSize() != 2 {
		t.Fatal(err)
	}
}

func FuzzCompute(f *testing.F) {
	for _, v := range testkit.LayoutVectors(f) {
		f.Add([]byte(v.Schema), int64(2))
	}
	for _, v := range testkit.DataVectors(f) {
		f.Add([]byte(v.Schema), int64(1))
	}
	f.Fuzz(func(t *testing.T, text []byte, value int64) {
		m, err := offsetmap.Compute(text)
		if err != nil {
			if errorClass(err) == "other" {
				t.Fatalf("an error without a class: %v", err)
			}
			return
		}
		for _, path := range checkLeaves(t, m) {
			if completed, err := m.With(map[string]int64{path: value}); err == nil {
				m = completed
			}
		}
		checkLeaves(t, m)
	})
}

// checkLeaves checks that the first leaves are distinct and can be looked up.
func checkLeaves(t *testing.T, m *offsetmap.Map) []string {
	const enough = 50
	var paths []string
	seen := map[string]bool{}
	for path, r := range m.All() {
		if got, ok := m.Get(path); !ok || got != r || seen[path] || r.Start < 0 || r.End < r.Start {
			t.Fatalf("%q is listed at %v; Get gives %v, %t; listed before: %t", path, r, got, ok, seen[path])
		}
		seen[path] = true
		if paths = append(paths, path); len(paths) == enough {
			break
		}
	}
	return paths
}
