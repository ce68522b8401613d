package analyzer_test

import (
	"fmt"
	"go/token"
	"log"
	"path/filepath"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/offsetmap/offsetmap/analyzer"
)

// Any driver of go/analysis can run the pass. This one prints the first finding in a package.
func Example() {
	config := &packages.Config{Mode: packages.LoadSyntax, Fset: token.NewFileSet()}
	loaded, err := packages.Load(config, "./testdata/pointers")
	if err != nil {
		log.Fatal(err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.Analyzer}, loaded, nil)
	if err != nil {
		log.Fatal(err)
	}
	first := graph.Roots[0].Diagnostics[0]
	place := config.Fset.Position(first.Pos)
	fmt.Printf("%s:%d: %s\n", filepath.Base(place.Filename), place.Line, first.Message)
	// Output:
	// pointers.go:10: hard-coded offset 24 in unsafe.Add(p, 24); use a generated accessor or a named constant
}
