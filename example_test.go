package offsetmap_test

import (
	"fmt"
	"log"

	"github.com/offsetmap/offsetmap"
)

func ExampleCompute() {
	m, err := offsetmap.Compute([]byte(`{
		"TypeDef:Struct": true,
		"properties": {"flag": "Uint8", "id": "Uint32", "weight": "Float64"}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	for path, r := range m.All() {
		fmt.Println(path, r.Start, r.End)
	}
	fmt.Println("size", m.TotalSize())
	// Output:
	// flag 0 1
	// id 4 8
	// weight 8 16
	// size 16
}

func ExampleMap_With() {
	partial, err := offsetmap.Compute([]byte(`{
		"TypeDef:Struct": true,
		"properties": {
			"capacity": "Uint32",
			"slots": {"TypeDef:Array": true, "items": "Uint64", "count": "capacity"},
			"end": "Uint8"
		}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	m, err := partial.With(map[string]int64{"capacity": 100})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(partial.TotalSize(), m.TotalSize())
	fmt.Println(m.Get("slots[99]"))
	// Output:
	// -1 809
	// {800 808} true
}
