package layout

// InFieldOrder returns the values that e names, in the order of Plan.Operands.
func (e *Expr) InFieldOrder() []*Ref {
	return Plan{Steps: []Step{{Field: &Field{If: e}}}}.Operands(1)
}
