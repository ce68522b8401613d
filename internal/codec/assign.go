package codec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// parseValue reads a value as it is typed in a shell: JSON, where a string needs
// no quotes unless it begins with one.
func parseValue(t *layout.Type, text string) (input, error) {
	isLeaf, isString := t.Kind.IsScalar() || t.Kind.IsBlob(), t.Kind.IsBlob() || t.Kind == schema.Enum
	if !isString || strings.HasPrefix(text, `"`) {
		v, syntax := jsontree.Parse("", []byte(text), diag.Data)
		if syntax == nil {
			return jsonInput{v}, nil
		}
		if !isLeaf || isString {
			return nil, diag.Mismatch("JSON", syntax.Message)
		}
	}
	quoted, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return nil, notText(text)
	}
	v, _ := jsontree.Parse("", quoted, diag.Data) // a quoted string is a document
	return jsonInput{v}, nil
}

// An assignment is a new value for one leaf, or for a run of bits in it.
type assignment struct {
	spot
	dst   []byte
	value schema.Literal
	steps []layout.Selector // that lead to it
}

// A planner turns values into assignments. It writes nothing, so every place
// is found in the data as it was.
type planner struct {
	*reader
	knowledge
	assignments []assignment
}

func (p *planner) plan(at spot, steps []layout.Selector, in input) error {
	t := at.t.Inner()
	switch {
	case at.bits != nil, t.Kind.IsBlob(), t.Kind.IsScalar() && (in.shape() != jsontree.Object || t.Decl.Bits == nil):
		return within(p.leaf(at, steps, in), steps...)
	case t.Kind == schema.Array:
		if err := p.sameCount(at, in); err != nil {
			return within(err, steps...)
		}
	case in.shape() != jsontree.Object:
		return within(fault(at.start, "an object", in.describe()), steps...)
	}
	slots := len(p.slots)
	for step, part := range in.parts() {
		var to spot
		err := p.member(t, &step)
		if p.slots = p.slots[:slots]; err == nil {
			to, err = p.step(at, &step)
		}
		if err != nil {
			return within(err, steps...)
		}
		if step.Field != nil && step.Field.Checksum != nil {
			continue
		}
		if err := p.plan(to, append(slices.Clip(steps), step), part); err != nil {
			return err
		}
	}
	return nil
}

// member turns a step by key into the one that t has by that name.
func (p *planner) member(t *layout.Type, step *layout.Selector) error {
	if t.Kind == schema.Array || t.Kind == schema.Record {
		return nil
	}
	name, members := step.Key, p.membersOf(t)
	var ok bool
	if *step, ok = members[name]; !ok {
		return diag.Mismatch("the name of a field", diag.Quote(name)+diag.Suggest(name, maps.Keys(members)))
	}
	return nil
}

func (p *planner) sameCount(at spot, in input) error {
	if in.shape() != jsontree.Array {
		return fault(at.start, "an array", in.describe())
	}
	p.setting, p.pass = at.setting, pass{}
	c, err := p.content(at.t, at.start)
	if err == nil && c.count == layout.Unknown {
		c.count, _, err = p.elements(at.t, c, 0)
	}
	given := int64(0)
	for range in.parts() {
		given++
	}
	if err == nil && given != c.count {
		err = fault(c.start, "the "+amount(c.count, "element")+" that it has", fmt.Sprint(given))
	}
	return err
}

func (p *planner) leaf(at spot, steps []layout.Selector, in input) error {
	if at.field != nil && at.field.Checksum != nil {
		return fault(at.start, "a field that can be set", "a checksum, which is computed")
	}
	p.setting, p.pass = at.setting, pass{}
	dst, start, err := p.bytesOf(at.t, at.start)
	if err != nil {
		return err
	}
	a := assignment{spot: at, dst: dst, steps: steps}
	var mismatch *diag.DataError
	if a.start = start; at.bits != nil {
		a.value.Raw, mismatch = in.bits(at.bits)
	} else {
		a.value, mismatch = in.literal(at.t)
	}
	p.assignments = append(p.assignments, a)
	return placed(start, mismatch)
}

// edit checks the assignment, and returns its bytes. A run of bits goes into
// its integer as that is by now.
func (a *assignment) edit() (edit, error) {
	value, source := a.value, make([]byte, len(a.dst))
	if a.bits != nil {
		value.Raw = a.bits.Set(Load(a.dst, a.t.BigEndian), value.Raw)
	}
	mismatch := admitLeaf(a.t, value)
	if a.t.Kind.IsScalar() {
		Store(source, value.Raw, a.t.BigEndian)
	} else if copy(source, value.Text); mismatch == nil {
		mismatch = admitLength(a.t, int64(len(value.Text)), int64(len(source)))
	}
	return edit{a.dst, source}, within(placed(a.start, mismatch), a.steps...)
}
