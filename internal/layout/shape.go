package layout

import (
	"fmt"
	"maps"
	"slices"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// shapeOf works out a value's shape from the values given inside it (own) and
// in the scope around it. room is how much input is left at its start, or Unknown.
// With an error it still returns a shape, which is complete but for the fault.
func shapeOf(t *Type, own, scope *given, room int64) (*shape, *diag.DataError) {
	if !t.Has(HasDataSize|HasAt) || t.IsLeaf() && t.Form != Counted {
		return nil, nil
	}
	s := &shaper{shape: &shape{size: t.Size, count: Unknown}}
	switch {
	case t.Form == Window:
		s.window(t, own, scope, room)
	case t.Kind == schema.Array:
		s.array(t, own, scope, room)
	case t.Form == Counted:
		s.size = s.extent(t.Extent, scope, room, 1)
	case t.IsScope():
		s.composite(t, own, own, room)
	default:
		s.composite(t, own, scope, room)
	}
	return s.shape, s.err
}

// A shaper fills in one shape, and keeps the first fault that it meets.
type shaper struct {
	*shape
	err *diag.DataError
}

func (s *shaper) note(step string, err *diag.DataError) {
	if err != nil && s.err == nil {
		s.err = err.Within(step)
	}
}

// fits notes an overflow: a result that is Unknown although its parts are not.
func (s *shaper) fits(step string, result int64, parts ...int64) int64 {
	if result == Unknown && !slices.Contains(parts, Unknown) {
		s.note(step, diag.Mismatch("a size below 2^63", "an overflow"))
	}
	return result
}

// extent returns a count or length; for "*", how many units fill the room.
func (s *shaper) extent(e *Expr, scope *given, room, unit int64) int64 {
	switch {
	case !e.IsRest():
		n, err := scope.amount(e)
		s.note("", err)
		return n
	case room == Unknown || unit <= 0:
		return Unknown
	case room%unit != 0:
		s.note("", diag.Mismatch(fmt.Sprintf("whole elements of %d bytes", unit), fmt.Sprintf("%d bytes", room)))
		return Unknown
	}
	return room / unit
}

func (s *shaper) window(t *Type, own, scope *given, room int64) {
	length := s.extent(t.Extent, scope, room, 1)
	inner, err := shapeOf(t.Elem, own, scope, length)
	s.note("", err)
	if inner != nil {
		s.members = inner.members
	}
	s.size = length
	if need := max(inner.sizeOf(t.Elem), t.Elem.MinSize); length != Unknown && length < need {
		s.note("", diag.Mismatch(fmt.Sprintf("a length of at least %d", need), fmt.Sprint(length)))
	}
}

func (s *shaper) array(t *Type, own, scope *given, room int64) {
	var usualErr *diag.DataError
	s.usual, usualErr = shapeOf(t.Elem, nil, scope, Unknown)
	s.count = s.extent(t.Extent, scope, room, max(t.Stride, s.usual.sizeOf(t.Elem)))
	if s.count > 0 {
		s.note("[]", usualErr)
	}
	if own != nil {
		for _, i := range slices.Sorted(maps.Keys(own.elements)) {
			step := fmt.Sprintf("[%d]", i)
			if s.count != Unknown && i >= s.count {
				s.note(step, diag.Mismatch(fmt.Sprintf("an index below %d", s.count), fmt.Sprint(i)))
				break
			}
			e := s.element(t, i)
			var err *diag.DataError
			e.shape, err = shapeOf(t.Elem, own.elements[i], scope, Unknown)
			s.note(step, err)
			s.distinct = append(s.distinct, e)
		}
	}
	if s.size = Unknown; s.count != Unknown {
		s.size = s.fits("", s.element(t, s.count).offset, s.usual.sizeOf(t.Elem))
	}
}

func (s *shaper) composite(t *Type, own, scope *given, room int64) {
	end := int64(0)
	for _, f := range t.Fields {
		end = s.member(f, own, scope, room, end)
	}
	if t.Union != nil {
		var ends []int64
		for _, v := range t.Union.Variants {
			ends = append(ends, s.member(&v.Field, own, scope, room, end))
		}
		if end = ends[0]; len(slices.Compact(ends)) > 1 {
			end = Unknown // values never select a variant
		}
	}
	s.size = t.Extend(end)
}

// member places f after end, and returns the new end.
func (s *shaper) member(f *Field, own, scope *given, room, end int64) int64 {
	m := member{offset: Unknown, presence: s.presence(f, scope, left(room, end))}
	var err *diag.DataError
	switch {
	case m.presence == Absent:
	case f.At != nil:
		m.offset, err = scope.amount(f.At)
		s.note(f.Name, err)
		room = Unknown
	default:
		m.offset = s.fits(f.Name, f.Start(end), end)
	}
	if m.shape, err = shapeOf(f.Type, own.field(f), scope, left(room, m.offset)); m.presence == Present {
		s.note(f.Name, err)
	}
	s.members = append(s.members, m)

	switch size := m.shape.sizeOf(f.Type); {
	case m.presence == Absent || f.At != nil:
		return end
	case m.presence == Perhaps:
		return Unknown
	default:
		return s.fits(f.Name, Add(m.offset, size), m.offset, size)
	}
}

func (s *shaper) presence(f *Field, scope *given, room int64) Presence {
	value, known := int64(1), true
	if f.If.IsRest() {
		value, known = room, room != Unknown
	} else if f.If != nil {
		var err *diag.DataError
		value, known, err = scope.eval(f.If)
		s.note(f.Name, err)
	}
	switch {
	case !known:
		return Perhaps
	case value == 0:
		return Absent
	}
	return Present
}

// left returns how much of the room lies after an offset, or Unknown.
func left(room, offset int64) int64 {
	if room == Unknown || offset == Unknown {
		return Unknown
	}
	return max(0, room-offset)
}
