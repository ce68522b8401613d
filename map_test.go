package offsetmap_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/offsetmap/offsetmap"
)

func TestLookup(t *testing.T) {
	m := mustCompute(t, `properties: {
		f: {@Uint16, endian: 'big', bits: {on: 1}},
		rows: {@Array, count: 1e9, items: {@Struct, properties: {k: 'Uint8', x: 'Uint32'}}},
		tail: {@Array, items: 'Uint64'},
		r: {@Record, values: 'Uint8'}}`)
	span := func(start, end int64) offsetmap.Range { return offsetmap.Range{Start: start, End: end} }
	for path, want := range map[string]offsetmap.Info{
		"":                  {Range: span(0, 8e9+12), Kind: "Struct", Endian: offsetmap.Little},
		"f":                 {Range: span(0, 2), Kind: "Uint16", Endian: offsetmap.Big},
		"rows":              {Range: span(4, 8e9+4), Kind: "Array", Endian: offsetmap.Little, Count: 1e9, Stride: 8},
		"rows[999999999]":   {Range: span(8e9-4, 8e9+4), Kind: "Struct", Endian: offsetmap.Little},
		"rows[999999999].x": {Range: span(8e9, 8e9+4), Kind: "Uint32", Endian: offsetmap.Little},
		"tail":              {Range: span(8e9+4, 8e9+8), Kind: "Array", Endian: offsetmap.Little, Count: -1, Stride: 8},
	} {
		if got, ok := m.Lookup(path); !ok || got != want {
			t.Errorf("Lookup(%q) = %+v, %t; want %+v", path, got, ok, want)
		}
	}
	for _, path := range []string{
		"g", ".", "f.", "f.on", "f[0]", "rows[1000000000]", "rows[-1]", "rows[+1]", "rows[]", "rows[0", "rows[0]x",
		"rows.x", "rows[99999999999999999999]", "tail[0]", "r.key", "[0]",
	} {
		if r, ok := m.Get(path); ok {
			t.Errorf("Get(%q) = %v", path, r)
		}
	}
	if n := testing.AllocsPerRun(10, func() { m.Get("rows[7].x") }); n > 0 {
		t.Errorf("Get allocates %v times", n)
	}
}

func TestWith(t *testing.T) {
	const chunk = `{@Struct, properties: {n: 'Uint8', d: {@Bytes, length: 'n'}}}`
	const flagged = `properties: {f: {@Uint8, bits: {a: 1, b: 1}}, x: {@Uint8, if: 'f.b'}}`
	const divided = `properties: {n: 'Int64', d: {@Bytes, length: '8 / n'}}`
	type values = map[string]int64
	for _, c := range []struct {
		schema string
		values values
		want   string
	}{
		{flagged, values{"f": 2}, "2/1 f:0-1 x:1-2"},
		{flagged, values{"f.b": 0}, "1/1 f:0-1"},
		{flagged, values{"f.a": 1}, "-1/1 f:0-1"},
		{`properties: {a: 'Uint8', b: 'Uint8', x: {@Uint8, if: 'a || b'}}`, values{"a": 1}, "3/1 a:0-1 b:1-2 x:2-3"},
		{`properties: {p: 'Uint8', x: {@Uint16, at: 'p * 2'}}`, values{"p": 4}, "1/1 p:0-1 x:8-10"},
		{`mode: 'packed', properties: {v: {@Array, count: 2, items: ` + chunk + `}}`, values{"v[0].n": 2}, "-1/1 v[0].n:0-1 v[0].d:1-3 v[1].n:3-4"},
		{`mode: 'packed', properties: {v: {@Array, count: 2, items: ` + chunk + `}}`, values{"v[0].n": 2, "v[1].n": 1}, "5/1 v[0].n:0-1 v[0].d:1-3 v[1].n:3-4 v[1].d:4-5"},
		{`mode: 'packed', properties: {c: 'Uint8', m: {@Array, count: 2, items: {@Array, items: 'Uint8', count: 'c'}}}`, values{"c": 1}, "3/1 c:0-1 m[0][0]:1-2 m[1][0]:2-3"},
		{`mode: 'packed', properties: {t: 'Uint8', u: {@Union, discriminator: {kind: 'field', name: 't'}, mapping: {0: ` + oneByte + `, 1: ` + oneWord + `}}}`, values{"t": 0}, "-1/1 t:0-1 u.0.x:1-2 u.1.x:1-5"},
		{flagged, values{"g": 1}, `no field "g"; did you mean "f"?`},
		{flagged, values{"f.b": 2}, "data error: f.b: expected an integer from 0 to 1, found 2"},
		{divided, values{"d": 1}, "data error: d: expected an integer or Boolean field, found Bytes(8 / n)"},
		{divided, values{"n": 0}, `data error: d: expected a value for "8 / n", found a division by zero`},
		{divided, values{"n": -1}, `data error: d: expected "8 / n" to be 0 or more, found -8`},
		{`properties: {n: 'Int64', v: {@Array, items: 'Uint64', count: 'n'}}`, values{"n": 1 << 61}, "data error: v: expected a size below 2^63, found an overflow"},
		{`properties: {n: 'Uint8', s: {@Struct, length: 'n', properties: {x: 'Uint32'}}}`, values{"n": 3}, "data error: s: expected a length of at least 4, found 3"},
	} {
		var got string
		if m, err := mustCompute(t, c.schema).With(c.values); err != nil {
			got = err.Error()
		} else {
			got = spell(m)
		}
		if got != c.want {
			t.Errorf("%s with %v\n got %s\nwant %s", c.schema, c.values, got, c.want)
		}
	}
}

