package golang

import (
	"slices"

	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// A pass steps a reader or a writer through the fields of a struct or union.
type pass struct {
	cursor string // its variable
	pos    string // its position
	in     env
	// present returns the condition under which to handle a field with if.
	present func(*layout.Field) string
	// handle reads or writes a field at the cursor.
	handle func(*layout.Field)
	// covered is called when the cursor has passed what a checksum covers, with
	// the variable that holds where that began.
	covered func(checksum *layout.Field, start string)
}

// endBefore returns where the fields of t before f end, or Unknown.
func endBefore(t *layout.Type, f *layout.Field) int64 {
	for _, before := range slices.Backward(t.Fields[:f.Index]) {
		if before.At == nil && before.If == nil {
			return layout.Add(before.Offset, before.Type.Size)
		} else if before.At == nil {
			return layout.Unknown
		}
	}
	return 0
}

// padding returns the call that steps over the padding before a field or
// variant, if there can be any, when what precedes it ends at end.
func (g *generator) padding(f *layout.Field, end int64) string {
	switch {
	case f.Offset != layout.Unknown && f.Offset != end:
		return g.f("skipTo(%s, start, %d)", label(f.Name), f.Offset)
	case f.Offset == layout.Unknown && f.Align > 1 && f.At == nil:
		return g.f("align(%s, start, %d)", label(f.Name), f.Align)
	}
	return ""
}

// variantPadding is padding for the variants of a union, which all start in one place.
func (g *generator) variantPadding(t *layout.Type) string {
	start := t.Union.Variants[0].Field
	start.Name = ""
	return g.padding(&start, t.End)
}

// trailingPadding is padding for the end of a struct or union.
func (g *generator) trailingPadding(t *layout.Type) string {
	if t.Size == layout.Unknown || t.Union == nil && t.Size == t.End {
		return ""
	}
	return g.f("skipTo(%s, start, %d)", noLabel, t.Size)
}

// isPadded reports whether a pass through t has any padding to step over.
func (g *generator) isPadded(t *layout.Type) bool {
	return g.trailingPadding(t) != "" || t.Union != nil && g.variantPadding(t) != "" ||
		slices.ContainsFunc(t.Fields, func(f *layout.Field) bool { return g.padding(f, endBefore(t, f)) != "" })
}

func (g *generator) step(cursor, call string) {
	if call != "" {
		g.p("%s.%s", cursor, call)
	}
}

// stepFields prints a pass over the Fields of t.
func (g *generator) stepFields(t *layout.Type, p pass) {
	opens, closes := map[*layout.Field][]*layout.Field{}, map[*layout.Field][]*layout.Field{}
	for _, f := range t.Fields {
		if sum := f.Checksum; sum != nil {
			g.p("var %s int64", g.fields[f].from)
			opens[sum.From], closes[sum.Through] = append(opens[sum.From], f), append(closes[sum.Through], f)
		}
	}
	for _, f := range t.Fields {
		g.stepField(t, f, p, func() {
			for _, sum := range opens[f] {
				g.p("%s = %s", g.fields[sum].from, p.pos)
			}
		}, func() {
			for _, sum := range closes[f] {
				p.covered(sum, g.fields[sum].from)
			}
		})
	}
}

// stepField prints the steps for one field, with begin and end around its bytes.
func (g *generator) stepField(t *layout.Type, f *layout.Field, p pass, begin, end func()) {
	condition := ""
	if f.If != nil {
		condition = p.present(f)
	}
	if f.At != nil {
		g.when(condition, func() {
			g.callback(g.f("%s.at(%s, %s, func()", p.cursor, label(f.Name), g.number(p.cursor, f.At, label(f.Name), p.in)), func() {
				begin()
				p.handle(f)
				end()
			})
		})
		return
	}
	if f.If != nil {
		begin() // an absent field is an empty range here
	}
	g.when(condition, func() {
		g.step(p.cursor, g.padding(f, endBefore(t, f)))
		begin()
		p.handle(f)
	})
	end()
}

// checksumOf returns the code that computes the checksum f of some bytes.
func (g *generator) checksumOf(f *layout.Field, covered string) string {
	if f.Checksum.Algorithm == schema.CRC32C {
		return g.f("$Castagnoli(%s)", covered)
	}
	return g.f("$IEEE(%s)", covered)
}

// coveredBy returns the bytes that a checksum field of a record or view covers.
func (g *generator) coveredBy(t *layout.Type, f *layout.Field) string {
	if !g.flat(t) {
		return "v." + g.fields[f].span
	}
	from, through := f.Checksum.From, f.Checksum.Through
	return g.f("r[%d:%d]", from.Offset, layout.Add(through.Offset, through.Type.Size))
}
