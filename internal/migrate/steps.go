package migrate

import (
	"encoding/binary"
	"slices"

	"github.com/offsetmap/offsetmap/internal/codec"
	"github.com/offsetmap/offsetmap/internal/layout"
)

// A batch is old records, and room for the new ones that starts as zeros.
type batch struct {
	dst, src             []byte
	dstStride, srcStride int
	count                int
	// doubts marks the records that are left to be rebuilt. A batch of the parts
	// of one record has just that record's mark.
	doubts []bool
}

func (b *batch) reset(dst, src []byte, dstStride, srcStride, count int) *batch {
	*b = batch{dst[:count*dstStride], src, dstStride, srcStride, count, slices.Grow(b.doubts[:0], count)[:count]}
	clear(b.dst)
	clear(b.doubts)
	return b
}

func (b *batch) mark(i int) int { return min(i, len(b.doubts)-1) }
func (b *batch) doubt(i int)    { b.doubts[b.mark(i)] = true }

// A cell is a range within a record.
type cell struct{ offset, size int }

func (b *batch) from(i int, c cell) []byte { return b.src[i*b.srcStride+c.offset:][:c.size] }
func (b *batch) to(i int, c cell) []byte   { return b.dst[i*b.dstStride+c.offset:][:c.size] }

// part makes inner a batch of values inside record i.
func (b *batch) part(inner *batch, i, dstOffset, srcOffset int) *batch {
	inner.dst, inner.src = b.dst[i*b.dstStride+dstOffset:], b.src[i*b.srcStride+srcOffset:]
	inner.doubts = b.doubts[b.mark(i):][:1]
	return inner
}

// A step does one thing to every record of a batch, so that what to do is
// decided once and its loop is tight.
type step func(b *batch)

type program []step

func (p program) run(b *batch) {
	for _, step := range p {
		step(b)
	}
}

func copyStep(to, from cell) step {
	return func(b *batch) { copyColumn(b, to, b.src[from.offset:], b.srcStride) }
}

func fillStep(to cell, value []byte) step {
	return func(b *batch) { copyColumn(b, to, value, 0) }
}

// copyColumn spells out the common sizes, which a call of memmove would dwarf.
func copyColumn(b *batch, to cell, src []byte, srcStride int) {
	dst, dstStride := b.dst[to.offset:], b.dstStride
	const half, word = 4, 8
	switch to.size {
	case half:
		for i := range b.count {
			binary.NativeEndian.PutUint32(dst[i*dstStride:][:half], binary.NativeEndian.Uint32(src[i*srcStride:][:half]))
		}
	case word:
		for i := range b.count {
			binary.NativeEndian.PutUint64(dst[i*dstStride:][:word], binary.NativeEndian.Uint64(src[i*srcStride:][:word]))
		}
	default:
		for i := range b.count {
			copy(dst[i*dstStride:][:to.size], src[i*srcStride:])
		}
	}
}

func zeroStep(from cell) step {
	return func(b *batch) {
		for i := range b.count {
			if !codec.IsZero(b.from(i, from)) {
				b.doubt(i)
			}
		}
	}
}

// integerStep changes the width or byte order of whatever is stored as an integer.
func integerStep(n *node, to, from cell) step {
	fromBelow, fromAbove := reach(n.from)
	toBelow, toAbove := reach(n.to)
	below := min(fromBelow, toBelow)
	values, sign := below+min(fromAbove, toAbove), fromBelow
	fromBig, toBig, mask := n.from.BigEndian, n.to.BigEndian, n.to.Kind.Mask()
	return func(b *batch) {
		for i := range b.count {
			value := (codec.Load(b.from(i, from), fromBig) ^ sign) - sign // extends the sign, if there is one
			if value+below > values {
				b.doubt(i)
			}
			codec.Store(b.to(i, to), value&mask, toBig)
		}
	}
}

// leafStep converts or drops any leaf.
func leafStep(n *node, to, from cell) step {
	return func(b *batch) {
		for i := range b.count {
			value, ok := codec.ReadLeaf(n.from, b.from(i, from))
			if n.to == nil {
				ok = ok && (n.lossy || !n.holdsData(value))
			} else if ok {
				o := n.convert(value)
				ok = !o.void && (o.expected == "" || n.lossy)
				put(n.to, b.to(i, to), o.value)
			}
			if !ok {
				b.doubt(i)
			}
		}
	}
}

func verifyStep(f *layout.Field, own, covered cell) step {
	return func(b *batch) {
		for i := range b.count {
			if codec.Load(b.from(i, own), f.Type.BigEndian) != codec.Sum(f.Checksum, b.from(i, covered)) {
				b.doubt(i)
			}
		}
	}
}

func sealStep(f *layout.Field, own, covered cell) step {
	return func(b *batch) {
		for i := range b.count {
			codec.Store(b.to(i, own), codec.Sum(f.Checksum, b.to(i, covered)), f.Type.BigEndian)
		}
	}
}

// repeatStep runs a program down the elements of an array, whose count and
// strides are those of elements.
func repeatStep(p program, elements batch, dstOffset, srcOffset int) step {
	return func(b *batch) {
		for i := range b.count {
			p.run(b.part(&elements, i, dstOffset, srcOffset))
		}
	}
}

// A tag is a union, and where its discriminator is.
type tag struct {
	*layout.Union
	cell
}

func (t tag) selects(b []byte) *layout.Variant {
	value, ok := codec.ReadLeaf(t.Tag.Type(), b)
	if !ok {
		return nil
	}
	return t.Select(value)
}

// variantStep runs the program of each record's variant.
func variantStep(from tag, programs []program) step {
	one := batch{count: 1}
	return func(b *batch) {
		for i := range b.count {
			if v := from.selects(b.from(i, from.cell)); v != nil {
				programs[v.Index].run(b.part(&one, i, 0, 0))
			} else {
				b.doubt(i)
			}
		}
	}
}

// tagStep doubts a record whose new discriminator does not select what became of its variant.
func tagStep(n *node, to, from tag) step {
	return func(b *batch) {
		for i := range b.count {
			was, is := from.selects(b.from(i, from.cell)), to.selects(b.to(i, to.cell))
			if was == nil || is == nil || n.variants[was.Index].is != &is.Field {
				b.doubt(i)
			}
		}
	}
}

func doubtStep(b *batch) {
	for i := range b.count {
		b.doubt(i)
	}
}
