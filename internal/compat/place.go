package compat

import (
	"fmt"
	"strconv"

	"github.com/offsetmap/offsetmap/internal/layout"
)

// A place is where a field starts, in a form that can be compared although the
// data decides it: some bytes on from a landmark.
type place struct {
	landmark
	distance int64
	// unpadded is the distance before padding, for a field with an if: it is where
	// the next field goes on from when this one is absent.
	unpadded int64
}

// A landmark is the end of a field whose size or presence depends on the data,
// or the struct's start, and the roundings since then that depend on the data too.
type landmark struct {
	after     *member
	roundings string
}

// A pacer walks along the fields of a struct or union.
type pacer struct {
	place
	// Whatever the data, the landmark is phase bytes past a multiple of grain.
	phase, grain int64
}

const coarsestGrain = 1 << 30 // no alignment is larger

// placesOf returns where the fields and variants start, and where the fields end.
func placesOf(s *shape) (starts map[*member]place, end place) {
	starts = make(map[*member]place, len(s.members))
	p := pacer{grain: coarsestGrain}
	for _, m := range s.members {
		if m.shape == nil || m.facts.has(keyAt) {
			continue
		}
		start := p.start(m)
		if m.facts.has(keyIf) {
			start.unpadded = p.distance
		}
		if starts[m] = start.place; m.role == roleField {
			p = start.past(m)
		}
	}
	return starts, p.place
}

func (p pacer) start(m *member) pacer {
	align := max(1, m.facts.number(keyAlign))
	switch {
	case m.offset != layout.Unknown:
		p.distance = m.offset
	case align <= p.grain:
		p.distance = layout.AlignUp(layout.Add(p.phase, p.distance), align) - p.phase
	default:
		p.roundings += fmt.Sprint(" ", p.distance, align)
		p.distance, p.phase, p.grain = 0, 0, align
	}
	return p
}

func (p pacer) past(m *member) pacer {
	if m.shape.size != layout.Unknown && !m.facts.has(keyIf) {
		p.distance = layout.Add(p.distance, m.shape.size)
		return p
	}
	grain := int64(1)
	if stride := m.shape.facts.number(keyStride); stride > 0 && !m.facts.has(keyIf, keyAt) && !m.shape.facts.has(keyEncoding) {
		grain = min(p.grain, stride&-stride)
	}
	return pacer{place: place{landmark: landmark{after: m}}, phase: (p.phase + p.distance) % grain, grain: grain}
}

// String says where a place is.
func (p place) String() string {
	switch {
	case p.after == nil:
		return number(p.distance)
	case p.roundings != "":
		return fmt.Sprintf("%d past the padding after %s", p.distance, p.after.name)
	}
	return fmt.Sprintf("%d past the end of %s", p.distance, p.after.name)
}

// number returns a fact that is a number, or layout.Unknown.
func (fs facts) number(key string) int64 {
	n, err := strconv.ParseInt(fs.get(key), 10, 64)
	if err != nil {
		return layout.Unknown
	}
	return n
}
