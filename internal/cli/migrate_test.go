package cli_test

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/cli"
	"github.com/offsetmap/offsetmap/store"
)

type (
	narrow [2]byte
	wide   [8]byte
)

func (narrow) LayoutSchema() string { return `{"TypeDef:Struct": true, "properties": {"n": "Uint16"}}` }
func (wide) LayoutSchema() string   { return `{"TypeDef:Struct": true, "properties": {"n": "Uint64"}}` }

func TestMigrateTable(t *testing.T) {
	const keys = 300
	t.Chdir(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(status int, want string, args ...string) {
		t.Helper()
		var out strings.Builder
		if got := cli.Main(append([]string{"migrate"}, args...), nil, &out, &out); got != status || !strings.Contains(out.String(), want) {
			t.Fatalf("%q: got status %d and %q, want %d and %q", args, got, out.String(), status, want)
		}
	}
	old, err := store.OpenTable[narrow, narrow]("t.store")
	must(err)
	must(old.Update(func(tx *store.TableTx[narrow, narrow]) error {
		for i := range uint16(keys) {
			n := narrow(binary.LittleEndian.AppendUint16(nil, i))
			must(tx.Put(n, n))
		}
		return nil
	}))
	must(os.WriteFile("types.json", []byte(`{"TypeDef:Struct": true, "properties": {}, "$defs": {
		"Wide": `+wide{}.LayoutSchema()+`, "Tiny": {"TypeDef:Struct": true, "properties": {"n": "Uint8"}}}}`), 0o600))

	run(1, "locked", "types.json", "t.store", "-o", "t.store", "--type", "Wide")
	must(old.Close())
	run(2, "leave out OLD", "types.json", "types.json", "t.store", "-o", "t.store")
	run(1, `pass --lose "value.n"`, "types.json", "t.store", "-o", "t.store", "--type", "Tiny")
	run(0, "", "types.json", "t.store", "-o", "t.store", "--type", "Wide", "--key-type", "Wide")

	migrated, err := store.OpenTable[wide, wide]("t.store")
	must(err)
	must(migrated.View(func(r *store.TableReader[wide, wide]) error {
		for i := range uint64(keys) {
			n := wide(binary.LittleEndian.AppendUint64(nil, i))
			if got, ok := r.Get(n); !ok || got != n {
				t.Errorf("key %d: got %x, %t", i, got, ok)
			}
		}
		return nil
	}))
	must(migrated.Close())
}
