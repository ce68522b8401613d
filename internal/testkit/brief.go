package testkit

import (
	"regexp"
	"strings"
)

var briefKind = regexp.MustCompile(`@(\w+)`)

// Brief returns the schema of a struct from its properties, in which @Kind is
// short for "TypeDef:Kind":true. Keywords of the root may follow a semicolon.
func Brief(properties string) []byte {
	properties, keywords, _ := strings.Cut(properties, ";")
	text := "{" + list("@Struct", member("properties", "{"+properties+"}"), keywords) + "}"
	return []byte(briefKind.ReplaceAllString(text, kind("$1")))
}
