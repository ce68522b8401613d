package storefile

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// Slack knows which bytes of a type are no part of its value: padding,
// reserved fields, whatever follows the end of a text, and what a union's
// active variant leaves unused. With these zeroed, equal keys have equal bytes.
type Slack struct {
	// keep is ANDed with the bytes.
	keep   []byte
	texts  []extent
	unions []unionSlack
}

type extent struct{ start, end int }

func (e extent) of(b []byte) []byte { return b[e.start:e.end] }

// unionSlack is the slack of each variant of a union, each over the whole union.
type unionSlack struct {
	extent
	tag      extent
	union    *layout.Union
	variants []*Slack
}

// newSlack returns nil for a static type in which every byte counts.
func newSlack(t *layout.Type) *Slack {
	s := &Slack{keep: make([]byte, t.Size)}
	s.add(t, 0, 0)
	if len(s.texts)+len(s.unions) == 0 && !slices.Contains(s.keep, 0) {
		return nil
	}
	return s
}

// add notes a value of type t at start, in a struct that starts at scope.
func (s *Slack) add(t *layout.Type, start, scope int) {
	whole := extent{start, start + int(t.Size)}
	switch t = t.Inner(); t.Kind {
	case schema.Struct:
		s.addFields(t.Fields, start)
	case schema.Array:
		for i := int64(0); i < t.Count() && t.Stride > 0; i++ {
			s.add(t.Elem, start+int(t.Span(i)), scope)
		}
	default:
		for i := whole.start; i < whole.end; i++ {
			s.keep[i] = math.MaxUint8
		}
		if t.ZeroEnded() {
			s.texts = append(s.texts, whole)
		} else if t.Union != nil {
			s.addUnion(t, whole, scope)
		}
	}
}

func (s *Slack) addFields(fields []*layout.Field, start int) {
	for _, f := range fields {
		if absent := f.If != nil && f.If.Constant() == 0; !absent && !f.Decl.Reserved {
			s.add(f.Type, start+int(f.Offset), start)
		}
	}
}

func (s *Slack) addUnion(t *layout.Type, whole extent, scope int) {
	tagStart := whole.start
	if t.Union.Source == layout.TagOuter {
		tagStart = scope
	}
	tagStart += int(t.Union.Tag.Offset)
	u := unionSlack{extent: whole, tag: extent{tagStart, tagStart + int(t.Union.Tag.Type().Size)}, union: t.Union}
	for _, v := range t.Union.Variants {
		variant := &Slack{keep: make([]byte, whole.end-whole.start)}
		variant.addFields(t.Fields, 0)
		variant.add(v.Type, int(v.Offset), 0)
		u.variants = append(u.variants, variant)
	}
	s.unions = append(s.unions, u)
}

// Zero zeroes the slack in a value.
func (s *Slack) Zero(value []byte) {
	rest, keep := value[:len(s.keep)], s.keep
	for ; len(rest) >= WordSize && len(keep) >= WordSize; rest, keep = rest[WordSize:], keep[WordSize:] {
		binary.NativeEndian.PutUint64(rest, binary.NativeEndian.Uint64(rest)&binary.NativeEndian.Uint64(keep))
	}
	for i := range rest {
		rest[i] &= keep[i]
	}
	for _, text := range s.texts {
		clear(text.of(value)[len(untilZero(text.of(value))):])
	}
	for i := range s.unions {
		// A discriminator without a variant leaves every byte of the union significant.
		u := &s.unions[i]
		if variant := u.active(value); variant != nil {
			u.variants[variant.Index].Zero(u.of(value))
		}
	}
}

func (u *unionSlack) active(value []byte) *layout.Variant {
	tag, t := u.tag.of(value), u.union.Tag.Type()
	if t.Kind.IsText() {
		return u.union.Select(schema.Literal{Text: string(untilZero(tag))})
	}
	raw := Word(tag)
	if t.BigEndian {
		raw = bits.ReverseBytes64(raw) >> (64 - t.Kind.Bits())
	}
	if run := u.union.Tag.Bits; run != nil {
		raw = run.Get(raw)
	}
	return u.union.Select(schema.Literal{Raw: raw})
}

func untilZero(text []byte) []byte {
	before, _, _ := bytes.Cut(text, []byte{0})
	return before
}
