package expr

import (
	"go/token"
	"strconv"
)

// String returns the expression in one spelling: decimal numbers, single
// spaces, and only the parentheses that it needs.
func (e *Expr) String() string { return e.Format(func(name int) string { return e.Names[name] }) }

// Format is String with other text for the names.
func (e *Expr) Format(name func(int) string) string { return e.Root.format(name, token.LowestPrec) }

func (n *Node) format(name func(int) string, outer int) string {
	switch n.Op {
	case token.INT:
		return strconv.FormatInt(n.Value, 10)
	case token.IDENT:
		return name(int(n.Value))
	case token.NOT:
		return "!" + n.X.format(name, token.UnaryPrec)
	}
	own := n.Op.Precedence()
	text := n.X.format(name, own) + " " + n.Op.String() + " " + n.Y.format(name, own+1)
	if own < outer {
		return "(" + text + ")"
	}
	return text
}
