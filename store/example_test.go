package store_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/offsetmap/offsetmap/store"
)

//go:generate go run github.com/offsetmap/offsetmap/cmd/offsetmap gen testdata/sensors.json --lang go --package store_test -o sensors_gen_test.go

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// scratch returns a path in a new folder, and a function that removes the folder.
func scratch() (path string, remove func()) {
	dir, err := os.MkdirTemp("", "store")
	check(err)
	return filepath.Join(dir, "example.store"), func() { check(os.RemoveAll(dir)) }
}

func ExampleRecords() {
	path, remove := scratch()
	defer remove()

	readings, err := store.OpenRecords[Reading](path)
	check(err)
	defer func() { check(readings.Close()) }()

	check(readings.Update(func(tx *store.RecordsTx[Reading]) error {
		var r Reading
		for sensor := range uint32(3) {
			r.Store(ReadingValue{Sensor: sensor, Celsius: 20.5 + float32(sensor)})
			if err := tx.Append(r); err != nil {
				return err
			}
		}
		return nil
	}))

	// An Update that fails changes nothing.
	fmt.Println(readings.Update(func(tx *store.RecordsTx[Reading]) error {
		tx.Truncate(0)
		return errors.New("second thoughts")
	}))

	check(readings.View(func(rows []Reading) error {
		for i := range rows {
			fmt.Println(rows[i].Sensor(), rows[i].Celsius())
		}
		return nil
	}))
	// Output:
	// second thoughts
	// 0 20.5
	// 1 21.5
	// 2 22.5
}

func ExampleTable() {
	path, remove := scratch()
	defer remove()

	visits, err := store.OpenTable[Place, Visits](path)
	check(err)
	defer func() { check(visits.Close()) }()

	var kitchen Place
	kitchen.Store(PlaceValue{Floor: 1, Room: 104})
	for range 2 {
		check(visits.Update(func(tx *store.TableTx[Place, Visits]) error {
			v, _ := tx.Get(kitchen) // zero if absent
			v.SetCount(v.Count() + 1)
			return tx.Put(kitchen, v)
		}))
	}

	check(visits.View(func(r *store.TableReader[Place, Visits]) error {
		for place, v := range r.All() {
			fmt.Println(place.Room(), v.Count())
		}
		return nil
	}))
	// Output: 104 2
}

func ExampleGraph() {
	path, remove := scratch()
	defer remove()

	rooms, err := store.OpenGraph[Door](path)
	check(err)
	defer func() { check(rooms.Close()) }()

	check(rooms.Update(func(tx *store.GraphTx[Door]) error {
		tx.AddNodes(3)
		doors := make([]Door, 2)
		doors[0].Store(DoorValue{To: 1, Width: 0.9})
		doors[1].Store(DoorValue{To: 2, Width: 1.2})
		tx.SetEdges(0, doors)
		return nil
	}))

	check(rooms.View(func(r *store.GraphReader[Door]) error {
		doors := r.Edges(0)
		for i := range doors {
			fmt.Println(doors[i].To(), doors[i].Width())
		}
		return nil
	}))
	// Output:
	// 1 0.9
	// 2 1.2
}

func ExampleMigrateTable() {
	path, remove := scratch()
	defer remove()
	const old = "testdata/table.v1.store" // of Place to Visits

	_, err := store.OpenTable[Place, TimedVisits](old, store.ReadOnly())
	fmt.Println(errors.Is(err, store.ErrLayout))

	check(store.MigrateTable[Place, TimedVisits](old, path))
	visits, err := store.OpenTable[Place, TimedVisits](path)
	check(err)
	defer func() { check(visits.Close()) }()

	var place Place
	place.Store(PlaceValue{Floor: 1, Room: 107})
	check(visits.View(func(r *store.TableReader[Place, TimedVisits]) error {
		v, _ := r.Get(place)
		fmt.Printf("%+v\n", v.Load())
		return nil
	}))
	// Output:
	// true
	// {Total:7 Minutes:15}
}
