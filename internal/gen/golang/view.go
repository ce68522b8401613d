package golang

import (
	"github.com/offsetmap/offsetmap/internal/layout"
)

// outOfLine is the traits of a type that has data beyond its own bytes.
const outOfLine = layout.HasTail | layout.HasAt | layout.HasIndirect

// view declares a struct or union that is not flat.
func (g *generator) view(t *layout.Type) {
	name := g.name(t)
	g.doc(name, "is a view of bytes whose bounds have been checked.", t.Decl.Description)
	g.block("type "+name+" struct", func() {
		g.p("b []byte")
		for _, f := range t.Fields {
			g.keptFields(f)
		}
		if t.Union != nil {
			g.p("which %sVariant", name)
			if t.Has(outOfLine) {
				g.p("src $Reader // at the start of the variant")
			} else {
				g.p("src []byte // the input from the start of the variant")
			}
			g.refFields(variantRefs(t))
		}
	})
	if g.isEntry(t) {
		g.asFuncs(t)
	}
	g.doc("Bytes returns the bytes that v takes, in place.")
	g.p("%s { return slices.Clip(v.b) }", g.method(t, "Bytes() []byte"))
}

// resume returns a reader at the variant of a union or the first element of a
// list. A copy of the reader that found it is kept only where the bytes from
// there on will not do, since every word of a view slows its use.
func (g *generator) resume(t *layout.Type) string {
	switch {
	case t.Has(outOfLine):
		return g.self(t) + ".src"
	case t.Union != nil:
		return g.f("$Reader{b: v.src}")
	}
	return g.f("$Reader{b: l.b}")
}

func (g *generator) keptFields(f *layout.Field) {
	names := g.fields[f]
	if g.kept(f) {
		g.p("%s %s", names.private, g.keptType(f.Type))
	}
	if f.If != nil {
		g.p("%s bool", names.present)
	}
	if f.Checksum != nil {
		g.p("%s []byte", names.span)
	}
}

// refFields declares the fields in which a view keeps what it needs to read later.
func (g *generator) refFields(refs []*layout.Ref) {
	for _, r := range refs {
		g.p("%s %s", g.refs[r], operandType(r, "[]byte"))
	}
}

// keepRefs prints the statements that fill those fields.
func (g *generator) keepRefs(holder string, refs []*layout.Ref) {
	for _, r := range refs {
		g.p("%s.%s = %[2]s", holder, g.refs[r])
	}
}

func (g *generator) asFuncs(t *layout.Type) {
	name := g.claim(t, "As", "")
	g.doc(name, "returns the view at the start of b, without copying. It checks every bound,",
		"so that no accessor can fail; Validate checks the contents.")
	g.block(g.f("func %s(b []byte) (v %s, err error)", name, g.name(t)), func() { g.readRoot(t, "nil") })
	if t.Has(layout.HasIndirect) {
		g.doc(name+"WithRegion is", name, "where the offset-indirect data lies in region, and not after the struct.")
		g.block(g.f("func %s(b, region []byte) (v %s, err error)", g.claim(t, "As", "WithRegion"), g.name(t)), func() {
			g.readRoot(t, "region")
		})
	}
}

func (g *generator) readRoot(t *layout.Type, region string) {
	read := func() { g.read(g.asRoot(t), "v", label(g.name(t)), nil) }
	tail := int64(0)
	if t.Has(layout.HasTail) {
		tail = t.End
	}
	switch {
	case t.Has(layout.HasAt | layout.HasIndirect):
		g.p("r := $Jumping(b, %s, %d)", region, tail)
	case t.Has(layout.HasTail):
		g.p("r := $Reader{b: b, tail: %d}", tail)
	default:
		g.p("r := $Reader{b: b}")
	}
	if t.Has(layout.HasIndirect) && region == "nil" {
		g.callback(g.f("r.findRegion(%d, func()", layout.RegionAlign), read)
	}
	read()
	g.p("if r.err != nil {\nreturn %s{}, r.err\n}", g.name(t))
	if t.Has(outOfLine) || g.asRoot(t) != t {
		g.p("v.b = b[:r.end()]")
	}
	g.p("return v, nil")
}
