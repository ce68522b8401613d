package render

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"github.com/offsetmap/offsetmap/internal/jsontree"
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
			separator, jsontree.Quote(path), s.Start, s.End(), s.Type.Kind)
		if err != nil {
			return err // an array may have a billion more
		}
		separator, end = ",", "\n  ]\n}\n"
	}
	fmt.Fprint(out, end)
	return out.Flush()
}
