package compat

import (
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// An arrangement is where the members of a struct or union start in it, and its size.
type arrangement struct {
	fields, variants []sum
	size             sum
}

// A sizer takes the steps that layout takes with numbers, with sums.
type sizer map[*layout.Type]*arrangement

func (z sizer) size(t *layout.Type) sum {
	switch {
	case t.Size != layout.Unknown:
		return exactly(t.Size)
	case t.IsScope():
		return z.arrange(t).size.nameless()
	case t.Form == layout.Plain:
		return z.arrange(t).size
	case t.Form == layout.Inline && t.Kind == schema.Array:
		return exactly(layout.PrefixSize).plus(z.elements(t, anyMultiple(1)))
	case t.Form == layout.Inline:
		return anyMultiple(1)
	case t.Kind == schema.Array:
		return z.elements(t, valueOf(t.Extent))
	}
	return valueOf(t.Extent)
}

func (z sizer) stride(array *layout.Type) sum {
	if array.Stride != layout.Unknown {
		return exactly(array.Stride)
	}
	return z.size(array.Elem)
}

// elements returns the size of count elements. What has no name in their stride
// may differ from one to the next, so it is not multiplied.
func (z sizer) elements(array *layout.Type, count sum) sum {
	stride := z.stride(array)
	total := count.times(stride)
	for _, t := range stride.terms {
		if t.name == "" {
			total = total.with(t)
		}
	}
	return total
}

func (z sizer) arrange(t *layout.Type) *arrangement {
	if a := z[t]; a != nil {
		return a
	}
	a := &arrangement{fields: make([]sum, len(t.Fields))}
	for i, f := range t.Fields {
		if f.At != nil {
			continue
		}
		a.fields[i] = startOf(f, a.size)
		end := a.fields[i].plus(z.size(f.Type))
		if f.If != nil {
			end = a.size.plus(presenceOf(f.If).times(end.minus(a.size)))
		}
		a.size = end
	}
	if t.Union != nil {
		fieldsEnd := a.size
		for i, v := range t.Union.Variants {
			a.variants = append(a.variants, startOf(&v.Field, fieldsEnd))
			if end := a.variants[i].plus(z.size(v.Type)); i == 0 {
				a.size = end
			} else {
				a.size = a.size.or(end)
			}
		}
	}
	z[t] = a
	return a
}

func startOf(f *layout.Field, end sum) sum {
	if f.Offset != layout.Unknown {
		return exactly(f.Offset)
	}
	return end.roundedUp(f.Align)
}
