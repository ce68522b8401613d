// Package analyzer finds hard-coded byte offsets in Go code.
//
// [Analyzer] is the pass behind "offsetmap vet". Import it to add the pass to
// another driver, such as a multichecker.
package analyzer

import (
	"cmp"
	"go/ast"
	"go/format"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/offsetmap/offsetmap/internal/diag"
)

// Analyzer reports literal offsets and strides in calls of encoding/binary and
// in unsafe pointer arithmetic, and setters called on a range loop's copy of a
// generated record.
var Analyzer = &analysis.Analyzer{
	Name: "offsetmap",
	Doc: `report hard-coded byte offsets, and setters called on a copy of a record

An offset or stride written as a number, as in binary.LittleEndian.Uint64(b[24:])
or unsafe.Add(p, i*40), goes wrong without a sound when the layout changes. A
generated setter called on the variable of a range loop changes only a copy.

Named constants, unsafe.Offsetof and generated files are accepted, and so is a
line, statement, declaration or file marked ` + directive + ` REASON.`,
	URL:      "https://pkg.go.dev/github.com/offsetmap/offsetmap/analyzer",
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	for file := range pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root().Children() {
		if generated(pass.Fset, file.Node().(*ast.File)) {
			continue
		}
		ignored := ignoredLines(pass, file.Node().(*ast.File))
		for decl := range file.Children() {
			findings := append(hardCoded(pass, decl), lostWrites(pass.TypesInfo, decl)...)
			slices.SortFunc(findings, func(a, b analysis.Diagnostic) int {
				return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End))
			})
			for _, finding := range findings {
				if !ignored[lineOf(pass.Fset, finding.Pos)] {
					pass.Report(finding)
				}
			}
		}
	}
	return nil, nil
}

// text returns code as a message quotes it.
func text(node ast.Node) string {
	var b strings.Builder
	_ = format.Node(&b, token.NewFileSet(), node) // it takes every expression, statement and spec
	return diag.Clip(strings.Join(strings.Fields(b.String()), " "))
}
