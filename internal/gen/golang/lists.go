package golang

import (
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// slice declares the type of an array of flat elements that are not plain records.
func (g *generator) slice(t *layout.Type) {
	name, item := g.name(t), g.accessType(t.Elem)
	p := place{bytes: within("l[i]", 0, t.Elem.Size), label: noLabel}
	g.doc(name, "is an array in place, as the bytes of each element.", t.Decl.Description)
	g.p("type %s [][%d]byte", name, t.Stride)
	g.lenMethod(t, "len(l)")
	g.doc("At returns element i. It panics if i is out of range.")
	g.p("%s {%s return %s }", g.method(t, "At(i int) %s", item), g.nativeGet(t.Elem, p.bytes), g.get(t.Elem, p.bytes))
	if g.assignable(t.Elem) {
		g.doc("Set sets element i. It panics if i is out of range.")
		g.block(g.method(t, "Set(i int, value %s) %s", g.valueType(t.Elem), setResult(t.Elem)), func() { g.set(t.Elem, p, "value") })
	}
	g.allMethod(t, "int", func() {
		g.p("for i := range l {\nif !yield(i, l.At(i)) {\nreturn\n}\n}")
	})
	g.loadItemsMethod(t)
}

func (g *generator) lenMethod(t *layout.Type, count string) {
	g.doc("Len returns the number of elements.")
	g.p("%s { return %s }", g.method(t, "Len() int"), count)
}

func (g *generator) allMethod(t *layout.Type, key string, body func()) {
	item := g.accessType(t.Elem)
	g.doc("All yields the elements in order.")
	g.block(g.method(t, "All() iter.Seq2[%s, %s]", key, item), func() {
		g.block(g.f("return func(yield func(%s, %s) bool)", key, item), body)
	})
}

// list declares the view of a Record, or of an array whose elements are not flat.
func (g *generator) list(t *layout.Type) {
	name, isRecord := g.name(t), t.Kind == schema.Record
	g.doc(name, "is a list whose bounds have been checked.", t.Decl.Description)
	g.block("type "+name+" struct", func() {
		g.p("b []byte // the input from the first element\nn int64")
		if t.Has(outOfLine) {
			g.p("src $Reader")
		}
		g.refFields(innerRefs(t))
	})
	g.lenMethod(t, "int(l.n)")
	keyType, key := "int", "int(i)"
	if isRecord {
		keyType, key = "[]byte", "slices.Clip(key)"
	}
	g.allMethod(t, keyType, func() {
		g.eachItem(t, itemParts{index: !isRecord, key: isRecord, item: true}, func(item place) {
			g.p("if r.err != nil || !yield(%s, %s) {\nreturn\n}", key, item.value)
		})
	})
	if isRecord {
		g.entries(t)
	} else if t.Stride != layout.Unknown {
		g.doc("At returns element i. It panics if i is out of range.")
		g.block(g.method(t, "At(i int) %s", g.accessType(t.Elem)), func() {
			g.p("$CheckIndex(i, l.n)\nr := %s\nr.pos += int64(i) * %d", g.resume(t), t.Stride)
			g.p("var item %s", g.keptType(t.Elem))
			g.read(t.Elem, "item", noLabel, g.inFields("l"))
			g.p("return %s", g.keptPlace(t.Elem, "item", "").value)
		})
	}
	if g.has(t, validated) {
		g.validateMethod(t)
	}
	g.sealMethod(t)
	g.loadItemsMethod(t)
	g.readListMethod(t)
}

// entries declares what a Record has beside a list's methods.
func (g *generator) entries(t *layout.Type) {
	g.doc("Get returns the value of a key, and whether there is one. It looks at each entry in turn.")
	g.block(g.method(t, "Get(key string) (value %s, ok bool)", g.accessType(t.Elem)), func() {
		g.p("for k, item := range l.All() {\nif string(k) == key {\nreturn item, true\n}\n}")
		g.p("return value, false")
	})
	name := g.claim(t, "", "Entry")
	g.doc(name, "is an entry of", g.name(t), "as plain Go values.")
	g.p("type %s struct {\nKey string\nValue %s\n}", name, g.valueType(t.Elem))
}

// itemParts says which of the variables i, key and item the body of a loop over a list uses.
type itemParts struct{ index, key, item bool }

// eachItem prints a loop over the list l.
func (g *generator) eachItem(t *layout.Type, uses itemParts, body func(item place)) {
	head, key, target := "for range l.n", "", ""
	if uses.index {
		head = "for i := range l.n"
	}
	g.p("r := %s", g.resume(t))
	g.block(head, func() {
		if uses.key {
			key = "key"
			g.p("var key []byte")
		}
		if uses.item {
			target = "item"
			g.p("var item %s", g.keptType(t.Elem))
		}
		g.readItem(t, key, target, g.inFields("l"))
		item := g.keptPlace(t.Elem, "item", "l.b")
		item.label, item.depth = g.f("$Element(%s, i)", noLabel), 1
		body(item)
	})
}

// readItem prints the steps over one element of a list, with its key or its padding.
func (g *generator) readItem(t *layout.Type, key, target string, in env) {
	padded := t.Kind == schema.Array && t.Stride != t.Elem.Size
	if t.Kind == schema.Record {
		g.keep(key, g.readBlob(t, noLabel))
	} else if padded {
		g.p("start := r.pos")
	}
	if g.read(t.Elem, target, noLabel, in); padded {
		g.p("r.skipTo(%s, start, %d)", noLabel, t.Stride)
	}
}

func (g *generator) readListMethod(t *layout.Type) {
	count, repeat := "n int64", g.f("repeatClaimed(name, n, %d", max(t.Elem.MinSize, t.Stride, 1))
	switch {
	case t.Kind == schema.Record:
		repeat = g.f("repeatClaimed(name, n, %d", layout.PrefixSize)
	case t.Count() != layout.Unknown:
		repeat = "repeat(name, n"
	case t.Extent.IsRest() && t.Stride == layout.Unknown:
		count, repeat = "", "repeatToEnd(name"
	}
	g.p("")
	parameters := join("l *"+g.name(t), "name string", count, g.parameters(innerRefs(t), "[]byte"))
	g.block(g.f("func (r *$Reader) read%s(%s)", g.name(t), parameters), func() {
		if g.p("l.b = r.rest()"); t.Has(outOfLine) {
			g.p("l.src = *r")
		}
		g.keepRefs("l", innerRefs(t))
		g.callback(g.f("l.n = r.%s, func()", repeat), func() { g.readItem(t, "", "", g.inLocals) })
	})
}
