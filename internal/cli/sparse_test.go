//go:build linux && (amd64 || arm64 || s390x)

package cli_test

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/cli"
)

// All rows but the last are a hole. Their const is not zero,
// so a dump that went through them would fail.
func TestPathIntoATenGigabyteFile(t *testing.T) {
	const schema = `{"TypeDef:Struct": true, "properties": {
		"count": "Uint64",
		"rows": {"TypeDef:Array": true, "count": "count", "items": {
			"TypeDef:Struct": true, "properties": {"mark": {"TypeDef:Uint32": true, "const": 1}, "id": "Uint32"}
		}},
		"last": "Uint64"
	}}`
	const count, word = 1_250_000_000, 8
	path := filepath.Join(t.TempDir(), "huge.bin")
	f, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	_, headErr := f.Write(binary.LittleEndian.AppendUint64(nil, count))
	_, tailErr := f.WriteAt([]byte("\x01\x00\x00\x00\x07\x00\x00\x00"+"\x09\x00\x00\x00\x00\x00\x00\x00"), count*word)
	if err := errors.Join(headErr, tailErr, f.Close()); err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]string{
		"rows[1249999999].id": "7\n",
		"last":                "9\n",
		"rows[1249999998]":    "rows[1249999998].mark: at byte 9999999992: expected 1, found 0\n",
	} {
		var out strings.Builder
		cli.Main([]string{"dump", "-", path, "--path", field}, strings.NewReader(schema), &out, &out)
		if got := out.String(); got != want && !strings.HasSuffix(got, "data error: "+want) {
			t.Errorf("%s is %q, want %q", field, got, want)
		}
	}
}
