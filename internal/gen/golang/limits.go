package golang

import (
	"maps"
	"slices"

	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

func unitOf(t *layout.Type) string {
	if t.Kind == schema.Array {
		return "elements"
	}
	return "bytes"
}

// checkLimits prints the checks that writing makes on a value itself, apart from
// what it holds.
func (g *generator) checkLimits(t *layout.Type, it item) {
	switch n := t.Decl; {
	case n.Const != nil:
		g.checkConst(t, it)
	case t.Kind.IsScalar():
		g.checkScalar(t, it)
	case t.Kind == schema.Array && !fitsCount(t):
		g.checkLength(t, it, n.MinItems, n.MaxItems)
	case t.Kind.IsBlob():
		if n.MinLength > 0 || n.MaxLength != schema.None && t.Form != layout.Reservation {
			g.checkLength(t, it, n.MinLength, n.MaxLength)
		}
		if t.Kind == schema.Timestamp {
			g.p("w.timestamp(%s, %s)", it.label, it.value)
		}
		g.checkAllowed(t, it.with(asText(t, it.value)))
	}
}

// asText returns the value of a blob as a string.
func asText(t *layout.Type, value string) string {
	if t.Kind == schema.Bytes {
		return "string(" + value + "[:])"
	}
	return value
}

// refuseIf prints a check that fails on a condition.
func (g *generator) refuseIf(wrong, expected string, it item) {
	g.p("if %s {\nw.fail($Mismatch(%s, $Nowhere, %s, %s))\n}", wrong, it.label, quote(expected), it.value)
}

// checkConst lets through the const, and the zero value that stands for it.
func (g *generator) checkConst(t *layout.Type, it item) {
	want, zero := g.literal(t, *t.Decl.Const), g.literal(t, schema.Literal{})
	text := it.with(asText(t, it.value))
	given := g.f("%s != %s", text.value, zero)
	if t.Kind == schema.Bytes && g.flat(t) {
		given = g.f("%s != (%s{})", it.value, g.valueType(t))
	}
	if want != zero {
		given += g.f(" && %s != %s", text.value, g.constant(t))
	}
	g.refuseIf(given, want, text)
}

func (g *generator) checkLength(t *layout.Type, it item, least, most int64) {
	if least > 0 {
		g.p("w.atLeast(%s, len(%s), %d, %q)", it.label, it.value, least, unitOf(t))
	}
	if most != schema.None {
		g.p("w.atMost(%s, len(%s), %d, %q)", it.label, it.value, most, unitOf(t))
	}
}

func (g *generator) checkScalar(t *layout.Type, it item) {
	if t.Kind == schema.Enum {
		wrong, expected := g.pastEnum(t, it.value)
		g.refuseIf(wrong, expected, it)
	}
	if isHalf(t) { // the limits apply to what is stored
		stored := g.f("$Widen%s($Narrow%[1]s(%s))", t.Kind, it.value)
		g.refuseIf(g.f("math.IsInf(float64(%s), 0) && !math.IsInf(float64(%s), 0)", stored, it.value), "a number in the range of "+t.Kind.String(), it)
		it.value = stored
	}
	bound := func(limit *schema.Raw, within, beyond, words string) {
		if limit == nil {
			return
		}
		value := g.literal(t, schema.Literal{Raw: *limit})
		wrong := g.f("%s %s %s", it.value, beyond, value)
		if t.Kind.IsFloat() { // NaN is within no limit
			wrong = g.f("!(%s %s %s)", it.value, within, value)
		}
		g.refuseIf(wrong, words+t.Kind.Format(*limit), it)
	}
	bound(t.Decl.Minimum, ">=", "<", "at least ")
	bound(t.Decl.Maximum, "<=", ">", "at most ")
	g.checkAllowed(t, it)
}

// checkAllowed applies enum to a scalar, or to a blob as a string.
func (g *generator) checkAllowed(t *layout.Type, it item) {
	if t.Decl.Allowed == nil {
		return
	}
	var allowed []string
	for value := range maps.Keys(t.Decl.Allowed) {
		allowed = append(allowed, g.literal(t, value))
	}
	slices.Sort(allowed)
	kind := "string"
	if t.Kind.IsScalar() {
		kind = g.scalarType(t)
	}
	g.refuseIf(g.f("!slices.Contains([]%s{%s}, %s)", kind, join(allowed...), it.value), "one of the values in enum", it)
}
