package formats_test

import (
	"fmt"
	"log"

	"github.com/offsetmap/offsetmap"
	"github.com/offsetmap/offsetmap/formats"
)

func ExampleSchema() {
	text, _ := formats.Schema("sqlite")
	m, err := offsetmap.Compute(text)
	if err != nil {
		log.Fatal(err)
	}
	r, _ := m.Get("userVersion")
	fmt.Println(r.Start, r.End)
	// Output: 60 64
}
