package layout

import (
	"slices"

	"github.com/offsetmap/offsetmap/internal/schema"
)

// Plan is the steps that place a struct's fields from the values of its counts
// alone. Generators print it as offset and size functions.
//
// With end = 0, each step does this:
//
//	if Field.If is set and gives 0 { the field is empty and lies at end; next step }
//	start = Field.Start(end)
//	end = start + Unit × every one of Factors
//
// An overflow or a negative factor is an error.
type Plan struct {
	Steps []Step
	// Complete is set when the steps cover every field without At, so that the
	// last end is the size of a data-sized struct.
	Complete bool
}

// Step places one field.
type Step struct {
	Field *Field
	// Unit is Unknown when the counts give the field's start but not its size.
	// Only the last step of a plan that is not complete can be so.
	Unit    int64
	Factors []*Expr
}

// Plan returns the plan of a Plain struct, as far as counts reach.
func (t *Type) Plan() Plan {
	var plan Plan
	for _, f := range t.Fields {
		if f.At != nil {
			continue
		}
		step := Step{Field: f, Unit: Unknown}
		if !f.If.IsRest() {
			step.Unit, step.Factors = product(f.Type)
		}
		plan.Steps = append(plan.Steps, step)
		if step.Unit == Unknown {
			return plan
		}
	}
	plan.Complete = true
	return plan
}

// product writes a type's size as a constant times expressions, if it can be.
func product(t *Type) (unit int64, factors []*Expr) {
	switch {
	case t.Size != Unknown:
		return t.Size, nil
	case t.Extent == nil || t.Extent.IsRest():
		return Unknown, nil
	case t.Kind != schema.Array:
		return 1, []*Expr{t.Extent}
	case t.Stride != Unknown:
		return t.Stride, []*Expr{t.Extent}
	}
	if unit, factors = product(t.Elem); unit == Unknown {
		return Unknown, nil
	}
	return unit, append([]*Expr{t.Extent}, factors...)
}

// Operands returns the values that the first n steps need, in the order of the
// fields that hold them. The start of step i needs those of the first i.
func (p Plan) Operands(n int) []*Ref {
	var refs []*Ref
	seen := map[*Ref]bool{}
	for _, step := range p.Steps[:n] {
		for _, e := range append([]*Expr{step.Field.If}, step.Factors...) {
			if e == nil {
				continue
			}
			for _, r := range e.Refs {
				if !seen[r] {
					seen[r] = true
					refs = append(refs, r)
				}
			}
		}
	}
	slices.SortStableFunc(refs, func(a, b *Ref) int {
		return slices.CompareFunc(a.Path, b.Path, func(f, g *Field) int { return f.Index - g.Index })
	})
	return refs
}
