package layout

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// given is the values that a caller has supplied at and below one place. A nil
// *given has none.
type given struct {
	value    *int64
	runs     map[*schema.BitRun]*given
	fields   map[*Field]*given
	elements map[int64]*given
}

// gather sorts values by path into a tree.
func gather(root *Type, values map[string]int64) (*given, error) {
	top := &given{}
	for _, path := range slices.Sorted(maps.Keys(values)) {
		steps, err := root.Resolve(nil, path)
		if err != nil {
			return nil, err
		}
		if err := top.add(root, steps, values[path]); err != nil {
			return nil, err.Within(path)
		}
	}
	return top, nil
}

func (g *given) add(t *Type, steps []Selector, value int64) *diag.DataError {
	found := strconv.FormatInt(value, 10)
	for _, step := range steps {
		switch step.Op {
		case ByBits:
			if value < 0 || uint64(value) > step.Bits.Max() {
				return diag.Mismatch(fmt.Sprintf("an integer from 0 to %d", step.Bits.Max()), found)
			}
			child(&g.runs, step.Bits).value = &value
			return nil
		case ByKey:
			return diag.Mismatch("a field with a place in the map", "an entry of a Record")
		case ByIndex:
			g, t = child(&g.elements, step.Index), t.Elem
		default:
			g, t = child(&g.fields, step.Field), step.Field.Type
		}
	}
	switch {
	case t.Kind == schema.Boolean && value != 0 && value != 1:
		return diag.Mismatch("0 or 1", found)
	case t.Kind.IsInteger():
		if _, fits := t.Kind.FromInteger(jsontree.IntegerOf(value)); !fits {
			return diag.Mismatch(t.Kind.Range(), found)
		}
	case t.Kind != schema.Boolean:
		return diag.Mismatch("an integer or Boolean field", t.String())
	}
	g.value = &value
	return nil
}

func child[K comparable](children *map[K]*given, key K) *given {
	if *children == nil {
		*children = map[K]*given{}
	}
	if (*children)[key] == nil {
		(*children)[key] = &given{}
	}
	return (*children)[key]
}

func (g *given) field(f *Field) *given {
	if g == nil {
		return nil
	}
	return g.fields[f]
}

var errNotGiven = errors.New("not given")

// operand returns the value of a field of the scope that g stands for.
func (g *given) operand(r *Ref) (int64, error) {
	for _, f := range r.Path {
		g = g.field(f)
	}
	if g == nil {
		return 0, errNotGiven
	}
	if run := g.runs[r.Bits]; run != nil {
		return *run.value, nil
	}
	switch {
	case g.value == nil:
		return 0, errNotGiven
	case r.Bits != nil:
		return int64(r.Bits.Get(uint64(*g.value))), nil
	}
	return *g.value, nil
}

// eval computes an expression other than "*", and reports whether the values reach.
func (g *given) eval(e *Expr) (value int64, known bool, failure *diag.DataError) {
	value, err := e.Eval(func(i int) (int64, error) { return g.operand(e.Refs[i]) })
	if err != nil && !errors.Is(err, errNotGiven) {
		return 0, false, diag.Mismatch("a value for "+diag.Quote(e.String()), err.Error())
	}
	return value, err == nil, nil
}

// amount computes a count, length or position, or returns Unknown.
func (g *given) amount(e *Expr) (int64, *diag.DataError) {
	value, known, err := g.eval(e)
	if known && value < 0 {
		err = diag.Mismatch(diag.Quote(e.String())+" to be 0 or more", strconv.FormatInt(value, 10))
	}
	if !known || err != nil {
		return Unknown, err
	}
	return value, nil
}
