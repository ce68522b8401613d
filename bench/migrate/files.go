package migrate

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"

	"github.com/offsetmap/offsetmap"
	"github.com/offsetmap/offsetmap/bench/harness"
	"github.com/offsetmap/offsetmap/store"
)

// The change moves, renames and widens fields, drops one and adds one.
var (
	//go:embed before.json
	beforeSchema string
	//go:embed after.json
	afterSchema string
)

// edge is a record of beforeSchema. A store checks the size.
type edge [40]byte

func (edge) LayoutSchema() string { return beforeSchema }

// blockLength is how many different records there are. A file repeats them.
const blockLength = 1000

// blocks returns the same records in both layouts, each encoded from JSON.
func blocks(s *harness.Suite) (before, after []byte) {
	encoder := func(schema string, block *[]byte) func(fields string) {
		m, err := offsetmap.Compute([]byte(schema))
		s.Check(err)
		return func(fields string) {
			record, err := m.FromJSON([]byte("{" + fields + "}"))
			s.Check(err)
			*block = append(*block, record...)
		}
	}
	addBefore, addAfter := encoder(beforeSchema, &before), encoder(afterSchema, &after)
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range blockLength {
		common := fmt.Sprintf(`"source":%d,"target":%d,"weight":%g,"count":%d,"state":%q,"flags":%d,"active":%t,`, rng.Uint64(), rng.Uint64(),
			float64(rng.IntN(1024))/1024, rng.Uint32(), []string{"new", "firm", "fading"}[rng.IntN(3)], rng.IntN(256), rng.IntN(2) == 0)
		addBefore(common + fmt.Sprint(`"last":`, i))
		addAfter(common + fmt.Sprint(`"updated":`, i))
	}
	return before, after
}

// A shape is a kind of file that holds records.
type shape struct {
	name    string
	schemas []string // to be given to the command
	create  func(path string, block []byte, repeats int) error
}

func shapes() []shape {
	list := func(record string) string {
		return `{"TypeDef:Struct": true, "properties": {"edges": {"TypeDef:Array": true, "count": "*", "items": ` + record + `}}}`
	}
	return []shape{
		{"records back to back", []string{beforeSchema, afterSchema}, createPlain},
		{"an array in a file", []string{list(beforeSchema), list(afterSchema)}, createPlain},
		{"a store of records", []string{afterSchema}, createStore},
	}
}

func createPlain(path string, block []byte, repeats int) error {
	parts := make([]io.Reader, repeats)
	for i := range parts {
		parts[i] = bytes.NewReader(block)
	}
	return writeSynced(path, io.MultiReader(parts...))
}

func createStore(path string, block []byte, repeats int) error {
	records, err := store.OpenRecords[edge](path)
	if err != nil {
		return err
	}
	var edges []edge
	for ; len(block) > 0; block = block[len(edge{}):] {
		edges = append(edges, edge(block))
	}
	err = records.Update(func(tx *store.RecordsTx[edge]) (err error) {
		for i := 0; i < repeats && err == nil; i++ {
			err = tx.Append(edges...)
		}
		return err
	})
	return errors.Join(err, records.Close())
}

func writeSynced(path string, content io.Reader) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
}

// copySynced copies as cp does: within the kernel, where that can.
func copySynced(from, to string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	return errors.Join(writeSynced(to, f), f.Close())
}

// endsWith checks that a file ends with repeats of a block.
func endsWith(path string, block []byte, repeats int) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = f.Seek(-int64(len(block))*int64(repeats), io.SeekEnd)
	got := make([]byte, len(block))
	for i := 0; i < repeats && err == nil; i++ {
		if _, err = io.ReadFull(f, got); err == nil && !bytes.Equal(got, block) {
			err = fmt.Errorf("block %d of the migrated records is wrong", i)
		}
	}
	return errors.Join(err, f.Close())
}
