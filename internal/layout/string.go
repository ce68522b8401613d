package layout

import (
	"fmt"

	"github.com/offsetmap/offsetmap/internal/schema"
)

// String spells a type for people: "Uint32be", "[count]Edge", "String(16)". The
// names in it come from the schema as they are, unescaped.
func (t *Type) String() string {
	name := t.Kind.String()
	switch {
	case t.Form == Window:
		return fmt.Sprintf("%s(%s)", t.Elem, t.Extent)
	case t.Kind.HasFields() && t.Decl.TypeName() != "":
		return t.Decl.TypeName()
	case t.Kind == schema.Array && t.Form == Counted:
		return fmt.Sprintf("[%s]%s", t.Extent, t.Elem)
	case t.Kind == schema.Array:
		name = "[]" + t.Elem.String()
	case t.Kind == schema.Record:
		name += " of " + t.Elem.String()
	case t.Kind.Size() > 1 && t.BigEndian:
		name += "be"
	}
	switch t.Form {
	case Counted:
		return fmt.Sprintf("%s(%s)", name, t.Extent)
	case Reservation:
		return fmt.Sprintf("%s(%d)", name, t.Size)
	case Inline:
		return name + ", prefixed"
	case Tail:
		return name + ", in tail"
	case Indirect:
		return name + ", indirect"
	default:
		return name
	}
}
