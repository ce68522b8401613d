package testkit

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

// deepest is how far random types nest.
const deepest = 3

// value draws a node of any kind that takes at least one byte.
func (g *generator) value(c context) sample {
	c.depth++
	switch choice := g.rng.IntN(12); {
	case c.depth > deepest:
	case choice == 0:
		return g.array(c, 1+g.rng.IntN(longest-1))
	case choice <= 2:
		return g.maybeDefined(g.structure(c, ""))
	case choice == 3:
		return g.union(c)
	case choice == 4:
		return g.fixedBlob(c)
	case choice <= 7:
		if s, ok := g.variable(c); ok {
			return s
		}
	}
	return g.scalar()
}

// maybeDefined may move a struct to $defs. A struct states its mode and byte
// order, so it is the same there.
func (g *generator) maybeDefined(s sample) sample {
	if g.oneIn(2) {
		name := "T" + g.name()
		g.defs = append(g.defs, member(name, s.node()))
		s.keywords = member("$ref", strconv.Quote(pick(g.rng, "", "#/$defs/")+name))
	}
	return s
}

func (g *generator) element(c context) sample {
	if !c.packed {
		c = c.without(Tail | DataSize)
	}
	return g.value(c)
}

// array draws an Array of count elements, or with a prefix if count is negative.
func (g *generator) array(c context, count int) sample {
	elem := g.element(c)
	s := sample{keywords: kind("Array") + "," + member("items", elem.node()), most: slack + longest*elem.most}
	if count >= 0 {
		s.keywords += fmt.Sprintf(pick(g.rng, `,"count":%[1]d`, `,"minItems":%[1]d,"maxItems":%[1]d`), count)
	}
	s.draw = func(rng *rand.Rand) string {
		if count < 0 {
			return repeat(rng, rng.IntN(longest), elem.draw)
		}
		return repeat(rng, count, elem.draw)
	}
	return s
}

func (g *generator) record(c context) sample {
	c = context{big: c.big, packed: true, depth: deepest - 1} // a length would not mix with a tail
	elem := g.value(c)
	if g.oneIn(3) {
		elem, _ = g.variable(context{features: DataSize, big: c.big, packed: true, depth: deepest})
	}
	return sample{
		keywords: kind("Record") + "," + member("values", elem.node()), most: slack + longest*(slack+elem.most),
		draw: func(rng *rand.Rand) string {
			var entries []string
			for _, key := range rng.Perm(longest)[:rng.IntN(longest)] {
				entries = append(entries, member([longest]string{"", "k", "é", "key"}[key], elem.draw(rng)))
			}
			return "{" + list(entries...) + "}"
		},
	}
}

// structure draws a Struct. tag, if not empty, is its first property, whose
// value the caller adds.
func (g *generator) structure(c context, tag string) sample {
	extra := ""
	if tag == "" {
		c.big = c.big != g.oneIn(5)
		c.packed = c.packed || g.oneIn(6)
		extra = pick(g.rng, "", "", "", "", `"align":8`, `"pack":1`, `"pack":2`)
	}
	all := g.fields(c)
	return sample{
		keywords: list(kind("Struct"), c.keywords(), extra, member("properties", "{"+list(tag, list(all.props...))+"}")),
		draw:     func(rng *rand.Rand) string { return "{" + all.draw(rng) + "}" },
		most:     slack + all.most,
	}
}

// variants draws the mapping for a discriminator, and a drawer of "KEY": {...}.
func (g *generator) variants(c context, keys []string, sharedTag string) (mapping string, most int, draw func(*rand.Rand, int) string) {
	var entries []string
	var samples []sample
	for _, key := range keys {
		tag := ""
		if sharedTag != "" {
			tag = member(sharedTag, `"Uint16"`)
		}
		s := g.structure(c, tag)
		entries, samples, most = append(entries, member(key, s.node())), append(samples, s), max(most, s.most)
	}
	return member("mapping", "{"+list(entries...)+"}"), slack + most, func(rng *rand.Rand, i int) string {
		value := samples[i].draw(rng)
		if sharedTag != "" {
			value = "{" + member(sharedTag, keys[i]) + "," + value[1:]
		}
		return member(keys[i], value)
	}
}

// keys draws the keys of a union. A packed one is fixed-size only with one variant.
func (g *generator) keys(c context) []string {
	if c.packed && !c.may(DataSize) {
		return []string{"3"}
	}
	return []string{"3", "0", "200"}[:1+g.rng.IntN(3)]
}

func (g *generator) union(c context) sample {
	keys, tag, source := g.keys(c), g.name(), pick(g.rng, "byte", "property", "shared")
	mapping, most, variant := g.variants(c, keys, either(source == "shared", tag, ""))
	discriminator, properties := fmt.Sprintf(`"kind":"field","name":%q`, tag), ""
	switch source {
	case "byte":
		discriminator = `"kind":"byte"` + pick(g.rng, "", `,"offset":2,"type":"TypeDef:Uint16"`)
	case "property":
		properties = member("properties", "{"+member(tag, `"Uint8"`)+"}")
	}
	discriminator = member("discriminator", "{"+list(discriminator, pick(g.rng, "", `"padded":true`))+"}")
	return sample{keywords: list(kind("Union"), discriminator, properties, mapping), most: most, draw: func(rng *rand.Rand) string {
		i := rng.IntN(len(keys))
		return "{" + list(either(source == "property", member(tag, keys[i]), ""), variant(rng, i)) + "}"
	}}
}
