package codec

import (
	"fmt"

	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// runSize is about how many bytes a Run holds: few enough to be in the cache
// still when the visitor reads what has just been checked.
const runSize = 256 << 10

func (r *reader) array(t *layout.Type, c content) (int64, error) {
	if err := r.admit(t, c); err != nil {
		return 0, err
	}
	if end, ok, err := r.leap(t, c); ok || err != nil {
		return end, err
	}
	if end, taken, err := r.offer(t, c); taken || err != nil {
		return end, err
	}
	if err := r.open(t, c.start); err != nil {
		return 0, err
	}
	done, err := r.runs(t, c)
	if err != nil {
		return 0, err
	}
	count, end, err := r.elements(t, c, done)
	if err == nil && r.depth == verifying {
		err = placed(c.start, t.Decl.CheckItems(count))
	}
	if err != nil {
		return 0, err
	}
	return r.close(end)
}

// admit checks an array's count against the bytes that remain.
func (r *reader) admit(t *layout.Type, c content) error {
	unit, exactly := t.Stride, ""
	if unit == layout.Unknown {
		unit, exactly = t.Elem.MinSize, "at least "
	}
	switch count := max(c.count, 0); {
	case t.Stride == 0 && count > 0 && t.Count() == layout.Unknown:
		return emptyElement(c.start)
	case r.fits(c.start, layout.Mul(count, unit)), r.salvage && count > 0:
		return nil
	case c.whole:
		return r.short(c.start, fmt.Sprintf("a whole number of %d-byte elements", unit))
	default:
		return r.short(c.start, amount(count, "element")+" of "+exactly+amount(unit, "byte"))
	}
}

// leap finds an array's end without a loop, if the pass has no use for one.
func (r *reader) leap(t *layout.Type, c content) (end int64, ok bool, err error) {
	switch {
	case r.visitor != nil, r.seeksAt(t):
		return 0, false, nil
	case r.depth >= checking:
		if !r.isBare(t.Elem) {
			return 0, false, nil
		}
		if r.depth == verifying {
			err = placed(c.start, t.Decl.CheckItems(c.count))
		}
		return c.start + t.Span(c.count), true, err
	}
	if known := r.shortcut(t, c.start); known != nil {
		return known.end, true, nil
	}
	stride, err := r.stride(t, c)
	if stride == layout.Unknown || c.count == layout.Unknown || err != nil {
		return 0, false, err
	}
	if size := layout.Mul(c.count, stride); r.fits(c.start, size) {
		return c.start + size, true, nil
	}
	return 0, false, r.short(c.start, amount(c.count, "element")+" of "+amount(stride, "byte"))
}

// stride returns the distance between elements, or Unknown if it may vary. The
// rows of a matrix are data-sized, yet all alike.
func (r *reader) stride(t *layout.Type, c content) (int64, error) {
	if t.Stride != layout.Unknown || c.count == 0 || !alike(t.Elem) {
		return t.Stride, nil
	}
	end, err := r.measure(t.Elem, c.start)
	if err != nil {
		return 0, within(err, byIndex(0))
	}
	if end == c.start && t.Count() == layout.Unknown {
		return 0, emptyElement(c.start)
	}
	return end - c.start, nil
}

// alike reports whether the size of t follows from the scope around it alone.
func alike(t *layout.Type) bool {
	return t.Size != layout.Unknown || t.Extent != nil && (t.Kind != schema.Array || alike(t.Elem))
}

// runs hands a RunVisitor all the elements that it can, and returns how many.
// It stops before a run that has a fault, for the caller to find one by one.
func (r *reader) runs(t *layout.Type, c content) (int64, error) {
	v, ok := r.visitor.(RunVisitor)
	if !ok || t == r.Sparse.Array || t.Stride <= 0 || t.Stride > runSize || !t.Elem.Static() || t.Elem.Has(layout.NeedsScope) || r.hasEmpty(t.Elem) {
		return 0, nil
	}
	all := Run{Array: t, Count: min(c.count, r.remaining(c.start)/t.Stride), Start: c.start, Input: r.input}
	bare, done := r.isBare(t.Elem), int64(0)
	for done < all.Count {
		run := all.slice(done, min(runSize/t.Stride, all.Count-done))
		if !bare && !r.sound(run) {
			break
		}
		if err := v.Run(run); err != nil {
			return 0, err
		}
		done += run.Count
	}
	return done, nil
}

// sound reports whether a run passes its checks.
func (r *reader) sound(run Run) bool {
	setting, outer, slots, ranges := r.setting, r.pass, len(r.slots), len(r.ranges)
	r.visitor = nil
	var err error
	for i := int64(0); i < run.Count && err == nil; i++ {
		_, err = r.value(run.Array.Elem, run.Start+run.Array.Span(i))
	}
	r.setting, r.pass, r.slots, r.ranges = setting, outer, r.slots[:slots], r.ranges[:ranges]
	return err == nil
}

// elements reads an array from the element with the index first.
func (r *reader) elements(t *layout.Type, c content, first int64) (count, end int64, err error) {
	var starts []int64
	for count, end = first, c.start+t.Span(first); r.more(c, count, end); count++ {
		if r.survey != nil && t.Stride == layout.Unknown && count%shortcutStep == 0 && count > 0 {
			starts = append(starts, end)
		}
		if t == r.Sparse.Array && !r.Sparse.Has(count) {
			end += t.Stride
			continue
		}
		start, visits := end, r.budget.visits
		if end, err = r.element(t, count, start); err == nil && end == start {
			err = r.empty(t, c.count-count, r.budget.visits-visits, start)
		}
		if err != nil {
			return 0, 0, err
		}
	}
	if starts != nil {
		r.keep(t, c.start, &shortcut{end: end, starts: starts})
	}
	return count, end, nil
}

// more reports whether an array has an element with this index, which would start at start.
func (r *reader) more(c content, index, start int64) bool {
	return index < c.count || c.count == layout.Unknown && r.remaining(start) > 0
}

// element reads one element, and returns where the next starts.
func (r *reader) element(t *layout.Type, index, start int64) (int64, error) {
	r.item.Step = byIndex(index)
	end, err := r.value(t.Elem, start)
	if err == nil && t.Stride > end-start {
		end, err = r.padding(end, layout.Add(start, t.Stride))
	}
	if err != nil {
		return 0, within(err, byIndex(index))
	}
	return end, nil
}

// empty pays for an element that took no bytes. The others that are left would
// cost the same, so an array that is too long fails at its first.
func (r *reader) empty(t *layout.Type, left, cost, offset int64) error {
	if t.Count() == layout.Unknown {
		return emptyElement(offset)
	}
	if all := layout.Mul(left, cost); all == layout.Unknown || !r.budget.covers(all) {
		return r.budget.exceeded(offset)
	}
	return r.budget.spend(cost, offset)
}
