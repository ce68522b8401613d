package layout

import (
	"cmp"
	"iter"
	"slices"
)

// Presence says whether a field is there.
type Presence uint8

// The answers.
const (
	Present Presence = iota
	Perhaps          // the data decides
	Absent
)

// Spot is a type at a place in a Map.
type Spot struct {
	Type *Type
	// Start counts from the root's start. It, Size, and a Counted array's Count
	// may each be Unknown.
	Start, Size, Count int64
	Presence           Presence

	shape *shape
}

// End returns where the spot's range ends, or Unknown. The range of an Inline
// value is its prefix.
func (s Spot) End() int64 {
	if s.Type.Form == Inline {
		return Add(s.Start, PrefixSize)
	}
	return Add(s.Start, s.Size)
}

// Members yields the fields of a struct or union, then its Alias and variants.
func (s Spot) Members() iter.Seq2[*Field, Spot] {
	return func(yield func(*Field, Spot) bool) {
		for _, f := range s.Type.Inner().members() {
			if !yield(f, s.Member(f)) {
				return
			}
		}
	}
}

// Member returns the spot of one of the Members.
func (s Spot) Member(f *Field) Spot {
	m := member{offset: f.Offset}
	if s.shape != nil && s.shape.members != nil {
		switch t := s.Type.Inner(); t.selector(f).Op {
		case ByField:
			m = s.shape.members[f.Index]
		case ByVariant:
			m = s.shape.members[len(t.Fields)+f.Index]
		default:
		}
	}
	start := m.offset
	if f.At == nil {
		start = Add(s.Start, m.offset)
	}
	inner := m.shape.spot(f.Type, start)
	inner.Presence = max(s.Presence, m.presence)
	return inner
}

// Elem returns the spot of an element of a Counted array.
func (s Spot) Elem(i int64) Spot {
	e := element{offset: s.Type.Span(i)}
	if s.shape != nil {
		e = s.shape.element(s.Type, i)
	}
	inner := e.shape.spot(s.Type.Elem, Add(s.Start, e.offset))
	inner.Presence = s.Presence
	return inner
}

// NextDistinct returns the first index after i whose element may be laid out
// otherwise than element i is, or else Count.
func (s Spot) NextDistinct(i int64) int64 {
	if s.shape == nil {
		return s.Count
	}
	switch at, own := s.shape.search(i); {
	case own:
		return i + 1
	case at < len(s.shape.distinct):
		return s.shape.distinct[at].index
	}
	return s.Count
}

// A shape is what is known of a value beyond its Type. It is nil for a type
// that says it all.
type shape struct {
	size, count int64
	members     []member  // the Fields, then the variants
	usual       *shape    // of an element
	distinct    []element // those with values of their own, by index
}

type member struct {
	offset   int64 // from the root if the field has At
	presence Presence
	shape    *shape
}

type element struct {
	index, offset int64
	shape         *shape
}

func (s *shape) spot(t *Type, start int64) Spot {
	spot := Spot{Type: t, Start: start, Size: s.sizeOf(t), Count: t.Count(), shape: s}
	if s != nil {
		spot.Count = s.count
	}
	return spot
}

func (s *shape) sizeOf(t *Type) int64 {
	if s == nil {
		return t.Size
	}
	return s.size
}

func (s *shape) search(index int64) (int, bool) {
	return slices.BinarySearchFunc(s.distinct, index, func(e element, i int64) int { return cmp.Compare(e.index, i) })
}

// element places element i of the array t after the distinct ones before it.
func (s *shape) element(t *Type, i int64) element {
	at, own := s.search(i)
	if own {
		return s.distinct[at]
	}
	e := element{index: i, offset: t.Span(i), shape: s.usual}
	if t.Stride != Unknown {
		return e
	}
	e.offset = 0
	usual := i // how many lie between
	if at > 0 {
		last := s.distinct[at-1]
		e.offset, usual = Add(last.offset, last.shape.sizeOf(t.Elem)), i-last.index-1
	}
	if usual > 0 {
		e.offset = Add(e.offset, Mul(usual, s.usual.sizeOf(t.Elem)))
	}
	return e
}