func TestWithAddsToEarlierValuesAndLeavesTheMapAlone(t *testing.T) {
	m := mustCompute(t, `properties: {a: 'Uint8', b: 'Uint8', d: {@Bytes, length: 'a + b'}}`)
	half, err := m.With(map[string]int64{"a": 1})
	if err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for b := range int64(4) {
		wg.Go(func() {
			if whole, err := half.With(map[string]int64{"b": b}); err != nil || whole.TotalSize() != 3+b {
				t.Errorf("b = %d: %v", b, err)
			}
		})
	}
	wg.Wait()
	if m.TotalSize() != -1 || half.TotalSize() != -1 {
		t.Error("With changed its receiver")
	}
}

func TestTypeAndOptions(t *testing.T) {
	const text = `$defs: {W: {@Struct, properties: {a: 'Uint8', b: 'Uint32'}}, N: 'Uint8', Bad: {@Struct, size: 1, properties: {a: 'Uint16'}}}, properties: {}`
	w, err := mustCompute(t, text, offsetmap.WithMode(offsetmap.Packed), offsetmap.WithEndian(offsetmap.Big)).Type("W")
	if err != nil {
		t.Fatal(err)
	}
	if b, _ := w.Lookup("b"); spell(w) != "5/1 a:0-1 b:1-5" || b.Endian != offsetmap.Big {
		t.Errorf("got %s, %s", spell(w), b.Endian)
	}
	if _, err := w.Type("N"); errorClass(err) != "other" {
		t.Errorf("a scalar as a root: %v", err)
	}
	if _, err := w.Type("Bad"); errorClass(err) != "offset" {
		t.Errorf("a definition without a layout: %v", err)
	}
	if _, err := offsetmap.Compute(expand(text), offsetmap.WithMode("tight")); err == nil {
		t.Error("an unknown mode was taken")
	}
}

func TestLoadNamesThePlaceInAnyEncoding(t *testing.T) {
	text := "{\"TypeDef:Struct\": true,\r\n \"$defs\": {\"É\": {\"TypeDef:Uint8\": true, \"algin\": 1}}, \"properties\": {}}"
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "s.json")
	want := &offsetmap.SchemaError{File: path, Line: 2, Column: 41, Path: "É", Message: `unknown key "algin"; did you mean "align"?`}
	for _, saved := range []string{text, "\ufeff" + text, utf16} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := offsetmap.Load(path)
		got, _ := errors.AsType[*offsetmap.SchemaError](err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAllFaultsComeInOneRun(t *testing.T) {
	_, err := offsetmap.Compute(expand(`properties: {a: 'Uint32', b: {@Uint8, offset: 1}, c: 'Nope', d: {@Bytes, length: 'c'}, e: {@Bytes, length: 'z'}}`))
	if errorClass(err) != "schemaoffset" || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("want faults at b, c and e, and none at d:\n%v", err)
	}
	_, err = offsetmap.Compute(flat(50, `"Nope"`))
	if n := strings.Count(err.Error(), "\n") + 1; n != 20 {
		t.Errorf("%d faults, want 20", n)
	}
}
