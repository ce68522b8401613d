// Package formats holds ready schemas for well-known binary formats.
package formats

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.json
var files embed.FS

const extension = ".json"

// Names lists the formats in alphabetical order.
func Names() []string {
	names, _ := fs.Glob(files, "*"+extension) // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, extension)
	}
	return names
}

// Schema returns the text of a format's schema, and whether there is such a format.
func Schema(name string) ([]byte, bool) {
	text, err := files.ReadFile(name + extension)
	return text, err == nil
}
