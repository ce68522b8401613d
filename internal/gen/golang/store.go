package golang

import (
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// An item is a plain Go value on its way into bytes.
type item struct {
	value string
	label string
	in    env
	depth int // of the loops around it
	// checked says that there is a writer w, to which to report a value that
	// breaks a rule of the schema.
	checked bool
}

// element returns the element of an array whose index is in the variable i.
func (it item) element() (elem item, i string) {
	i = loopIndex(it.depth)
	return item{it.value + "[" + i + "]", noLabel, it.in, it.depth + 1, it.checked}, i
}

// with returns the item with another value.
func (it item) with(value string) item {
	it.value = value
	return it
}

// storeMethods declares Store for a record, and store if there are rules to check.
func (g *generator) storeMethods(t *layout.Type) {
	name := g.name(t)
	if g.has(t, fallible) {
		g.doc("Store replaces the record with v. If v breaks a rule of the schema, it changes nothing.")
		g.block(g.method(t, "Store(v %sValue) error", name), func() {
			g.p("var next %s\nvar w $Writer", name)
			g.p("if next.store(&w, %q, v); w.err == nil {\n*r = next\n}\nreturn w.err", name)
		})
	} else {
		g.doc("Store replaces the record with v.")
		g.block(g.method(t, "Store(v %sValue)", name), func() {
			g.clearPadding(t)
			g.putFields(t, false)
		})
		g.copyMethods(t)
	}
	if g.has(t, limited) {
		g.doc("store fills a record of zeros, and tells w if v breaks a rule of the schema.")
		g.block(g.method(t, "store(w *$Writer, name string, v %sValue)", name), func() {
			g.p("ok := w.err == nil")
			g.fillImplied(t, g.inValue("v"))
			g.putFields(t, true)
			g.p("w.leave(name, ok)")
		})
	}
}

func (g *generator) clearPadding(t *layout.Type) {
	for _, hole := range holes(t) {
		g.p("clear(%s)", hole)
	}
}

// holes returns the parts of a record r that storing its fields may leave as they were.
func holes(t *layout.Type) (found []bytesAt) {
	end := int64(0)
	reach := func(start int64) {
		if start > end {
			found = append(found, bytesAt{"r", true, end, start})
		}
	}
	for _, f := range t.Fields {
		if isDense(f.Type) {
			reach(f.Offset)
			end = layout.Add(f.Offset, f.Type.Size)
		}
	}
	reach(t.Size)
	return found
}

// isDense reports whether storing a flat value overwrites all of its bytes.
func isDense(t *layout.Type) bool {
	if t.Form == layout.Window {
		return t.Size == t.Elem.Size
	}
	return t.Kind != schema.Array || t.Stride == t.Elem.Size && isDense(t.Elem)
}

func (g *generator) putFields(t *layout.Type, checked bool) {
	in := g.inValue("v")
	putMember := func(f *layout.Field, value string) {
		b, it := within("r", f.Offset, f.Type.Size), item{value, label(f.Name), in, 0, checked}
		switch {
		case f.Checksum != nil:
			g.putRaw(f.Type, b, g.checksumOf(f, g.coveredBy(t, f)))
		case g.mayBeBlank(f):
			g.when(g.f("!reflect.ValueOf(%s).IsZero()", value), func() { g.put(f.Type, b, it) })
		case g.flat(f.Type):
			g.put(f.Type, b, it)
		default:
			g.callback(g.f("w.fill(%s, func(w *$Writer)", b), func() { g.write(f.Type, it) })
		}
	}
	for _, f := range t.Fields {
		putMember(f, "v."+g.fields[f].public)
	}
	if t.Union != nil {
		g.encodeVariant(t, in, func(v *layout.Variant, value string) { putMember(&v.Field, value) })
	}
}

// put prints the statements that store a flat value in b.
func (g *generator) put(t *layout.Type, b bytesAt, it item) {
	if it.checked = it.checked && g.has(t, limited); it.checked {
		g.checkLimits(t, it)
	}
	switch {
	case t.Decl.Const != nil:
		g.putConst(t, b)
	case t.Kind.IsScalar():
		g.putScalar(t, b, it.value)
	case t.Kind.IsText():
		g.p("w.fail($SetText(%s, %s, %s))", it.label, b, it.value)
	case g.copiesWhole(t):
		g.p("copy(%s, %s[:])", b, it.value)
	case t.Kind == schema.Array:
		elem, i := it.element()
		g.eachElement(t, it, func() { g.put(t.Elem, b.element(t, i), elem) })
	case it.checked:
		g.p("%s.store(w, %s, %s)", g.get(t, b), it.label, bare(it.value))
	default:
		g.p("%s.Store(%s)", g.get(t, b), bare(it.value))
	}
}

// copiesWhole reports whether t is bytes that need no attention one by one.
func (g *generator) copiesWhole(t *layout.Type) bool {
	return isBytes(t) && (t.Elem == nil || !g.has(t.Elem, limited))
}

// eachElement prints a loop over an array's value, which names the element in an error.
func (g *generator) eachElement(t *layout.Type, it item, body func()) {
	_, i := it.element()
	switch {
	case t.Count() == layout.Unknown && t.Kind == schema.Array && max(t.Elem.MinSize, t.Stride) == 0:
		g.callback(g.f("w.eachFilled(%s, len(%s), func(%s int)", it.label, it.value, i), body)
	case it.checked && (g.has(t, limited) || !g.flat(t.Elem)):
		g.callback(g.f("w.each(%s, len(%s), func(%s int)", it.label, it.value, i), body)
	default:
		g.block(g.f("for %s := range %s", i, it.value), body)
	}
}
