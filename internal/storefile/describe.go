package storefile

import (
	"fmt"
	"strings"

	"github.com/offsetmap/offsetmap/formats"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// The schemas here are the format "store" with the carried schemas put in. They
// refer to its fields, so that no part of the layout is declared twice.

// ListName returns the name of the field that lists the records, slots or edges.
func (f *Format) ListName() string { return kinds[f.Kind].elements }

// Schema returns a schema of a whole file of this format, with its index and its elements typed.
func (f *Format) Schema() string {
	fields := []string{asInFile("header"), asInFile("descriptor"), asInFile("keySchema"), asInFile("valueSchema")}
	container, _ := formats.Schema("store")
	defs := []string{`"File": ` + string(container), schema.AsDefinition(kinds[f.Kind].typeName, f.Value.Type.Decl)}
	// The file's stride is the element's size, whatever alignment that asks for.
	count, items := "header.count", fmt.Sprintf(`{"$ref": %q, "align": 1}`, kinds[f.Kind].typeName)
	switch f.Kind {
	case Table:
		count, items = "header.capacity", `"Slot"`
		fields = append(fields, fmt.Sprintf(`"tags": {"TypeDef:Bytes": true, "length": %q, "align": %d}`, count, FileAlign))
		defs = append(defs, schema.AsDefinition("Key", f.Key.Type.Decl), `"Slot": `+slot(`"Key"`, `"Value"`))
	case Graph:
		fields = append(fields, region("rows", `{"$ref": "#/$defs/File/$defs/Row"}`, "header.capacity + 1"))
	case Records:
	}
	fields = append(fields, region(f.ListName(), items, count))
	return fmt.Sprintf(`{"title": "Store", "TypeDef:Struct": true, "properties": {%s}, "$defs": {%s}}`,
		strings.Join(fields, ", "), strings.Join(defs, ", "))
}

// slotSchema has bytes in place of the key and the value, which are placed already.
func (f *Format) slotSchema() string { return slot(f.Key.asBytes(), f.Value.asBytes()) }

func slot(key, value string) string {
	return fmt.Sprintf(`{"TypeDef:Struct": true, "properties": {%q: %s, %q: %s}}`, keyField, key, valueField, value)
}

func region(name, items, count string) string {
	return fmt.Sprintf(`%q: {"TypeDef:Array": true, "items": %s, "count": %q, "align": %d}`, name, items, count, FileAlign)
}

func asInFile(field string) string {
	return fmt.Sprintf(`%q: {"$ref": "#/$defs/File/properties/%s"}`, field, field)
}

func (p Part) asBytes() string {
	return fmt.Sprintf(`{"TypeDef:Bytes": true, "length": %d, "align": %d}`, p.Type.Size, p.Type.Align)
}
