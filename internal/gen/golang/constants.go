package golang

import (
	"github.com/offsetmap/offsetmap/internal/gen"
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// constants declares the numbers that the schema alone gives for a struct or
// union, and functions for those that need its counts.
func (g *generator) constants(t *layout.Type) {
	g.doc("The layout of", g.name(t)+", in bytes, and its constants.")
	g.p("const (")
	if t.Size != layout.Unknown {
		g.p("%s = %d", g.claim(t, "", "Size"), t.Size)
	}
	g.p("%s = %d", g.claim(t, "", "Align"), t.Align)
	if id := t.Decl.LayoutID; id != schema.None {
		g.p("%s = %#x", g.claim(t, "", "LayoutID"), id)
	}
	if version := t.Decl.Version; version != schema.None {
		g.p("%s = %d", g.claim(t, "", "Version"), version)
	}
	g.p("")
	for _, f := range t.Fields {
		if f.Offset != layout.Unknown {
			g.p("%s = %d", g.claimFor(t, f, "Offset"), f.Offset)
		}
	}
	g.p("")
	for _, f := range t.Fields {
		g.fieldConstants(t, f)
	}
	g.p(")")
	if t.Kind == schema.Struct && t.Size == layout.Unknown && g.isEntry(t) {
		g.planFuncs(t)
	}
}

func (g *generator) fieldConstants(t *layout.Type, f *layout.Field) {
	leaf := f.Type
	for leaf.Elem != nil {
		leaf = leaf.Elem
	}
	if value := leaf.Decl.Const; value != nil {
		g.p("%s = %s", g.claimFor(t, f, "Const"), g.literal(leaf, *value))
	}
	for _, run := range leaf.Decl.Bits {
		name := pascal(gen.Split(run.Name))
		g.p("%s = %#x", g.claimFor(t, f, name+"Mask"), run.Set(0, run.Max()))
		g.p("%s = %d", g.claimFor(t, f, name+"Shift"), run.Shift)
	}
}
