package gen

import (
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// Identity is the same for all the placed types that are one generated type.
func Identity(t *layout.Type) any {
	if t.Has(layout.NeedsScope) {
		return t
	}
	return t.Decl
}

// OwnName returns the name that the schema gives the type of a use. It is empty
// if the type is to be named after the place of that use.
func OwnName(t *layout.Type, use *schema.Node) string {
	n := t.Decl
	if t.Has(layout.NeedsScope) && n != use || n.XName != "" && (n.Role == schema.Field || n.Role == schema.Variant) {
		return ""
	}
	return n.TypeName()
}
