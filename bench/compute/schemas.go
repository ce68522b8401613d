package compute

import (
	"fmt"
	"strconv"
	"strings"
)

const sizeLimit = 16 << 20

func structOf(properties string) string {
	return `{"TypeDef:Struct":true,"properties":{` + properties + `}}`
}

// flat returns a struct of n fields. node is a format for one, given its kind.
func flat(n int, node string) []byte {
	kinds := []string{"Uint8", "Uint32", "Float64", "Int16", "Uint64"}
	fields := make([]string, n)
	for i := range fields {
		fields[i] = fmt.Sprintf(`"field%d": `+node, i, kinds[i%len(kinds)])
	}
	return []byte(structOf(strings.Join(fields, ",\n")))
}

func array(count int) []byte {
	return []byte(structOf(fmt.Sprintf(`"v":{"TypeDef:Array":true,"count":%d,"items":%s}`, count, flat(5, `"%s"`))))
}

// dense returns n members with the shortest names.
func dense(n int, node string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(`"` + strconv.FormatInt(int64(i), 36) + `":` + node + ",")
	}
	return b.String()
}

// multiplying returns a root with extra members, whose references give 2^40 fields.
func multiplying(extra string) []byte {
	const levels = 40
	var defs strings.Builder
	for i := range levels {
		fmt.Fprintf(&defs, `"T%d":%s,`, i, structOf(fmt.Sprintf(`"a":"T%d","b":"T%[1]d"`, i+1)))
	}
	return fmt.Appendf(nil, `{"TypeDef:Struct":true,%s"$defs":{%s"T%d":"Uint8"},"properties":{"a":"T0"}}`, extra, &defs, levels)
}

// pastLimits makes schemas that must be refused. scale is 1, or 0 to leave out
// the bulk that is there only to be costly.
var pastLimits = []struct {
	name   string
	schema func(scale int) []byte
}{
	{"a schema over 16 MiB", func(int) []byte { return []byte(strings.Repeat(" ", sizeLimit) + structOf("")) }},
	{"JSON nested too deep", func(scale int) []byte { return []byte(strings.Repeat("[", 1000+scale*(sizeLimit-1000))) }},
	{"types nested too deep", func(int) []byte {
		return []byte(strings.Repeat(`{"TypeDef:Struct":true,"properties":{"a":`, 100) + `"Uint8"` + strings.Repeat("}}", 100))
	}},
	{"references that multiply", func(int) []byte { return multiplying("") }},
	{"the same after 15 MiB of numbers", func(scale int) []byte {
		return multiplying(`"examples":[` + strings.Repeat("0,", scale*15<<19) + `0],`)
	}},
	{"a million and one plain fields", func(scale int) []byte {
		if scale == 0 {
			return multiplying("")
		}
		return []byte(structOf(dense(1_000_001, `"Int8"`)))
	}},
}
