package codec_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/layout"
)

// A tangle turns a fuzzer's bytes into a small schema and a value, and knows no
// rule. Mutating a schema's text seldom gets past the parser; this combines
// keywords in ways that nobody would write.
type tangle struct{ choices []byte }

func (g *tangle) number(below int) int {
	if len(g.choices) == 0 {
		return 0
	}
	n := int(g.choices[0]) % below
	g.choices = g.choices[1:]
	return n
}

func (g *tangle) pick(options ...string) string { return options[g.number(len(options))] }

// expression may name the integers so far.
func (g *tangle) expression(integers []string) string {
	name := "1"
	if len(integers) > 0 {
		name = g.pick(integers...)
	}
	return `"` + g.pick(name, name, name, name+" + 1", name+" * 4", "0", "2", "8", "*") + `"`
}

func (g *tangle) node(integers []string, depth int) (keywords, value string) {
	sized := func(keyword string) string {
		return g.pick("", `,"`+keyword+`":`+g.expression(integers), `,"encoding":"offset-indirect"`)
	}
	switch kind := g.number(9); {
	case kind < 3 || depth > 2:
		return g.pick("@Uint8", "@Uint8", "@Uint16", `@Uint8,"const":1`, `@Uint8,"default":2`), g.pick("0", "1", "2", "4", "9")
	case kind == 3:
		return g.pick("@String", "@Bytes") + sized("length"), g.pick(`""`, `"ab"`, `"0000"`)
	case kind == 4:
		items, element := g.node(integers, depth+1)
		return `@Array,"items":{` + items + "}" + sized("count"), "[" + strings.Repeat(element+",", g.number(3)) + "]"
	case kind == 5:
		values, entry := g.node(integers, depth+1)
		return `@Record,"values":{` + values + "}" + g.pick("", `,"maxLength":16`, `,"encoding":"offset-indirect"`), g.pick("{}", `{"k":`+entry+"}")
	case kind == 6:
		one, first := g.structure(depth+1, g.pick("", `,"length":`+g.expression(integers)))
		other, second := g.structure(depth+1, "")
		tag := g.pick(`"kind":"byte"`, `"kind":"field","name":"a"`)
		return `@Union,"discriminator":{` + tag + `},"mapping":{"1":{` + one + `},"*":{` + other + "}}", g.pick(`{"1":`+first+"}", `{"*":`+second+"}")
	}
	return g.structure(depth+1, g.pick("", `,"length":`+g.expression(integers)))
}

func (g *tangle) structure(depth int, more string) (keywords, value string) {
	var properties, members, integers []string
	for i := range g.number(5) {
		name := string(rune('a' + i))
		node, member := g.node(integers, depth)
		switch choice := g.number(12); {
		case choice == 1:
			node += `,"if":` + g.expression(integers)
		case choice == 2:
			node += `,"at":` + g.expression(integers)
		case choice == 3:
			node += `,"reserved":true`
		case choice == 4 && i > 0:
			node = fmt.Sprintf(`@Uint32,"checksum":{"algorithm":"crc32","from":"%c","through":"%c"}`, 'a'+g.number(i), 'a'+i-1)
			member = "0"
		case strings.HasPrefix(node, "@Uint"):
			integers = append(integers, name)
		case strings.HasPrefix(node, `@Struct,"properties":{"a":{@Uint`):
			integers = append(integers, name+".a")
		}
		if properties = append(properties, `"`+name+`":{`+node+"}"); g.number(4) < 3 {
			members = append(members, `"`+name+`":`+member)
		}
	}
	return `@Struct,"properties":{` + strings.Join(properties, ",") + "}" + more + g.pick("", `,"mode":"packed"`), "{" + strings.Join(members, ",") + "}"
}

// checkTangle reports whether the choices gave a schema and a value for it.
func checkTangle(t *testing.T, choices []byte) bool {
	t.Helper()
	g := tangle{choices}
	keywords, value := g.structure(0, "")
	schema := spell("{" + keywords + "}")
	compiled, err := layout.Compile("", []byte(schema), layout.Options{})
	if err != nil {
		return false
	}
	defer func() {
		if t.Failed() {
			t.Logf("schema %s\nvalue %s", schema, value)
		}
	}()
	data, ok := checkEncode(t, compiled.Root, []byte(value))
	if !ok {
		return false
	}
	for _, l := range leavesOf(t, compiled.Root, data) {
		if got := dump(t, compiled.Root, data, l.path); got != l.json {
			t.Fatalf("%s is %s alone, and %s in the whole", l.path, got, l.json)
		}
		checkDecode(t, compiled.Root, data, l.path)
	}
	if len(data) > 0 {
		data[g.number(len(data))] ^= byte(g.number(1 << 8))
		checkDecode(t, compiled.Root, data, "b")
	}
	return true
}

func randomChoices(seed uint64) []byte {
	choices := make([]byte, 300)
	rng := rand.New(rand.NewPCG(seed, 6))
	for i := range choices {
		choices[i] = byte(rng.Uint32())
	}
	return choices
}

func TestTangledSchemas(t *testing.T) {
	count, usable := uint64(8000), uint64(0)
	if testing.Short() {
		count /= 20
	}
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if checkTangle(t, randomChoices(seed)) {
				usable++
			}
		})
	}
	if usable < count/10 {
		t.Errorf("only %d of %d were written", usable, count)
	}
}

func FuzzTangledSchemas(f *testing.F) {
	for _, seed := range []uint64{1, 2, 3, 676, 3634, 7649, 11601, 25048, 34945, 45616, 75534, 132979} { // the large ones found faults
		f.Add(randomChoices(seed))
	}
	f.Fuzz(func(t *testing.T, choices []byte) { checkTangle(t, choices) })
}
