package render

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/offsetmap/offsetmap/internal/layout"
)

// JSON writes a map's size, alignment and leaves, a leaf to a line.
func JSON(w io.Writer, m *layout.Map) error {
	out := bufio.NewWriter(w)
	size := "null"
	if total := m.Root().Size; total != layout.Unknown {
		size = strconv.FormatInt(total, 10)
	}
	fmt.Fprintf(out, "{\n  \"size\": %s,\n  \"align\": %d,\n  \"fields\": [", size, m.Root().Type.Align)
	separator, end := "", "]\n}\n"
	for path, s := range m.Leaves() {
		_, err := fmt.Fprintf(out, "%s\n    {\"path\": %s, \"start\": %d, \"end\": %d, \"kind\": %q}",
			separator, jsonString(path), s.Start, s.End(), s.Type.Kind)
		if err != nil {
			return err // an array may have a billion more
		}
		separator, end = ",", "\n  ]\n}\n"
	}
	fmt.Fprint(out, end)
	return out.Flush()
}

// jsonString quotes text so that it is also safe on a terminal.
func jsonString(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	return `"` + b.String() + `"`
}
