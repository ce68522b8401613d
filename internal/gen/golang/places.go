package golang

import (
	"fmt"

	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// bytesAt is the code for some bytes: all of a slice, or a range of an array.
type bytesAt struct {
	of         string
	ranged     bool
	start, end int64
}

func whole(slice string) bytesAt { return bytesAt{of: slice} }

// within returns the size bytes that lie offset bytes into a slice or array.
func within(of string, offset, size int64) bytesAt {
	return bytesAt{of, true, offset, layout.Add(offset, size)}
}

// String returns the bytes as a slice.
func (b bytesAt) String() string {
	if b.ranged {
		return fmt.Sprintf("%s[%d:%d]", b.of, b.start, b.end)
	}
	return b.of
}

// clipped returns them as a slice that append cannot overrun.
func (b bytesAt) clipped() string {
	if b.ranged {
		return fmt.Sprintf("%s[%d:%d:%[3]d]", b.of, b.start, b.end)
	}
	return "slices.Clip(" + b.of + ")"
}

func (b bytesAt) first() string { return fmt.Sprintf("%s[%d]", b.of, b.start) }

// element returns the bytes of the element of an array whose index is in i.
func (b bytesAt) element(array *layout.Type, i string) bytesAt {
	return within(fmt.Sprintf("%s[%s*%d:]", b, i, array.Stride), 0, array.Elem.Size)
}

// A place is the code that reaches one value.
type place struct {
	bytes  bytesAt // if the value is direct
	value  string  // of its accessType
	label  string  // its path from the receiver, for errors
	offset string  // from the receiver's start, for errors
	depth  int     // of the loops around it
}

// accessType returns the type that a getter returns.
func (g *generator) accessType(t *layout.Type) string {
	switch {
	case t.Kind.IsScalar():
		return g.scalarType(t)
	case t.Kind.IsBlob() || isBytes(t):
		return "[]byte"
	case g.isRecordSlice(t):
		return "[]" + g.name(t.Elem)
	case t.Kind.HasFields() && g.direct(t):
		return "*" + g.name(t)
	}
	return g.name(t)
}

// keptType returns the type of what a view keeps for a value.
func (g *generator) keptType(t *layout.Type) string {
	if g.direct(t) {
		return "[]byte"
	}
	return g.name(t)
}

// get returns the direct value in b, as its accessType.
func (g *generator) get(t *layout.Type, b bytesAt) string {
	switch {
	case t.Kind.IsScalar():
		return g.getScalar(t, b)
	case t.ZeroEnded():
		return g.f("$Trim(%s)", b)
	case t.Kind.IsBlob() || isBytes(t):
		return b.clipped()
	case t.Kind != schema.Array:
		return g.f("(*%s)(%s)", g.name(t), b)
	case t.Stride == 0:
		return g.f("make(%s, %d)", g.accessType(t), min(max(t.Count(), 0), largestFlat))
	case g.isRecordSlice(t):
		return g.f("$Cast[%s](%s)", g.name(t.Elem), b)
	}
	return g.f("%s($Cast[[%d]byte](%s))", g.name(t), t.Stride, b)
}

// keptPlace returns the place of a value that a reader has found. holder is the
// bytes from which its offset counts.
func (g *generator) keptPlace(t *layout.Type, kept, holder string) place {
	p := place{value: kept, offset: g.f("$Distance(%s, %s.b)", holder, kept)}
	if g.direct(t) {
		if p.bytes = whole(kept); g.flat(t.Inner()) {
			p.bytes = whole(g.f("$Slot(%s, 0, %d)", kept, t.Inner().Size))
		}
		p.value, p.offset = g.get(t, p.bytes), g.f("$Distance(%s, %s)", holder, kept)
	}
	if t.Form == layout.Indirect {
		p.offset = g.f("$Nowhere")
	}
	return p
}

// member returns the place of a field in a record or view of the type t.
func (g *generator) member(holder string, t *layout.Type, f *layout.Field) (p place) {
	private := holder + "." + g.fields[f].private
	p.offset = fmt.Sprint(f.Offset)
	switch {
	case g.flat(t) && g.flat(f.Type):
		p.bytes = within(holder, f.Offset, f.Type.Size)
		p.value = g.get(f.Type, p.bytes)
	case g.flat(t):
		p.value = g.f("$Lenient(%s())", private)
	case g.kept(f):
		p = g.keptPlace(f.Type, private, holder+".b")
	default:
		p.bytes = whole(g.f("$Slot(%s.b, %d, %d)", holder, f.Offset, layout.Add(f.Offset, f.Type.Size)))
		p.value = g.get(f.Type, p.bytes)
	}
	p.label = label(f.Name)
	return p
}

// reach is member, with the value read by its getter if it has a plain one.
func (g *generator) reach(holder string, t *layout.Type, f *layout.Field) place {
	p := g.member(holder, t, f)
	if !f.Decl.Reserved && f.If == nil {
		p.value = g.f("%s.%s()", holder, g.fields[f].public)
	}
	return p
}

// self returns the name of the receiver in the methods of t.
func (g *generator) self(t *layout.Type) string {
	switch {
	case !t.Kind.HasFields():
		return "l"
	case g.flat(t):
		return "r"
	}
	return "v"
}

// method starts the declaration of a method of t.
func (g *generator) method(t *layout.Type, format string, args ...any) string {
	return g.f("func (%s %s) ", g.self(t), g.accessType(t)) + g.f(format, args...)
}

// presence returns the condition under which a field of a view is present, if any.
func (g *generator) presence(f *layout.Field) string {
	if f.If == nil {
		return ""
	}
	return "v." + g.fields[f].present
}
