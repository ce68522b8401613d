package compat

import (
	"fmt"
	"slices"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// A spot is a value, and all the places that it can have in a root.
type spot struct {
	use  *schema.Node
	path string
	at   sum
	// tail is where the next data in the tail goes.
	tail sum
	// pack is the most alignment that the types around it promise.
	pack int64
	// moves is those steps from the root that are no whole number of words.
	moves []move
}

// A move is a step from the start of a value to that of one inside it.
type move struct {
	by  sum
	fix func(width int64) string
}

func (s spot) moved(by sum, fix func(width int64) string) spot {
	if s.at = s.at.plus(by.nameless()); !by.isMultipleOf(word) {
		s.moves = append(slices.Clip(s.moves), move{by, fix})
	}
	return s
}

// elsewhere starts again from the root's start.
func (s spot) elsewhere() spot {
	s.at, s.moves = exactly(0), nil
	return s
}

// A phase is all about a spot that decides what is aligned inside it.
type phase struct {
	t                  *layout.Type
	excess, grain      int64
	tailExcess, tailIn int64
	pack               int64
}

func (c *checker) alignment(t *layout.Type, s spot) {
	if t.Decl.Packed && !t.Kind.IsScalar() && !t.Kind.IsBlob() {
		s.pack = 1
	}
	if t.Kind.IsScalar() {
		c.value(s, t.Kind.String(), t.Size)
		return
	}
	if t.Form == layout.Inline || t.Form == layout.Tail || t.Form == layout.Indirect {
		c.value(s, "the 32-bit prefix", layout.PrefixSize)
	}
	if t.Kind.IsBlob() {
		return
	}
	key := phase{t, s.at.excess(word), s.at.grain(), s.tail.excess(word), s.tail.grain(), s.pack}
	if c.phases[key] {
		return
	}
	switch c.phases[key] = true; {
	case t.Form == layout.Window:
		c.alignment(t.Elem, s)
	case t.Kind == schema.Array:
		c.elements(t, s)
	case t.Kind == schema.Record:
		s = s.moved(anyMultiple(1), func(int64) string { return "a Record has no padding after its keys, so use an Array of structs" })
		s.use, s.path, s.pack = t.Decl.Elem, s.path+"[]", 1
		c.alignment(t.Elem, s)
	default:
		c.members(t, s)
	}
}

func (c *checker) members(t *layout.Type, s spot) {
	if t.Decl.Pack != schema.None {
		s.pack = min(s.pack, t.Decl.Pack)
	}
	visit := func(f *layout.Field, inner spot) {
		inner.use, inner.path = f.Decl, diag.Join(s.path, diag.Clip(f.Name))
		c.alignment(f.Type, inner)
	}
	starts := c.sizer.arrange(t)
	for i, f := range t.Fields {
		switch {
		case f.If != nil && f.If.Constant() == 0:
		case f.At != nil:
			visit(f, s.elsewhere().moved(position(f.At), func(width int64) string {
				return fmt.Sprintf(`make the "at" of %s a multiple of %d`, diag.Quote(f.Name), width)
			}))
		default:
			visit(f, s.moved(starts.fields[i], func(width int64) string { return fixField(t, f, width) }))
		}
		if f.Type.Has(layout.HasTail) {
			s.tail = anyMultiple(1)
		}
	}
	for i, start := range starts.variants {
		v := &t.Union.Variants[i].Field
		visit(v, s.moved(start, func(width int64) string { return fixField(t, v, width) }))
	}
}

// position returns an at. Where the data decides it, its writer is taken to have
// aligned it as well as the expression lets it.
func position(at *layout.Expr) sum {
	s := valueOf(at)
	if s.varies {
		return sum{constant: s.excess(s.grain()), varies: true}
	}
	return s
}

// elements visits the first two: if both are aligned, so is the stride, and so are all.
func (c *checker) elements(t *layout.Type, s spot) {
	name, n := diag.Quote(s.use.Path()), t.Decl
	fix := func(width int64) string {
		if n.Packed {
			return fmt.Sprintf("%s is packed; pad it and its elements to multiples of %d bytes, or use aligned mode", name, width)
		}
		return fmt.Sprintf(`give the items of %s "align": %d`, name, width)
	}
	switch t.Form {
	case layout.Inline:
		s = s.moved(exactly(layout.PrefixSize), fix)
	case layout.Tail:
		s = s.elsewhere().moved(s.tail.roundedUp(t.ElemAlign), fix)
	case layout.Indirect:
		s = s.elsewhere().moved(anyMultiple(t.ElemAlign), fix)
	default:
	}
	most := t.Count()
	if most == layout.Unknown {
		most = n.MaxItems
	}
	path := s.path
	if s.use, s.path = n.Elem, path+"[0]"; most != 0 {
		c.alignment(t.Elem, s)
	}
	if s.path = path + "[1]"; most != 0 && most != 1 {
		c.alignment(t.Elem, s.moved(c.sizer.stride(t), fix))
	}
}

func fixField(parent *layout.Type, f *layout.Field, width int64) string {
	switch name, n := diag.Quote(f.Name), parent.Decl; {
	case f.Decl.Offset != schema.None:
		return fmt.Sprintf(`make the "offset" of %s a multiple of %d`, name, width)
	case n.Packed:
		return fmt.Sprintf("move %s to a multiple of %d with reserved bytes, or use aligned mode", name, width)
	case n.Pack != schema.None && n.Pack < width:
		return fmt.Sprintf(`move %s to a multiple of %d, or remove "pack"`, name, width)
	case f.Decl.Role == schema.Variant && !n.Discriminator.Padded:
		return `give the union's discriminator "padded": true`
	default:
		return fmt.Sprintf(`give %s "align": %d`, name, width)
	}
}

// value applies the rule to a value of some width.
func (c *checker) value(s spot, what string, width int64) {
	if s.at.isMultipleOf(width) || s.pack < width && !c.strict {
		return
	}
	level, where := Warning, fmt.Sprintf("can be off a multiple of %d, depending on the data before it", width)
	if width == word {
		level = Error
	}
	if !s.at.varies {
		where = fmt.Sprintf("is at offset %d, which is no multiple of %d", s.at.constant, width)
	} else if s.at.grain() >= width {
		where = fmt.Sprintf("is always %d past a multiple of %d", s.at.excess(width), width)
	}
	for _, m := range slices.Backward(s.moves) {
		if !m.by.isMultipleOf(width) {
			c.report(level, "misaligned", s.use.Pos(), s.path, "%s %s; %s", what, where, m.fix(width))
			return
		}
	}
}
