package codec

import (
	"iter"
	"slices"
	"strconv"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// A resolution is the value of a leaf, once it has been worked out.
type resolution struct {
	value schema.Literal
	blank bool // it is zero for want of a value, so no limit applies
	done  bool // unset while it is being worked out
}

// operand is lookUp for a Ref of the scope f, which every element of an array may ask for.
func (e *encoder) operand(f *frame, ref *layout.Ref) (_ schema.Literal, err error) {
	if f.operands == nil {
		f.operands = make([]resolution, len(f.t.Refs))
	}
	known := &f.operands[ref.Slot]
	if !known.done {
		known.value, err = e.lookUp(f, ref)
		known.done = err == nil
	}
	return known.value, err
}

// lookUp returns the value of a field that an expression or discriminator names.
func (e *encoder) lookUp(f *frame, ref *layout.Ref) (value schema.Literal, err error) {
	last := len(ref.Path) - 1
	for _, field := range ref.Path[:last] {
		inner, err := e.child(f, field, f.valueOf(field))
		if err != nil {
			return value, astray(f, field, err)
		}
		f = inner
	}
	leaf := ref.Path[last]
	if v := f.given[leaf.Index]; v.Exists() {
		value, err = e.literal(leaf.Type, v)
	} else {
		var r *resolution
		if r, err = e.resolve(f, leaf); err == nil {
			value = r.value
		}
	}
	return value, astray(f, leaf, err)
}

// resolve works out a leaf that was left out.
func (e *encoder) resolve(f *frame, leaf *layout.Field) (*resolution, error) {
	if r := f.leaves[leaf]; r != nil && r.done {
		return r, nil
	} else if r != nil {
		return nil, f.missing("nothing, and the size that implies it depends on it")
	}
	r := &resolution{}
	remember(&f.leaves, leaf, r)
	var err error
	r.value, r.blank, err = e.work(f, leaf)
	r.done = true
	return r, err
}

func (e *encoder) work(f *frame, leaf *layout.Field) (value schema.Literal, blank bool, err error) {
	t := leaf.Type
	if !f.json.Exists() {
		return value, true, nil
	}
	if t.Decl.Const != nil {
		return *t.Decl.Const, false, nil
	}
	h := hint{}
	if err := e.gather(&h, f, leaf); err != nil {
		return value, false, err
	}
	switch v := f.valueOf(leaf); {
	case h.tag != nil:
		return *h.tag, false, nil
	case h.sized:
		raw, fits := t.Kind.FromInteger(jsontree.IntegerOf(h.size))
		if !fits {
			return value, false, blame(diag.Mismatch(t.Kind.Range(), "that it would have to be "+strconv.FormatInt(h.size, 10)), f.json)
		}
		return schema.Literal{Raw: raw}, false, nil
	case v.Exists():
		value, err = e.literal(t, v)
		return value, false, err
	case leaf.Decl.Reserved || leaf.Checksum != nil || h.counts:
		return value, !h.counts, nil
	}
	return value, false, f.missing("nothing")
}

func (f *frame) missing(found string) error { return blame(diag.Mismatch("a value", found), f.json) }

// A hint is what other values say about one that was left out.
type hint struct {
	tag *schema.Literal
	// size is the first count or length that has to be exact, or else the
	// largest of those that zeros can make up.
	size         int64
	sized, exact bool
	counts       bool // it is a count or length, even if of nothing that was given
}

func (h *hint) settled() bool { return h.exact || h.tag != nil }

func (h *hint) need(size int64, exact bool) {
	if exact || size > h.size {
		h.size = size
	}
	h.sized, h.exact = true, exact
}

// gather asks every scope from which a Ref leads to the leaf.
func (e *encoder) gather(h *hint, f *frame, leaf *layout.Field) error {
	for path := []*layout.Field{leaf}; ; f, path = f.parent, slices.Insert(path, 0, f.field) {
		if f.variant != nil && f.t.Union.Source != layout.TagShared && slices.Equal(f.t.Union.Tag.Path, path) {
			h.choose(f.t.Union, f.variant)
		}
		if err := e.askUsers(h, f, path); err != nil || h.settled() || f.parent == nil {
			return err
		}
		if v := f.parent.variant; v != nil && &v.Field == f.field {
			if v.Tag != nil && slices.Equal(v.Tag.Path, path) {
				h.choose(f.parent.t.Union, v)
			}
			return nil
		}
	}
}

func (h *hint) choose(u *layout.Union, v *layout.Variant) {
	if v != u.Other {
		h.tag = &v.Value
	}
}

func (e *encoder) askUsers(h *hint, f *frame, path []*layout.Field) error {
	for _, ref := range path[0].Defines {
		if ref.Bits != nil || !slices.Equal(ref.Path, path) {
			continue
		}
		for _, user := range e.usersOf(f.t, ref) {
			h.counts = h.counts || isCounted(user.Type, ref)
			if err := e.ask(h, ref, user.Type, f.userValue(user), f.originOf(user)); err != nil {
				return astray(f, user, err)
			}
		}
	}
	return nil
}

// userValue returns the JSON that a field or variant will be written from, if any.
func (f *frame) userValue(user *layout.Field) (v jsontree.Value) {
	switch {
	case user.Decl.Role == schema.Variant:
		if f.variant != nil && &f.variant.Field == user {
			v = f.variantGiven
		}
	case user.If != nil: // it may depend on what is being worked out, so its default has no say
		v = f.given[user.Index]
	default:
		v = f.valueOf(user)
	}
	return v
}

func isCounted(t *layout.Type, ref *layout.Ref) bool {
	return t != nil && (wholeField(t.Extent) == ref || isCounted(t.Elem, ref))
}

// ask adds to a hint what one value says about ref.
func (e *encoder) ask(h *hint, ref *layout.Ref, t *layout.Type, v jsontree.Value, in origin) error {
	switch {
	case !v.Exists() || h.settled() || !t.Has(layout.NeedsScope):
		return nil
	case e.draft.isZero(v) && t.Form != layout.Window && t.Decl.Const == nil: // it takes whatever room it is given
		return nil
	case wholeField(t.Extent) == ref:
		return e.askExtent(h, t, v, in)
	case t.Form == layout.Window:
		return e.ask(h, ref, t.Elem, v, in)
	case t.Union != nil:
		f, err := e.frameOf(t, v, in)
		if err != nil {
			return err
		}
		if t.Union.Tag == ref {
			h.choose(t.Union, f.variant)
		}
		err = e.ask(h, ref, f.variant.Type, f.variantGiven, f.originOf(&f.variant.Field))
		return f.reclaim(within(err, byVariant(f.variant)))
	case t.Elem == nil:
		return nil
	}
	for step, element := range parts(v) {
		if err := e.ask(h, ref, t.Elem, element, origin{scope: in.scope}); err != nil || h.settled() {
			return within(err, step)
		}
	}
	return nil
}

func (e *encoder) askExtent(h *hint, t *layout.Type, v jsontree.Value, in origin) error {
	switch {
	case t.Kind == schema.Array:
		count, isArray := e.draft.length(v)
		if !isArray {
			return blame(diag.Mismatch("an array", v.Describe()), v)
		}
		h.need(count, true)
	case t.Form == layout.Window:
		size, err := e.size(t.Elem, v, in)
		h.need(size, false)
		return err
	default:
		value, err := e.literal(t, v)
		h.need(int64(len(value.Text)), t.Kind == schema.Bytes)
		return err
	}
	return nil
}

// size returns how many bytes a value takes in place.
func (e *encoder) size(t *layout.Type, v jsontree.Value, in origin) (int64, error) {
	if t.Size != layout.Unknown {
		return t.Size, nil
	}
	key := sizeKey{t: t, v: v}
	if t.Has(layout.NeedsScope) { // a default is the same JSON in every scope
		key.scope = in.scope.json
	}
	if size, ok := e.sizes[key]; ok {
		return size, nil
	}
	size, err := e.encoder(e.root, true).value(t, 0, v, in)
	if err == nil && e.out.dry { // else lengths inside lengths would double the work at each level
		remember(&e.sizes, key, size)
	}
	return size, err
}

type sizeKey struct {
	t        *layout.Type
	v, scope jsontree.Value
}

// parts yields the elements of a JSON array or the members of an object, each with its step.
func parts(v jsontree.Value) iter.Seq2[layout.Selector, jsontree.Value] {
	return func(yield func(layout.Selector, jsontree.Value) bool) {
		index := int64(0)
		for element := range v.Elements() {
			if !yield(byIndex(index), element) {
				return
			}
			index++
		}
		for key, member := range v.Members() {
			if !yield(byKey(key), member) {
				return
			}
		}
	}
}
