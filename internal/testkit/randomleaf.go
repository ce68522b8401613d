package testkit

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// longest is the most bytes or elements that a random value has.
const longest = 4

func (g *generator) scalar() sample {
	s := sample{most: slack}
	switch g.rng.IntN(10) {
	case 0:
		s.keywords = kind("Boolean")
		s.draw = func(rng *rand.Rand) string { return pick(rng, "true", "false") }
	case 1:
		s.keywords = kind("Enum") + `,"enum":["red","green","blue"]`
		s.draw = func(rng *rand.Rand) string { return pick(rng, `"red"`, `"green"`, `"blue"`) }
	case 2, 3:
		s.keywords, s.draw = kind(pick(g.rng, "Float16", "BFloat16", "Float32", "Float64")), drawFloat
	default:
		s = g.integer()
	}
	if g.oneIn(6) {
		s.keywords += "," + member("endian", pick(g.rng, `"big"`, `"little"`))
	}
	return s
}

// drawFloat draws a number that floats of every width hold exactly.
func drawFloat(rng *rand.Rand) string {
	if rng.IntN(10) == 0 {
		return pick(rng, `"NaN"`, `"Infinity"`, `"-Infinity"`)
	}
	return strconv.FormatFloat(float64(rng.IntN(255)-127)/8, 'f', -1, 64)
}

func (g *generator) integer() sample {
	bits, signed := pick(g.rng, 8, 16, 32, 64), g.oneIn(2)
	draw := func(rng *rand.Rand) string {
		raw := pick(rng, rng.Uint64(), rng.Uint64(), 0, 1<<63, 1<<63-1, 1<<64-1)
		if signed {
			return strconv.FormatInt(int64(raw)>>(64-bits), 10)
		}
		return strconv.FormatUint(raw>>(64-bits), 10)
	}
	s := sample{keywords: kind(either(signed, "Int", "Uint") + strconv.Itoa(bits)), draw: draw, most: slack}
	switch choice := g.rng.IntN(10); {
	case choice == 0:
		s.draw = constant(draw(g.rng))
		s.keywords += "," + member("const", s.draw(nil))
	case choice == 1:
		s.keywords += `,"names":{"none":0,"some":5}`
		s.draw = func(rng *rand.Rand) string { return pick(rng, `"none"`, `"some"`, "7") }
	case choice <= 3 && !signed:
		s.keywords += fmt.Sprintf(`,"bits":{"low":1,"middle":%d,"high":2}`, 1+g.rng.IntN(bits-3))
	}
	return s
}

// drawBlob draws String or Bytes of n bytes.
func drawBlob(rng *rand.Rand, name string, n int) string {
	var b strings.Builder
	for ; n > 0; n-- {
		switch {
		case name == "Bytes":
			fmt.Fprintf(&b, "%02x", rng.IntN(1<<8))
		case n > 1 && rng.IntN(5) == 0:
			b.WriteString("é")
			n--
		default:
			b.WriteString(pick(rng, "a", "Z", "7", " ", `\"`, `\n`))
		}
	}
	return `"` + b.String() + `"`
}

func (g *generator) fixedBlob(c context) sample {
	name, n := pick(g.rng, "String", "Bytes"), 1+g.rng.IntN(2*longest)
	keyword := either(c.packed || g.oneIn(2), "length", "maxLength")
	return sample{keywords: kind(name) + "," + member(keyword, strconv.Itoa(n)), most: slack, draw: func(rng *rand.Rand) string {
		if name == "String" {
			return drawBlob(rng, name, rng.IntN(n+1))
		}
		return drawBlob(rng, name, n)
	}}
}

// variable draws a value that carries its own length, in a form that c allows.
func (g *generator) variable(c context) (sample, bool) {
	var forms []string
	if c.packed && c.may(DataSize) || !c.packed && c.may(Tail) {
		forms = append(forms, "")
	}
	if !c.packed && c.may(Indirect) {
		forms = append(forms, `"encoding":"offset-indirect"`)
	}
	if len(forms) == 0 {
		return sample{}, false
	}
	var s sample
	switch choice := g.rng.IntN(8); {
	case choice < 2:
		s = g.array(c, -1)
	case choice < 4 && c.may(Records):
		s = g.record(c)
		if !c.packed {
			forms = append(forms, member("maxLength", strconv.Itoa(s.most)))
		}
	case choice == 4:
		s = sample{keywords: kind("Timestamp"), most: 2 * slack, draw: func(rng *rand.Rand) string {
			return pick(rng, `""`, `"2024-02-29T23:59:60Z"`, `"1999-01-02T03:04:05.5+01:00"`)
		}}
	default:
		name := pick(g.rng, "String", "Bytes")
		s = sample{keywords: kind(name), most: slack, draw: func(rng *rand.Rand) string { return drawBlob(rng, name, rng.IntN(longest+1)) }}
	}
	s.keywords = list(s.keywords, pick(g.rng, forms...))
	return s, true
}
