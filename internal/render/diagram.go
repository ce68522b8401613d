package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/offsetmap/offsetmap/internal/layout"
)

// lineBytes is how many bytes a line of a diagram holds.
const lineBytes = 8

// Heights, in pixels.
const (
	lineHeight    = 44
	foldedHeight  = 64 // of many lines drawn as one
	captionHeight = 24
	frameGap      = 6
)

// A diagram is a layout arranged in lines of bytes, from the top down. Whatever
// holds fields is a frame around lines of its own, so that a byte's column is
// always its offset modulo lineBytes, and variants can show the same bytes again.
type diagram struct {
	boxes  []box
	frames []frame
	lines  []line
	height int
	depth  int // of the deepest frame

	open []int // the frames around what comes next
	next place // what would continue the last line, or nowhere
}

// A place is an offset from the root or, where the data decides that, from the frame around it.
type place struct {
	offset   int64
	relative bool
}

var nowhere = place{offset: layout.Unknown}

func (p place) column() int64 { return max(p.offset, 0) % lineBytes }

func (p place) after(bytes int64) place { return place{layout.Add(p.offset, bytes), p.relative} }

// lineLabel spells the offset of the first column.
func (p place) lineLabel() string {
	if p.relative {
		return within(p.offset - p.column())
	}
	return amount(p.offset - p.column())
}

type line struct {
	label  string
	top    int
	folded bool
}

// A box is the part of a field or of padding that lies in one line.
type box struct {
	*row
	title, detail   string
	column, columns int64
	top, height     int
}

type frame struct {
	*row
	title       string
	top, bottom int
}

func arrange(rows []row) *diagram {
	d := &diagram{next: nowhere}
	for i := range rows {
		r := &rows[i]
		if r.size == "" || r.depth > len(d.open) {
			continue // a cache line, or an element of an array that is one box
		}
		d.closeFrames(r.depth)
		if r.of != nil && holdsFields(r.of) && !r.unused {
			d.openFrame(r)
		} else {
			d.draw(r)
		}
	}
	d.closeFrames(0)
	return d
}

func holdsFields(t *layout.Type) bool {
	return t.Kind.HasFields() || t.Elem != nil && holdsFields(t.Elem)
}

// title returns a row's name without what the frames around it say.
func (d *diagram) title(r *row) string {
	if r.aside && r.unused {
		return "(padding)" // trailing or not, as the picture shows
	}
	if r.aside || len(d.open) == 0 {
		return r.name
	}
	outer := d.frames[d.open[len(d.open)-1]]
	step := r.name[len(outer.name):]
	if outer.of.Kind.HasFields() {
		return strings.TrimPrefix(step, ".")
	}
	return outer.title + step
}

func (d *diagram) openFrame(r *row) {
	d.frames = append(d.frames, frame{row: r, title: d.title(r), top: d.height + frameGap/2})
	d.open = append(d.open, len(d.frames)-1)
	d.height += frameGap/2 + captionHeight
	d.depth, d.next = max(d.depth, len(d.open)), nowhere
	if name, ok := inPlace[r.of.Form]; ok {
		stub := row{name: name, offset: r.offset, start: r.start, bytes: r.bytes, aside: true}
		if r.of.Form == layout.Inline {
			stub.bytes = layout.PrefixSize
		}
		d.draw(&stub)
	}
}

// inPlace names what an Array or a Record of structs has where its field lies.
var inPlace = map[layout.Form]string{
	layout.Inline: "(count)", layout.Tail: "(count)", layout.Indirect: "(offset and length)", layout.Reservation: "(count and entries)",
}

func (d *diagram) closeFrames(depth int) {
	for _, i := range slices.Backward(d.open[depth:]) {
		d.frames[i].bottom = d.height + frameGap/2
		d.height, d.next = d.height+frameGap, nowhere
	}
	d.open = d.open[:depth]
}

// draw adds the boxes of a row, and names it in the widest of them.
func (d *diagram) draw(r *row) {
	at, bytes := place{offset: r.start}, r.bytes
	if r.start == layout.Unknown {
		at = place{r.inner, true}
	}
	if !r.toScale() { // it runs to the end of a whole line, which has room for its name
		bytes = lineBytes + (lineBytes-at.column())%lineBytes
	}
	first, title := len(d.boxes), d.title(r)
	for bytes > 0 {
		taken := d.addBox(r, at, bytes)
		if at, bytes = at.after(taken), bytes-taken; !r.toScale() {
			at = nowhere
		}
	}
	boxes, widest := d.boxes[first:], 0
	for i := range boxes {
		if boxes[i].title = ellipsis + title; boxes[i].columns > boxes[widest].columns {
			widest = i
		}
	}
	if widest > 0 {
		boxes[0].title = title + ellipsis
	}
	boxes[widest].title, boxes[widest].detail = title, r.detail()
}

// addBox draws as many of some bytes as make a rectangle, and returns how many.
func (d *diagram) addBox(r *row, at place, bytes int64) int64 {
	b := box{row: r, column: at.column(), columns: min(bytes, lineBytes-at.column()), height: lineHeight}
	taken := b.columns
	if b.columns == lineBytes {
		taken = bytes - bytes%lineBytes
	}
	if taken > lineBytes {
		b.height = foldedHeight
	}
	if at != d.next || b.column == 0 {
		d.lines = append(d.lines, line{at.lineLabel(), d.height, taken > lineBytes})
		d.height += b.height
	}
	b.top, d.next = d.height-b.height, at.after(taken)
	d.boxes = append(d.boxes, b)
	return taken
}

// toScale reports whether the row has a size that can be drawn.
func (r *row) toScale() bool { return r.bytes > 0 }

// detail returns what is said under a name: the type, a size that the picture
// does not make plain, and the notes.
func (r *row) detail() string {
	parts := []string{r.kind, "", r.notes}
	switch {
	case r.of != nil && r.of.Kind.IsBlob() && r.of.Size != layout.Unknown: // its type says so
	case r.bytes == 0, r.bytes > lineBytes, r.bytes > 1 && r.of != nil && holdsFields(r.of):
		parts[1] = fmt.Sprintf("%d bytes", r.bytes)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// tooltip returns all that is known of a row, since a box may cut its text short.
func (r *row) tooltip() string {
	return strings.Join(strings.Fields(fmt.Sprintf("%s, at %s: %s. %s",
		r.name, r.offset, cmp.Or(r.detail(), "size "+amount(r.bytes)), r.description)), " ")
}
