package golang

import (
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// appendFunc declares AppendX.
func (g *generator) appendFunc(t *layout.Type) {
	name := g.claim(t, "Append", "")
	write := func(value string) { g.write(g.asRoot(t), item{value: value, label: label(g.name(t)), checked: true}) }
	g.doc(name, "appends the encoding of v to dst. If v breaks a rule of the schema, it returns dst and an error.")
	g.block(g.f("func %s(dst []byte, v %s) ([]byte, error)", name, g.valueType(t)), func() {
		if g.flat(t) && !g.has(t, limited) {
			g.p("dst = append(dst, make([]byte, %sSize)...)", g.name(t))
			g.p("(*%s)(dst[len(dst)-%[1]sSize:]).Store(v)\nreturn dst, nil", g.name(t))
			return
		}
		fields := "b: dst"
		if t.Has(outOfLine) {
			fields += ", base: int64(len(dst))"
		}
		if t.Has(layout.HasTail) {
			fields += g.f(", tailStart: %d", t.End)
		}
		g.p("w := &$Writer{%s}", fields)
		write("v")
		g.addOutOfLine(t, write)
		g.p("return w.finish(dst)")
	})
}

// addOutOfLine prints the steps that put in place what lies beyond a root's own bytes.
func (g *generator) addOutOfLine(t *layout.Type, write func(value string)) {
	if t.Has(layout.HasTail) {
		g.p("w.addTail()")
	}
	if t.Has(layout.HasAt) {
		g.p("w.addPieces()")
	}
	if t.Has(layout.HasIndirect) {
		g.p("w.addRegion(%d)", layout.RegionAlign)
	}
	if t.Has(layout.HasAt) {
		g.callback(g.f("w.confirm(func(encoded []byte, w *$Writer) error"), func() {
			g.p("back, err := As%s(encoded)\nif err != nil {\nreturn err\n}", g.name(t))
			write("back.Load()")
			g.p("return back.Validate()")
		})
	}
}

// writeMethod declares the method of the writer that encodes the value of a view.
func (g *generator) writeMethod(t *layout.Type) {
	in := g.inValue("v")
	if !t.IsScope() {
		in = func(r *layout.Ref) string {
			if t.Union.Source == layout.TagByte && r == t.Union.Tag {
				return g.inValue("v")(r)
			}
			return g.refs[r]
		}
	}
	g.p("")
	parameters := join("name string", "v "+g.valueType(t), g.parameters(innerRefs(t), "string"))
	g.block(g.f("func (w *$Writer) write%s(%s)", g.name(t), parameters), func() {
		g.p("ok := w.err == nil")
		if g.fillImplied(t, in); g.isPadded(t) {
			g.p("start := w.here()")
		}
		g.writeFields(t, in)
		if t.Union != nil {
			g.step("w", g.variantPadding(t))
			g.encodeVariant(t, in, func(v *layout.Variant, value string) { g.write(v.Type, item{value, label(v.Name), in, 0, true}) })
		}
		g.step("w", g.trailingPadding(t))
		g.p("w.leave(name, ok)")
	})
}

func (g *generator) writeFields(t *layout.Type, in env) {
	for _, f := range t.Fields {
		if f.Checksum != nil {
			g.p("var %s uint32", g.fields[f].sum)
		}
	}
	g.stepFields(t, pass{
		cursor: "w", pos: "w.here()", in: in,
		present: func(f *layout.Field) string {
			name, given := label(f.Name), "v."+g.fields[f].public+" != nil"
			if f.If.IsRest() {
				return g.f("w.optional(%s, %s)", name, given)
			}
			return g.f("w.present(%s, %s, %s, %t)", name, g.condition("w", f.If, name, in), given, isFillable(f))
		},
		handle: func(f *layout.Field) {
			if f.Checksum != nil {
				g.putRaw(f.Type, g.grown(f.Type), g.fields[f].sum)
				return
			}
			value := "v." + g.fields[f].public
			if f.If != nil {
				g.p("value := $OrZero(%s)", value)
				value = "value"
			}
			if it := (item{value, label(f.Name), in, 0, true}); g.mayBeBlank(f) {
				g.p("if reflect.ValueOf(%s).IsZero() {\n%s\n} else {", value, g.grown(f.Type))
				g.write(f.Type, it)
				g.p("}")
			} else {
				g.write(f.Type, it)
			}
		},
		covered: func(sum *layout.Field, start string) {
			g.p("%s = %s", g.fields[sum].sum, g.checksumOf(sum, "w.b["+start+":]"))
		},
	})
}

// isFillable reports whether a field that is present may be left out of a value.
func isFillable(f *layout.Field) bool {
	return f.Checksum != nil || f.Decl.Reserved || f.Type.Decl.Const != nil
}

// grown returns new bytes for a flat value at the end of the writer w. They must be used just once.
func (g *generator) grown(t *layout.Type) bytesAt { return whole(g.f("w.grow(%s)", g.size(t, t.Size))) }

// write prints the steps that append a value to the writer w.
func (g *generator) write(t *layout.Type, it item) {
	switch {
	case g.flat(t) && (t.Kind != schema.Array || g.copiesWhole(t)):
		g.put(t, g.grown(t), it)
	case t.Form == layout.Plain:
		g.p("w.write%s(%s)", g.name(t), join(it.label, bare(it.value), arguments(innerRefs(t), it.in)))
	case t.Form == layout.Window && t.Extent.IsRest():
		g.write(t.Elem, it)
	case t.Form == layout.Window:
		g.window(g.number("w", t.Extent, it.label, it.in), it, func() { g.write(t.Elem, it) })
	default:
		g.checkLimits(t, it)
		g.writeSized(t, it.with(g.constOr(t, it.value)))
	}
	// Zeros after text change nothing.
	if t.Extent.IsRest() && !t.ZeroEnded() {
		g.p("w.last(%s)", it.label)
	}
}

// constOr returns the value that is written for a blob that is not flat.
func (g *generator) constOr(t *layout.Type, value string) string {
	if t.Decl.Const == nil {
		return value
	}
	return convert(g.constant(t), "string", g.valueType(t))
}

func (g *generator) window(length string, it item, body func()) {
	g.callback(g.f("w.window(%s, %s, func()", it.label, length), body)
}

// writeSized prints the steps for a blob, array or Record, with whatever tells its size.
func (g *generator) writeSized(t *layout.Type, it item) {
	data := func() { g.writeData(t, it) }
	prefix := func() { g.p("w.prefix%s(%s, len(%s))", orderSuffix(t), it.label, it.value) }
	switch {
	case t.Extent.IsRest(), g.flat(t):
		data()
	case t.Form == layout.Counted && t.ZeroEnded():
		g.window(g.number("w", t.Extent, it.label, it.in), it, data)
	case t.Form == layout.Counted:
		g.p("w.exactly(%s, len(%s), %s, %q)", it.label, it.value, g.number("w", t.Extent, it.label, it.in), unitOf(t))
		data()
	case t.Form == layout.Inline:
		prefix()
		data()
	case t.Form == layout.Tail:
		prefix()
		g.callback(g.f("w.inTail(%d, func()", max(t.ElemAlign, 1)), data)
	default:
		g.writeBounded(t, it, func() {
			if t.Kind == schema.Record {
				prefix()
			}
			data()
		})
	}
}

// writeBounded prints the steps for data that lies in a reservation or in the region.
func (g *generator) writeBounded(t *layout.Type, it item, data func()) {
	if t.Form == layout.Reservation {
		g.window(g.f("%d", t.Size), it, data)
		return
	}
	size := "0"
	if t.Kind == schema.Array {
		size = g.f("int64(len(%s))*%d", it.value, t.Stride)
	}
	g.callback(g.f("w.inRegion(%s, w.prefix%s, %s, %d, func()", it.label, orderSuffix(t), size, max(t.ElemAlign, 1)), data)
}

func (g *generator) writeData(t *layout.Type, it item) {
	switch {
	case t.ZeroEnded():
		g.p("w.zeroEnded(%s, %s)", it.label, it.value)
	case t.Kind.IsText():
		g.p("w.text(%s, %s)", it.label, it.value)
	case g.copiesWhole(t):
		g.p("w.raw(%s)", it.value)
	case t.Kind == schema.Record:
		g.writeEntries(t, it)
	default:
		elem, _ := it.element()
		g.eachElement(t, it, func() {
			if g.write(t.Elem, elem); t.Stride != t.Elem.Size {
				g.p("w.pad(%s, %d-%d) // up to the stride", noLabel, t.Stride, t.Elem.Size)
			}
		})
	}
}

func (g *generator) writeEntries(t *layout.Type, it item) {
	entry, i := it.element()
	g.callback(g.f("w.entries(%s, len(%s), func(%s int, seen $Keys)", it.label, it.value, i), func() {
		g.p("w.key(seen, w.prefix%s, %s.Key)", orderSuffix(t), entry.value)
		g.write(t.Elem, entry.with(entry.value+".Value"))
	})
}
