package golang

import (
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// fillImplied prints the statements that fill in the fields of the value v that
// are zero and follow from others: discriminators, counts and lengths. For a
// union they also put its variant in the variable which.
func (g *generator) fillImplied(t *layout.Type, in env) {
	if u := t.Union; u != nil {
		if g.p("which := v.variant()"); u.Source == layout.TagByte || u.Source == layout.TagProperty {
			g.fillTag(t, "which")
		}
	}
	if t.IsScope() {
		g.implyByMembers(members(t), item{value: "v", in: in, checked: true})
	}
}

func (g *generator) fillTag(t *layout.Type, which string) {
	tag := t.Union.Tag
	g.fill(tag, "v", g.f("$Variants%s[%s].tag", g.name(t), which), operandType(tag, "string"))
}

func (g *generator) implyByMembers(fields []*layout.Field, holder item) {
	for _, f := range fields {
		if !implies(f.Type) {
			continue
		}
		it, condition := holder.with(holder.value+"."+g.fields[f].public), ""
		if it.label = label(f.Name); isPointer(f) {
			it.value, condition = "(*"+it.value+")", it.value+" != nil"
		}
		g.when(condition, func() { g.implyBy(f.Type, it) })
	}
}

// implies reports whether a value tells what a field outside it must be.
func implies(t *layout.Type) bool {
	switch {
	case !t.Has(layout.NeedsScope):
		return false
	case t.Extent.Sole() != nil, t.Union != nil && t.Union.Source == layout.TagOuter:
		return true
	case t.Elem != nil:
		return implies(t.Elem)
	}
	for _, f := range members(t) {
		if implies(f.Type) {
			return true
		}
	}
	return false
}

// implyBy fills in what one value implies. The inside goes first, since
// measuring a window needs it.
func (g *generator) implyBy(t *layout.Type, it item) {
	switch {
	case t.Union != nil:
		if t.Union.Source == layout.TagOuter {
			g.fillTag(t, it.value+".variant()")
		}
		g.implyByMembers(members(t), it)
	case t.Elem == nil || !implies(t.Elem):
	case t.Form == layout.Window:
		g.implyBy(t.Elem, it)
	default:
		first := it.value + "[0]"
		if t.Kind == schema.Record {
			first += ".Value"
		}
		g.when(g.f("len(%s) > 0", it.value), func() { g.implyBy(t.Elem, it.with(first)) })
	}
	switch r := t.Extent.Sole(); {
	case r == nil:
	case t.Form == layout.Window:
		g.whenZero(r, "v", func() {
			g.callback("n := w.measure(func()", func() { g.write(t.Elem, it) })
			g.assign(r, "v", "n", "int64")
		})
	default:
		g.fill(r, "v", g.f("len(%s)", g.constOr(t, it.value)), "int")
	}
}

// fill prints the statement that gives the field r of holder a value, if it is zero.
func (g *generator) fill(r *layout.Ref, holder, value, valueType string) {
	g.whenZero(r, holder, func() { g.assign(r, holder, value, valueType) })
}

func (g *generator) whenZero(r *layout.Ref, holder string, body func()) {
	t, field := r.Type(), g.valuePath(holder, r)
	if t.Decl.Const != nil {
		return
	}
	g.implied[r.Path[0]] = g.implied[r.Path[0]] || len(r.Path) == 1 && r.Bits == nil
	if r.Bits != nil {
		field = g.f("%s & %#x", field, r.Bits.Set(0, r.Bits.Max()))
	}
	g.when(g.f("%s == %s", field, g.literal(t, schema.Literal{})), body)
}

// assign prints an assignment to the field r. A number that does not fit is cut
// short, and then fails to agree with what it was taken from.
func (g *generator) assign(r *layout.Ref, holder, value, valueType string) {
	t, field := r.Type(), g.valuePath(holder, r)
	switch {
	case r.Bits != nil:
		g.p("%s |= %s(uint64(%s) & %#x) << %d", field, g.scalarType(t), value, r.Bits.Max(), r.Bits.Shift)
	case t.Kind == schema.Boolean:
		g.p("%s = %s != 0", field, value)
	default:
		g.p("%s = %s", field, convert(value, valueType, g.valueType(t)))
	}
}
