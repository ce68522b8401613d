package hebbian_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/offsetmap/offsetmap/hebbian"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleCoActivation() {
	tags, err := hebbian.NewCoActivation(hebbian.DefaultConfig())
	check(err)
	check(tags.Record("go", "mmap", "linux"))
	check(tags.Record("go", "mmap"))
	fmt.Println(tags.Associated("go", 2))

	start := time.Now()
	check(tags.RecordSequence("deploy", "alert", start, start.Add(10*time.Second)))
	forward, _ := tags.Synapse("deploy", "alert")
	back, _ := tags.Synapse("alert", "deploy")
	fmt.Printf("%.3f %.3f\n", forward.Weight, back.Weight)
	// Output:
	// [{mmap 2} {linux 1}]
	// 0.072 0.000
}

func ExampleCoActivation_CrossCapture() {
	tags, err := hebbian.NewCoActivation(hebbian.DefaultConfig())
	check(err)
	check(tags.Record("outage", "dns", "friday"))
	check(tags.IndexMemory(1, "friday"))
	check(tags.IndexMemory(2, "friday"))
	check(tags.IndexMemory(3, "dns"))
	for _, memory := range tags.CrossCapture(nil, "outage") {
		fmt.Printf("%d: %.2f\n", memory.Node, memory.Weight)
	}
	// Output:
	// 3: 0.92
	// 1: 0.49
	// 2: 0.49
}

func ExampleOpenCoActivation() {
	dir, err := os.MkdirTemp("", "hebbian")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	for range 2 {
		tags, err := hebbian.OpenCoActivation(filepath.Join(dir, "coactivation.tracker"), hebbian.DefaultConfig())
		check(err)
		check(tags.Record("go", "mmap"))
		fmt.Println(tags.Count("mmap", "go"))
		check(tags.Commit()) // Close alone would drop the change
		check(tags.Close())
	}
	// Output:
	// 1
	// 2
}

func ExampleGraph() {
	memories, err := hebbian.NewGraph(4, hebbian.DefaultConfig())
	check(err)
	check(memories.Strengthen(0, 1, 1))
	check(memories.Strengthen(1, 2, 0.5))
	check(memories.Strengthen(0, 2, 0.75))
	check(memories.Strengthen(2, 3, 1))

	// Activate comes to 2 by way of 1 first. Recall finds the better way.
	fmt.Println(memories.Activate(nil, 0, 3))
	fmt.Println(memories.Recall(nil, 0, 3, 10))
	// Output:
	// [{1 1} {2 0.25} {3 0.125}]
	// [{1 1} {2 0.75} {3 0.375}]
}

func ExampleGraph_Decay() {
	memories, err := hebbian.NewGraph(4, hebbian.DefaultConfig())
	check(err)
	for _, link := range [][2]int{{0, 1}, {1, 2}, {2, 0}} {
		check(memories.Strengthen(link[0], link[1], 1))
	}
	check(memories.Strengthen(2, 3, 0.25)) // weak, but the only way to 3

	for range 2 {
		health, err := memories.Decay(0.5)
		check(err)
		fmt.Println("protected:", health.Protected, memories.Neighbors(nil, 3))
	}
	// Output:
	// protected: 0 [{2 0.125}]
	// protected: 2 [{2 0.1}]
}
