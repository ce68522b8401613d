package codec

import (
	"cmp"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// A Draft is a value that a program builds to have it encoded. Unlike JSON it
// keeps a leaf's bits as they are, and it may be incomplete: a field that is left
// out and has no default, and what an array or Bytes lacks of a constant count or
// length, get their type's zero value.
type Draft struct {
	// text is JSON in which a number is an index in entries, and null a zero value.
	text    []byte
	entries []entry
	source  *diag.Source // of text; a default has another
	failed  error        // of an entry's elements
}

type entry struct {
	value    schema.Literal
	yields   bool
	elements *Elements
}

// Elements is the first elements of an array, as bytes that are made on demand.
type Elements struct {
	Count, Size int64
	Write       func(w io.Writer) error // may be called more than once
}

var zeroValue = sync.OnceValue(func() jsontree.Value {
	null, _ := jsontree.Parse("", []byte("null"), diag.Data)
	return null
})

func (d *Draft) separate() {
	if n := len(d.text); n > 0 && d.text[n-1] != '{' && d.text[n-1] != '[' && d.text[n-1] != ':' {
		d.text = append(d.text, ',')
	}
}

// Open begins a struct, union, Array or Record.
func (d *Draft) Open(t *layout.Type) {
	d.separate()
	d.text = append(d.text, level{array: t.Kind == schema.Array}.brackets()[0])
}

// Close ends what Open began.
func (d *Draft) Close(t *layout.Type) {
	d.text = append(d.text, level{array: t.Kind == schema.Array}.brackets()[1])
}

// Key names the field, variant or entry that comes next.
func (d *Draft) Key(name string) {
	d.separate()
	d.text, _ = jsontext.AppendQuote(d.text, name) // names and keys have been checked
	d.text = append(d.text, ':')
}

// Leaf adds a scalar, String, Bytes or Timestamp. If it yields, it is like a
// default: a count, length or discriminator that other values imply wins over it.
func (d *Draft) Leaf(value schema.Literal, yields bool) { d.add(entry{value: value, yields: yields}) }

// Array adds an array whose elements are bytes already.
func (d *Draft) Array(elements Elements) {
	write := elements.Write
	elements.Write = func(w io.Writer) error {
		d.failed = cmp.Or(d.failed, write(w))
		return d.failed
	}
	d.add(entry{elements: &elements})
}

// Zero adds the zero value of any type.
func (d *Draft) Zero() {
	d.separate()
	d.text = append(d.text, "null"...)
}

func (d *Draft) add(e entry) {
	d.separate()
	d.text = strconv.AppendInt(d.text, int64(len(d.entries)), 10)
	d.entries = append(d.entries, e)
}

// Encode lays the value out as a root. inputSize is that of the data it was made
// from, which bounds the output. An error of some Elements is returned as it is;
// any other is a *diag.DataError without an offset.
func (d *Draft) Encode(root *layout.Type, inputSize int) (Encoded, error) {
	v, tooLarge := jsontree.Parse("", d.text, diag.Data)
	if tooLarge != nil {
		return Encoded{}, diag.Mismatch("a value that can be rebuilt in memory", "that "+tooLarge.Message)
	}
	e := newEncoder(root, inputSize)
	d.source, e.draft = v.Pos().Source, d
	_, err := e.encode(v)
	if fault, ok := errors.AsType[*diag.DataError](err); ok && d.failed == nil {
		fault.Offset = diag.NoOffset
		return Encoded{}, fault
	}
	return Encoded{e.main}, cmp.Or(d.failed, err)
}

// Encoded is the bytes of a Draft. Where it can, it leaves Elements and long
// leaves out of memory until they are written.
type Encoded struct{ bytes *buffer }

// Size returns the number of bytes.
func (e Encoded) Size() int64 { return e.bytes.size() }

// Write sends the bytes to w.
func (e Encoded) Write(w io.Writer) error { return e.bytes.write(w, span{0, e.Size()}) }

// The rest is what the encoder asks. d is nil while that reads plain JSON.

func (d *Draft) isZero(v jsontree.Value) bool { return d != nil && v.Kind() == jsontree.Null }

// pads reports whether an array or Bytes may be shorter than its room.
func (d *Draft) pads(t *layout.Type, isZero bool) bool {
	return d != nil && (isZero || t.Count() != layout.Unknown)
}

func (d *Draft) entry(v jsontree.Value) (entry, bool) {
	if d == nil || v.Kind() != jsontree.Number || v.Pos().Source != d.source {
		return entry{}, false
	}
	i, _ := strconv.Atoi(v.Text()) // add wrote it
	return d.entries[i], true
}

// length returns the number of elements, if v is an array.
func (d *Draft) length(v jsontree.Value) (int64, bool) {
	if e, _ := d.entry(v); e.elements != nil {
		return e.elements.Count, true
	}
	return int64(v.Len()), v.Kind() == jsontree.Array || d.isZero(v)
}

// complete gives a frame what its members fall back on.
func (d *Draft) complete(f *frame) {
	f.zero = zeroValue()
	for i, v := range f.given {
		if e, _ := d.entry(v); e.yields {
			remember(&f.yielding, f.t.Fields[i], v)
			f.given[i] = jsontree.Value{}
		}
	}
	u := f.t.Union
	if u == nil || !d.isZero(f.json) {
		return
	}
	if f.variantGiven = f.zero; u.Source != layout.TagOuter {
		var tag schema.Literal
		if n := u.Tag.Path[len(u.Tag.Path)-1].Decl; n.Default.Exists() {
			tag, _ = n.Literal(n.Default) // the parser has checked it
		}
		f.variant = cmp.Or(u.Select(tag), u.Variants[0])
	}
}
