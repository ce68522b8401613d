package analyzer

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// A scan follows each access to memory in one declaration back to the numbers that place it.
// A width is the size of the accessed value in bytes, or 0 if that is not a number of fixed size.
type scan struct {
	info   *types.Info
	writes map[*types.Var][]write

	widths   map[*types.Var][]int64 // of the values that are reached through a variable
	reached  map[ast.Node]bool      // the pointer calls and steps that an access has led to
	zeros    []*ast.SliceExpr       // b[0:n], which is at fault only beside others
	findings map[ast.Node]string    // by the expression or assignment at fault
}

// hardCoded returns the literal offsets and strides in a declaration.
func hardCoded(pass *analysis.Pass, decl inspector.Cursor) []analysis.Diagnostic {
	info := pass.TypesInfo
	s := &scan{
		info: info, writes: localWrites(info, decl),
		widths: map[*types.Var][]int64{}, reached: map[ast.Node]bool{}, findings: map[ast.Node]string{},
	}
	var pointers []*ast.CallExpr
	for c := range decl.Preorder((*ast.CallExpr)(nil)) {
		call := c.Node().(*ast.CallExpr)
		if bytes, width := binaryAccess(info, call); bytes != nil {
			s.place(bytes, width)
		} else if pointer, width := unsafeAccess(pass, call); pointer != nil {
			s.place(pointer, width)
		} else if isBasic(info.TypeOf(call), types.UnsafePointer) {
			pointers = append(pointers, call)
		}
	}
	for _, call := range pointers {
		if !s.reached[call] { // it is returned, stored or passed on
			s.place(call, 0)
		}
	}
	s.judgeSteps()
	s.judgeZeros(decl)

	var found []analysis.Diagnostic
	for node, what := range s.findings {
		found = append(found, analysis.Diagnostic{
			Pos: node.Pos(), End: node.End(), Category: "offset",
			Message: fmt.Sprintf("hard-coded %s in %s; use a generated accessor or a named constant", what, text(node)),
		})
	}
	return found
}

// place looks at an expression that yields a slice of bytes or an address.
func (s *scan) place(e ast.Expr, width int64) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		s.follow(e, width, func(w write) { s.place(w.value, width) })
	case *ast.SliceExpr:
		s.place(e.X, width)
		if e.Low != nil {
			s.index(e, e.Low, width)
		}
		if n, ok := literal(s.info, e.Low); ok && n == 0 {
			s.zeros = append(s.zeros, e)
		}
	case *ast.UnaryExpr: // &b[i]
		if element, ok := ast.Unparen(e.X).(*ast.IndexExpr); ok && isBasic(s.info.TypeOf(element), types.Byte) {
			s.place(element.X, width)
			if distanceOf(s.info, element.Index).offset != -1 { // &b[end-1] is the last byte
				s.index(element, element.Index, width)
			}
		}
	case *ast.BinaryExpr: // uintptr(p) + n
		if s.info.Types[e].Value == nil { // a constant is an address, not arithmetic
			s.index(e, e, width)
		}
	case *ast.CallExpr:
		s.reached[e] = true
		switch name := builtin(s.info, e); {
		case name == "Add" && len(e.Args) == 2:
			s.place(e.Args[0], width)
			s.index(e, e.Args[1], width)
		case name == "SliceData" || converted(s.info, e) != nil:
			s.place(e.Args[0], width)
		}
	}
}

// index looks at a number of bytes, and blames at for the literals in it.
func (s *scan) index(at ast.Node, e ast.Expr, width int64) {
	d := distanceOf(s.info, e)
	if d.offset == -width { // b[end-4:] is the 4-byte value before end
		d.offset = 0
	}
	s.blame(at, d, width)
	for _, name := range d.names {
		s.follow(name, width, func(w write) { s.index(w.node, w.value, width) })
	}
}

// blame records the literals of d. A stride that is the width of the value
// belongs to a plain array of such values, which has no layout to change.
func (s *scan) blame(at ast.Node, d distance, widths ...int64) {
	var faults []string
	for _, stride := range d.strides {
		if !slices.Contains(widths, stride) {
			faults = append(faults, fmt.Sprint("stride ", stride))
		}
	}
	if d.offset != 0 {
		faults = append(faults, fmt.Sprint("offset ", d.offset))
	}
	if len(faults) > 0 {
		s.findings[at] = strings.Join(faults, " and ")
	}
}

// follow visits the values that a local variable is given, but leaves its steps to judgeSteps.
func (s *scan) follow(name *ast.Ident, width int64, visit func(write)) {
	variable, ok := s.info.Uses[name].(*types.Var)
	if !ok || slices.Contains(s.widths[variable], width) {
		return
	}
	s.widths[variable] = append(s.widths[variable], width)
	for _, w := range s.writes[variable] {
		if w.step == nil {
			visit(w)
		}
		s.reached[ast.Unparen(w.value)] = true
	}
}

// judgeSteps blames the steps of a cursor, other than those over one byte or
// over a value that is reached through it: reading in sequence needs no offsets.
func (s *scan) judgeSteps() {
	for variable, widths := range s.widths {
		widths = append(widths, 1)
		for _, w := range s.writes[variable] {
			if w.step == nil {
				continue
			}
			d := distanceOf(s.info, w.step)
			if d.offset > 0 {
				d.strides = append(d.strides, d.offset)
			}
			s.blame(w.node, distance{strides: d.strides}, widths...)
		}
	}
}

// judgeZeros blames b[0:n] where its block has other literal offsets into b.
// Alone, it is a scratch buffer or a cursor.
func (s *scan) judgeZeros(decl inspector.Cursor) {
	if len(s.zeros) == 0 {
		return
	}
	type buffer struct {
		block ast.Node
		name  string
	}
	buffers, laidOut := map[*ast.SliceExpr]buffer{}, map[buffer]bool{}
	for c := range decl.Preorder((*ast.SliceExpr)(nil)) {
		slice := c.Node().(*ast.SliceExpr)
		for block := range c.Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil)) {
			buffers[slice] = buffer{block.Node(), types.ExprString(slice.X)}
			break
		}
		if _, blamed := s.findings[slice]; blamed {
			laidOut[buffers[slice]] = true
		}
	}
	for _, zero := range s.zeros {
		if b, inBlock := buffers[zero]; inBlock && laidOut[b] {
			s.findings[zero] = "offset 0"
		}
	}
}
