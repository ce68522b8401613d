// Package expr parses and evaluates the integer expressions of count, length,
// if and at.
package expr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
)

// MaxLength is the limit of an expression, in bytes.
const MaxLength = 1024

// Expr is a parsed expression.
type Expr struct {
	Root  *Node
	Names []string // the distinct field paths in it, in order of appearance
}

// Node is a number, a name, or an operator with its operands.
type Node struct {
	// Op is token.INT for a number, token.IDENT for a name, or else the
	// operator. Unary minus is a subtraction from 0.
	Op token.Token
	// Value is the number, or the name's index in Expr.Names.
	Value int64
	// X and Y are the operands. token.NOT has X only.
	X, Y *Node
}

// Constant returns the expression that is the number n.
func Constant(n int64) *Expr { return &Expr{Root: &Node{Op: token.INT, Value: n}} }

var (
	word      = regexp.MustCompile(`[\pL\p{Nd}_]+`)
	operators = []token.Token{
		token.ADD, token.SUB, token.MUL, token.QUO, token.REM, token.LAND, token.LOR,
		token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ,
	}
	errUnsupported = errors.New("only numbers, field paths, parentheses and + - * / % == != < <= > >= && || ! are allowed")
)

// escape goes before every word, so that go/parser takes keywords for names and
// leaves numbers to us.
const escape = "_"

// Parse reads an expression.
func Parse(text string) (*Expr, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", MaxLength)
	}
	if strings.Contains(text, "//") || strings.Contains(text, "/*") {
		return nil, errUnsupported // go/parser would drop the rest as a comment
	}
	tree, err := parser.ParseExpr(word.ReplaceAllString(text, escape+"$0"))
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		message, _, _ := strings.Cut(list[0].Msg, ", found")
		return nil, errors.New(message)
	}
	e := &Expr{}
	if e.Root, err = e.convert(tree); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *Expr) convert(tree ast.Expr) (*Node, error) {
	switch tree := tree.(type) {
	case *ast.ParenExpr:
		return e.convert(tree.X)
	case *ast.UnaryExpr:
		x, err := e.convert(tree.X)
		switch tree.Op {
		case token.ADD:
			return x, err
		case token.SUB:
			return &Node{Op: token.SUB, X: &Node{Op: token.INT}, Y: x}, err
		case token.NOT:
			return &Node{Op: token.NOT, X: x}, err
		}
	case *ast.BinaryExpr:
		if slices.Contains(operators, tree.Op) {
			x, err := e.convert(tree.X)
			if err != nil {
				return nil, err
			}
			y, err := e.convert(tree.Y)
			return &Node{Op: tree.Op, X: x, Y: y}, err
		}
	default:
		if path, ok := dotted(tree); ok {
			return e.operand(path)
		}
	}
	return nil, errUnsupported
}

func dotted(tree ast.Expr) (string, bool) {
	switch tree := tree.(type) {
	case *ast.Ident:
		return strings.TrimPrefix(tree.Name, escape), true
	case *ast.SelectorExpr:
		outer, ok := dotted(tree.X)
		return outer + "." + strings.TrimPrefix(tree.Sel.Name, escape), ok
	}
	return "", false
}

func (e *Expr) operand(text string) (*Node, error) {
	if !isDigit(text[0]) {
		if !slices.Contains(e.Names, text) {
			e.Names = append(e.Names, text)
		}
		return &Node{Op: token.IDENT, Value: int64(slices.Index(e.Names, text))}, nil
	}
	if len(text) > 1 && text[0] == '0' && isDigit(text[1]) {
		return nil, fmt.Errorf("%s could be decimal or octal; drop the leading zero", diag.Clip(text))
	}
	n, err := jsontree.ParseInteger(text)
	value, fits := n.Int64()
	if err != nil || !fits {
		return nil, fmt.Errorf("%s is no decimal or 0x number below 2^63", diag.Clip(text))
	}
	return &Node{Op: token.INT, Value: value}, nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
