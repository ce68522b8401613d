package analyzer

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

const bitsPerByte = 8

// binaryAccess returns the bytes that a call of encoding/binary reads or
// writes, and the width of the value, which is 0 if that is not fixed.
func binaryAccess(info *types.Info, call *ast.CallExpr) (bytes ast.Expr, width int64) {
	name := calleeIn(info, call, "encoding/binary")
	if len(call.Args) == 0 {
		return nil, 0
	}
	if digits, ok := strings.CutPrefix(strings.TrimPrefix(name, "Put"), "Uint"); ok {
		bits, _ := strconv.ParseInt(digits, 10, 0) // every such name ends in a number
		return call.Args[0], bits / bitsPerByte
	}
	switch name {
	case "Uvarint", "Varint", "PutUvarint", "PutVarint", "Decode", "Encode":
		return call.Args[0], 0
	case "Read":
		if reader, ok := ast.Unparen(call.Args[0]).(*ast.CallExpr); ok {
			if name := calleeIn(info, reader, "bytes"); name == "NewReader" || name == "NewBuffer" {
				return reader.Args[0], 0
			}
		}
	}
	return nil, 0
}

// unsafeAccess returns p and the width of a T for the conversion (*T)(p) of an
// unsafe.Pointer. The width is 0 unless T is a number or a pointer.
func unsafeAccess(pass *analysis.Pass, call *ast.CallExpr) (pointer ast.Expr, width int64) {
	pointer = converted(pass.TypesInfo, call)
	if pointer == nil || !isBasic(pass.TypesInfo.TypeOf(pointer), types.UnsafePointer) {
		return nil, 0
	}
	target, ok := pass.TypesInfo.TypeOf(call).Underlying().(*types.Pointer)
	if !ok {
		return nil, 0
	}
	switch elem := target.Elem().Underlying(); elem.(type) {
	case *types.Basic, *types.Pointer:
		width = pass.TypesSizes.Sizeof(elem)
	}
	return pointer, width
}

// calleeIn returns the name of the called function or method, if the package at path declares it.
func calleeIn(info *types.Info, call *ast.CallExpr, path string) string {
	callee := typeutil.Callee(info, call)
	if callee == nil || callee.Pkg() == nil || callee.Pkg().Path() != path {
		return ""
	}
	return callee.Name()
}

// builtin returns the name of the called built-in function, those of package unsafe included.
func builtin(info *types.Info, call *ast.CallExpr) string {
	if callee, ok := typeutil.Callee(info, call).(*types.Builtin); ok {
		return callee.Name()
	}
	return ""
}

// converted returns the operand of a conversion, or nil for any other expression.
func converted(info *types.Info, e ast.Node) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 1 && info.Types[call.Fun].IsType() {
		return call.Args[0]
	}
	return nil
}

// bare returns e without the parentheses and conversions around it.
func bare(info *types.Info, e ast.Expr) ast.Expr {
	for {
		e = ast.Unparen(e)
		operand := converted(info, e)
		if operand == nil {
			return e
		}
		e = operand
	}
}

func isBasic(t types.Type, kind types.BasicKind) bool {
	return t != nil && types.Identical(t.Underlying(), types.Typ[kind])
}
