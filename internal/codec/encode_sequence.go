package codec

import (
	"fmt"
	"strings"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// admitLeaf applies the rules of writing that do not depend on a leaf's place.
func admitLeaf(t *layout.Type, value schema.Literal) *diag.DataError {
	if t.ZeroEnded() && strings.Contains(value.Text, "\x00") {
		return diag.Mismatch("text without a zero byte, at which it would end", diag.Quote(value.Text))
	}
	return checkLeaf(t, value, verifying)
}

// admitLength checks the length of a String, Bytes or Timestamp against its room.
func admitLength(t *layout.Type, length, room int64) *diag.DataError {
	exact := t.Kind == schema.Bytes && t.Form == layout.Counted || t.Form != layout.Counted && t.Form != layout.Reservation
	switch {
	case exact && length != room:
		return diag.Mismatch("exactly "+amount(room, "byte"), fmt.Sprint(length))
	case length > room:
		return diag.Mismatch("at most "+amount(room, "byte"), fmt.Sprint(length))
	}
	return nil
}

// leaf writes a scalar, String, Bytes or Timestamp; zeros, unless it is given or implied.
func (e *encoder) leaf(t *layout.Type, start int64, value schema.Literal, given bool, in *frame) (int64, error) {
	if given {
		if err := admitLeaf(t, value); err != nil {
			return 0, placed(start, err)
		}
	}
	if t.Kind.IsScalar() {
		return e.out.putScalar(start, t.Size, value.Raw, t.BigEndian)
	}
	length := int64(len(value.Text))
	room, err := e.room(t, start, length, in)
	if err == nil && given && (length > room || !e.draft.pads(t, length == 0)) {
		err = placed(start, admitLength(t, length, room))
	}
	if err != nil {
		return 0, err
	}
	if t.Extent.IsRest() {
		e.ending.claim(`with the value whose length is "*"`, start+length, t.Kind.IsText())
	}
	return e.sequence(t, start, length, length, func(at int64) (int64, error) {
		if e.draft != nil && length >= longLeaf {
			return e.out.putText(at, room, value.Text)
		}
		return e.out.put(at, room, value.Text)
	})
}

// room returns the count or length that the schema asks of a value whose own is n.
func (e *encoder) room(t *layout.Type, start, n int64, in *frame) (int64, error) {
	switch {
	case t.Form == layout.Counted && !t.Extent.IsRest():
		return e.eval(extentKeyword(t), t.Extent, start, in)
	case t.Form == layout.Reservation && t.Kind != schema.Record:
		return t.Size, nil
	}
	return n, nil
}

// sequence writes a value's prefix, and has body write its content where its
// form puts that. Only an Indirect value needs size, which is the content's.
func (e *encoder) sequence(t *layout.Type, start, count, size int64, body func(at int64) (int64, error)) (int64, error) {
	switch t.Form {
	case layout.Counted, layout.Reservation:
		return body(start)
	case layout.Indirect:
		return e.indirect(t, start, size, body)
	default:
	}
	end, err := e.out.putWord(t, start, count)
	if err != nil {
		return 0, err
	}
	if t.Form == layout.Inline {
		return body(end)
	}
	e.tail, err = body(t.DataStart(e.tail, count))
	return end, err
}

func (e *encoder) indirect(t *layout.Type, pair, size int64, body func(at int64) (int64, error)) (end int64, err error) {
	var at int64
	if size != 0 {
		at = t.DataStart(e.regionEnd, size)
		if e.regionEnd, err = e.region.extend(at, size); err != nil {
			return 0, err
		}
	}
	if _, err = e.out.putWord(t, pair, at); err == nil {
		end, err = e.out.putWord(t, pair+layout.PairLengthOffset, size)
	}
	if err != nil {
		return 0, err
	}
	out, inRegion := e.out, e.inRegion
	e.out, e.inRegion = e.region, true
	_, err = body(at)
	e.out, e.inRegion = out, inRegion
	return end, err
}

// collection writes an Array or a Record.
func (e *encoder) collection(t *layout.Type, start int64, v jsontree.Value, in *frame) (int64, error) {
	if t.Kind == schema.Record {
		return e.record(t, start, v, in)
	}
	given, isArray := e.draft.length(v)
	if v.Exists() && !isArray {
		return 0, fault(start, "an array", v.Describe())
	}
	count, err := e.room(t, start, given, in)
	switch {
	case err != nil:
		return 0, err
	case !v.Exists() && t.Form == layout.Counted && count > 0:
		return e.blankElements(t, start, count, in)
	case count < given, count > given && !e.draft.pads(t, e.draft.isZero(v)):
		return 0, fault(start, "the "+amount(count, "element")+" of its count"+spelt(t.Extent), fmt.Sprint(given))
	case v.Exists() && t.Decl.CheckItems(count) != nil:
		return 0, placed(start, t.Decl.CheckItems(count))
	}
	end, err := e.sequence(t, start, count, t.Span(count), func(at int64) (int64, error) { return e.elements(t, at, count, v, in) })
	if t.Extent.IsRest() {
		e.ending.claim(`with the array whose count is "*"`, end, false)
	}
	return end, err
}

// elements writes count elements. Only a Draft may give fewer.
func (e *encoder) elements(t *layout.Type, end, count int64, v jsontree.Value, in *frame) (_ int64, err error) {
	index := int64(0)
	if drafted, _ := e.draft.entry(v); drafted.elements != nil {
		index = drafted.elements.Count
		end, err = e.out.putLater(end, drafted.elements.Size, drafted.elements.Write)
	}
	for element := range v.Elements() {
		if end, err = e.element(t, end, index, element, in); err != nil {
			break
		}
		index++
	}
	for ; index < count && err == nil; index++ {
		end, err = e.element(t, end, index, zeroValue(), in)
	}
	if err != nil {
		return 0, err
	}
	return e.out.extend(end, 0)
}

// element writes one element, and returns where the next starts.
func (e *encoder) element(t *layout.Type, start, index int64, v jsontree.Value, in *frame) (int64, error) {
	end, err := e.value(t.Elem, start, v, origin{scope: in})
	if err == nil && t.Stride > end-start {
		end, err = e.out.extend(start, t.Stride)
	}
	if err == nil && end == start && t.Count() == layout.Unknown {
		err = emptyElement(start)
	}
	if err == nil {
		err = e.payFor(start, end)
	}
	if err != nil {
		return 0, within(blame(err, v), byIndex(index))
	}
	return end, nil
}

// payFor charges for an element or entry that has cost no bytes, since defaults
// inside defaults can make any number of those.
func (e *encoder) payFor(start, end int64) error {
	const cost = 16
	if end > start && !e.out.dry {
		return nil
	}
	return e.allowance.spend(cost, start)
}

// blankElements writes count elements of zeros, which are all of one size.
func (e *encoder) blankElements(t *layout.Type, start, count int64, in *frame) (int64, error) {
	stride := t.Stride
	if stride == layout.Unknown {
		var err error
		if stride, err = e.size(t.Elem, jsontree.Value{}, origin{scope: in}); err != nil {
			return 0, err
		}
	}
	if stride == 0 && t.Count() == layout.Unknown {
		return 0, emptyElement(start)
	}
	return e.out.put(start, layout.Mul(count, stride), "")
}

func (e *encoder) record(t *layout.Type, start int64, v jsontree.Value, in *frame) (int64, error) {
	if v.Exists() && v.Kind() != jsontree.Object && !e.draft.isZero(v) {
		return 0, fault(start, "an object", v.Describe())
	}
	count := int64(v.Len())
	if t.Form == layout.Inline || t.Form == layout.Tail {
		return e.sequence(t, start, count, 0, func(at int64) (int64, error) { return e.entries(t, at, v, in) })
	}
	if t.Form == layout.Reservation {
		end, err := e.countedEntries(t, start, v, in)
		if err == nil && end-start > t.Size {
			err = fault(start, "a Record of at most "+amount(t.Size, "byte"), fmt.Sprint(end-start))
		}
		if err != nil {
			return 0, err
		}
		return e.out.put(end, t.Size-(end-start), "")
	}
	// The entries come before any data that they put in the region themselves.
	size, err := e.encoder(e.root, true).countedEntries(t, 0, v, in)
	if err != nil {
		return 0, err
	}
	return e.indirect(t, start, size, func(at int64) (int64, error) { return e.countedEntries(t, at, v, in) })
}

func (e *encoder) countedEntries(t *layout.Type, start int64, v jsontree.Value, in *frame) (int64, error) {
	end, err := e.out.putWord(t, start, int64(v.Len()))
	if err != nil {
		return 0, err
	}
	return e.entries(t, end, v, in)
}

func (e *encoder) entries(t *layout.Type, end int64, v jsontree.Value, in *frame) (_ int64, err error) {
	for key, member := range v.Members() {
		start := end
		if end, err = e.out.putWord(t, end, int64(len(key))); err == nil {
			end, err = e.out.put(end, int64(len(key)), key)
		}
		if err == nil {
			end, err = e.value(t.Elem, end, member, origin{scope: in})
		}
		if err == nil {
			err = e.payFor(start, end)
		}
		if err != nil {
			return 0, within(err, byKey(key))
		}
	}
	return end, nil
}
