package storefile

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/offsetmap/offsetmap/internal/schema"
)

//go:embed file.json
var fileSchema string

// The schemas here are file.json with the carried schemas put in. They refer
// to its fields, so that no part of the layout is declared twice.

// ListName returns the name of the field that lists the records, slots or edges.
func (f *Format) ListName() string { return kinds[f.Kind].elements }

// Schema returns a schema of a whole file of this format, with its elements typed.
func (f *Format) Schema() string { return f.describe("") }

// DataSchema is [Format.Schema] for reading a file: a table's free slots have
// no key and no value, since zeros may not be valid ones.
func (f *Format) DataSchema() string { return f.describe(`, "if": "hash != 0"`) }

func (f *Format) describe(whenUsed string) string {
	fields := []string{asInFile("header"), asInFile("descriptor"), asInFile("keySchema"), asInFile("valueSchema")}
	defs := []string{f.Value.definition(kinds[f.Kind].typeName)}
	// The file's stride is the element's size, whatever alignment that asks for.
	count, items := "header.count", fmt.Sprintf(`{"$ref": %q, "align": 1}`, kinds[f.Kind].typeName)
	switch f.Kind {
	case Table:
		count, items = "header.capacity", `"Slot"`
		if whenUsed != "" {
			items = fmt.Sprintf(`{"$ref": "Slot", "length": %d}`, f.Stride)
		}
		slot := slotFields(`{"$ref": "Key"`+whenUsed+`}`, `{"$ref": "Value"`+whenUsed+`}`)
		defs = append(defs, f.Key.definition("Key"), `"Slot": {"TypeDef:Struct": true, "properties": {`+slot+`}}`)
	case Graph:
		fields = append(fields, asInFile("rows"))
	case Records:
	}
	fields = append(fields, fmt.Sprintf(`%q: {"TypeDef:Array": true, "items": %s, "count": %q, "align": %d}`,
		f.ListName(), items, count, FileAlign))
	return document(strings.Join(fields, ", "), defs...)
}

// slotSchema has bytes in place of the key and the value, which are placed already.
func (f *Format) slotSchema() string {
	return document(slotFields(f.Key.asBytes(), f.Value.asBytes()))
}

func slotFields(key, value string) string {
	return `"hash": {"$ref": "#/$defs/File/$defs/Slot/properties/hash"}, "key": ` + key + `, "value": ` + value
}

func asInFile(field string) string {
	return fmt.Sprintf(`%q: {"$ref": "#/$defs/File/properties/%s"}`, field, field)
}

func document(fields string, defs ...string) string {
	return fmt.Sprintf(`{"title": "Store", "TypeDef:Struct": true, "properties": {%s}, "$defs": {%s}}`,
		fields, strings.Join(append(defs, `"File": `+fileSchema), ", "))
}

func (p Part) asBytes() string {
	return fmt.Sprintf(`{"TypeDef:Bytes": true, "length": %d, "align": %d}`, p.Type.Size, p.Type.Align)
}

// definition returns the part as an entry of $defs, with its JSON Pointers moved along.
func (p Part) definition(name string) string {
	const pointer = `"$ref":"#`
	return fmt.Sprintf("%q: %s", name, strings.ReplaceAll(string(schema.Standalone(p.Type.Decl)), pointer, pointer+"/$defs/"+name))
}
