package offsetmap_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/offsetmap/offsetmap"
)

func ExampleMigrate() {
	v1, err := offsetmap.Compute([]byte(`{"TypeDef:Struct": true, "properties": {"id": "Uint16", "note": "Uint8"}}`))
	if err != nil {
		log.Fatal(err)
	}
	v2, err := offsetmap.Compute([]byte(`{"TypeDef:Struct": true, "properties": {
		"key":    {"TypeDef:Uint64": true, "formerly": "id"},
		"weight": {"TypeDef:Float32": true, "default": 0.5}
	}}`))
	if err != nil {
		log.Fatal(err)
	}
	old, err := v1.FromJSON([]byte(`{"id": 7, "note": 1}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(offsetmap.Migrate(io.Discard, old, v1, v2))

	var migrated bytes.Buffer
	if err := offsetmap.Migrate(&migrated, old, v1, v2, offsetmap.WithLoss("note")); err != nil {
		log.Fatal(err)
	}
	if err := v2.ToJSON(os.Stdout, migrated.Bytes()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// data error: note: at byte 2: expected no data in a field that the new layout drops, found 1
	// {"key":7,"weight":0.5}
}
