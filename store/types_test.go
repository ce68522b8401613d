package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/mapped"
	"github.com/offsetmap/offsetmap/internal/storefile"
)

// The types here are written by hand, so that a test shows the bytes it is about.

func structOf(fields string) string {
	return `{"TypeDef:Struct": true, "properties": {` + fields + `}}`
}

func opaque(size int) string {
	return structOf(fmt.Sprintf(`"bytes": {"TypeDef:Bytes": true, "length": %d}`, size))
}

// id has seven bytes of padding after its first.
type id [16]byte

func (id) LayoutSchema() string { return structOf(`"kind": "Uint8", "number": "Uint64"`) }

func idOf(n int) (k id) {
	k[0] = byte(n % 3)
	binary.LittleEndian.PutUint64(k[len(k)/2:], uint64(n))
	return k
}

func (k id) number() int { return int(binary.LittleEndian.Uint64(k[len(k)/2:])) }

// item is 40 bytes, so that some straddle two pages.
type item [40]byte

func (item) LayoutSchema() string {
	return structOf(`"serial": "Uint64", "filler": {"TypeDef:Bytes": true, "length": 32}`)
}

func itemOf(n int) (r item) {
	for i := range r {
		r[i] = byte(n*7 + i)
	}
	binary.LittleEndian.PutUint64(r[:], uint64(n))
	return r
}

func itemsOf(from, n int) []item {
	items := make([]item, n)
	for i := range items {
		items[i] = itemOf(from + i)
	}
	return items
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error, mentions ...string) {
	t.Helper()
	if err == nil || want != nil && !errors.Is(err, want) {
		t.Fatalf("error = %v, want %v", err, want)
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("error %q does not mention %q", err, text)
		}
	}
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "data") }

func onDisk(disk mapped.Disk) Option { return func(o *options) { o.Disk = disk } }

// unsynced makes commits quick where a test cuts no power.
type unsynced struct{ mapped.OS }

func (unsynced) Sync(*os.File) error  { return nil }
func (unsynced) SyncDir(string) error { return nil }

var quick = onDisk(unsynced{})

// verify checks the structure of a file, open or not.
func verify(path string) error {
	return mapped.Read(path, func(data []byte) error {
		format, contents, err := storefile.Inspect(data)
		if err != nil {
			return err
		}
		return format.Verify(contents)
	})
}

// scale returns full, or a tenth of it in a short run.
func scale(full int) int {
	if testing.Short() {
		return max(1, full/10)
	}
	return full
}
