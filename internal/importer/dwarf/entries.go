package dwarf

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"

	"github.com/offsetmap/offsetmap/internal/schema"
)

// Values of DW_AT_encoding and DW_AT_endianity, and an attribute of GCC's.
const (
	encodingBoolean      = 0x02
	encodingComplex      = 0x03
	encodingFloat        = 0x04
	encodingSigned       = 0x05
	encodingSignedChar   = 0x06
	encodingUnsigned     = 0x07
	encodingUnsignedChar = 0x08
	encodingUTF          = 0x10

	endianBig    = 0x01
	endianLittle = 0x02

	attrVector dwarf.Attr = 0x2107
)

func nameOf(e *dwarf.Entry) string {
	name, _ := e.Val(dwarf.AttrName).(string)
	return name
}

func number(e *dwarf.Entry, attr dwarf.Attr) int64 {
	n, _ := e.Val(attr).(int64)
	return n
}

func isDeclaration(e *dwarf.Entry) bool { return e.Val(dwarf.AttrDeclaration) != nil }

func hasMembers(e *dwarf.Entry) bool {
	return e.Tag == dwarf.TagStructType || e.Tag == dwarf.TagClassType || e.Tag == dwarf.TagUnionType
}

// seek returns the entry at an offset, and a reader for what follows it.
func (r *reader) seek(offset dwarf.Offset) (*dwarf.Entry, *dwarf.Reader, error) {
	entries := r.data.Reader()
	entries.Seek(offset)
	e, err := entries.Next()
	if e == nil {
		err = damaged(cmp.Or(err, fmt.Errorf("no entry at %#x", offset)))
	}
	return e, entries, err
}

func (r *reader) children(parent *dwarf.Entry) ([]*dwarf.Entry, error) {
	var all []*dwarf.Entry
	_, entries, err := r.seek(parent.Offset)
	for depth := 1; parent.Children && err == nil && depth > 0; {
		e, err := entries.Next()
		switch {
		case e == nil:
			return nil, damaged(cmp.Or(err, fmt.Errorf("the entry at %#x does not end", parent.Offset)))
		case e.Tag == 0:
			depth--
		case depth == 1:
			all = append(all, e)
		}
		if e.Children {
			depth++
		}
	}
	return all, err
}

// scan calls visit for every entry.
func (r *reader) scan(visit func(*dwarf.Entry)) error {
	// debug/dwarf yields null entries for ever if a unit ends within a number.
	const mostNulls = 1 << 16
	entries := r.data.Reader()
	for nulls := 0; nulls < mostNulls; nulls++ {
		switch e, err := entries.Next(); {
		case err != nil:
			return damaged(err)
		case e == nil:
			return nil
		case e.Tag != 0:
			nulls = 0
			visit(e)
		}
	}
	return damaged(errors.New("a unit does not end"))
}

// statedAlign returns the alignment that the source asked for, or 0.
func statedAlign(e *dwarf.Entry) int64 {
	if align := number(e, dwarf.AttrAlignment); align > 0 {
		return alignDividing(align, schema.MaxAlign)
	}
	return 0
}

// alignDividing returns the largest alignment, up to most, that divides n.
func alignDividing(n, most int64) int64 { return (n | most) & -(n | most) }
