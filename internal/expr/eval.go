package expr

import (
	"errors"
	"go/token"
	"math"
)

// The ways in which arithmetic fails.
var (
	ErrOverflow = errors.New("an overflow")
	ErrDivision = errors.New("a division by zero")
)

// Operands gives the value of the name with the given index in Expr.Names.
type Operands func(name int) (int64, error)

// Eval computes the expression in signed 64-bit arithmetic. It asks for an
// operand only if && and || do not skip it.
func (e *Expr) Eval(operands Operands) (int64, error) { return e.Root.eval(operands) }

func (n *Node) eval(operands Operands) (int64, error) {
	switch n.Op {
	case token.INT:
		return n.Value, nil
	case token.IDENT:
		return operands(int(n.Value))
	}
	x, err := n.X.eval(operands)
	switch {
	case err != nil:
		return 0, err
	case n.Op == token.NOT:
		return truth(x == 0), nil
	case n.Op == token.LAND && x == 0, n.Op == token.LOR && x != 0:
		return truth(x != 0), nil
	}
	y, err := n.Y.eval(operands)
	if err != nil {
		return 0, err
	}
	switch n.Op {
	case token.ADD, token.SUB, token.MUL, token.QUO, token.REM:
		return arithmetic(n.Op, x, y)
	}
	return truth(compare(n.Op, x, y)), nil
}

func arithmetic(op token.Token, x, y int64) (int64, error) {
	var result int64
	var overflow bool
	switch {
	case op == token.ADD:
		result = x + y
		overflow = (result > x) != (y > 0)
	case op == token.SUB:
		result = x - y
		overflow = (result < x) != (y > 0)
	case op == token.MUL:
		result = x * y
		overflow = x != 0 && (result/x != y || x == -1 && y == math.MinInt64)
	case y == 0:
		return 0, ErrDivision
	case op == token.QUO:
		result = x / y
		overflow = x == math.MinInt64 && y == -1
	default:
		result = x % y
	}
	if overflow {
		return 0, ErrOverflow
	}
	return result, nil
}

func compare(op token.Token, x, y int64) bool {
	switch op {
	case token.EQL:
		return x == y
	case token.NEQ:
		return x != y
	case token.LSS:
		return x < y
	case token.LEQ:
		return x <= y
	case token.GTR:
		return x > y
	case token.GEQ:
		return x >= y
	}
	return y != 0 // && or ||, which x did not decide
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
