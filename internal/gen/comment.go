package gen

import (
	"strings"

	"github.com/offsetmap/offsetmap/internal/diag"
)

// Comment wraps a schema's text into lines of about width cells, for use after
// a comment marker and a space. All white space becomes single spaces, and
// control and direction characters are escaped. What is special inside one
// language's comments, such as "*/" or a backslash, is left to its generator.
func Comment(text string, width int) []string {
	var lines []string
	used := width
	for word := range strings.FieldsSeq(text) {
		word = diag.Printable(word)
		cells := diag.Width(word)
		if used += 1 + cells; used <= width {
			lines[len(lines)-1] += " " + word
		} else {
			lines, used = append(lines, word), cells
		}
	}
	return lines
}
