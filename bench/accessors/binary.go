//offsetmap:ignore this is the hand-written peer

package accessors

import (
	"encoding/binary"
	"math"
)

var le = binary.LittleEndian

// byHand is what people write today: an offset for each field.
type byHand []byte

func (b byHand) weight(o int) float32 { return math.Float32frombits(le.Uint32(b[o+16:])) }

func (b byHand) scan() (sum int64) {
	for o := 0; o < len(b); o += 40 {
		if le.Uint32(b[o+36:])&occupied != 0 {
			sum += score(int64(le.Uint64(b[o:])), b.weight(o), int64(le.Uint64(b[o+24:])), int32(le.Uint32(b[o+32:])))
		}
	}
	return sum
}

func (b byHand) read(order []int32) (sum int64) {
	for _, i := range order {
		o := int(i) * 40
		sum += score(int64(le.Uint64(b[o:])), b.weight(o), int64(le.Uint64(b[o+24:])), int32(le.Uint32(b[o+32:])))
	}
	return sum
}

func (b byHand) update(order []int32, now int64) {
	for _, i := range order {
		o := int(i) * 40
		le.PutUint32(b[o+16:], math.Float32bits(strengthened(b.weight(o))))
		le.PutUint64(b[o+24:], uint64(now))
		le.PutUint32(b[o+32:], le.Uint32(b[o+32:])+1)
	}
}

func (b byHand) load(dst []EdgeSlotValue) {
	for i := range dst {
		e, o := &dst[i], i*40
		e.Source = int64(le.Uint64(b[o:]))
		e.Target = int64(le.Uint64(b[o+8:]))
		e.Weight = b.weight(o)
		e.Unused = le.Uint32(b[o+20:])
		e.LastActivated = int64(le.Uint64(b[o+24:]))
		e.Activations = int32(le.Uint32(b[o+32:]))
		e.Flags = le.Uint32(b[o+36:])
	}
}

func (b byHand) store(src []EdgeSlotValue) {
	for i := range src {
		e, o := &src[i], i*40
		le.PutUint64(b[o:], uint64(e.Source))
		le.PutUint64(b[o+8:], uint64(e.Target))
		le.PutUint32(b[o+16:], math.Float32bits(e.Weight))
		le.PutUint32(b[o+20:], e.Unused)
		le.PutUint64(b[o+24:], uint64(e.LastActivated))
		le.PutUint32(b[o+32:], uint32(e.Activations))
		le.PutUint32(b[o+36:], e.Flags)
	}
}

// decoded goes through binary.Decode and binary.Encode, a record at a time.
type decoded []byte

func (b decoded) get(i int, e *EdgeSlotValue) {
	_, err := binary.Decode(b[i*EdgeSlotSize:], le, e)
	must(err)
}

func (b decoded) put(i int, e *EdgeSlotValue) {
	_, err := binary.Encode(b[i*EdgeSlotSize:], le, e)
	must(err)
}

func (b decoded) scan() (sum int64) {
	var e EdgeSlotValue
	for i := range len(b) / EdgeSlotSize {
		if b.get(i, &e); e.Flags&occupied != 0 {
			sum += score(e.Source, e.Weight, e.LastActivated, e.Activations)
		}
	}
	return sum
}

func (b decoded) read(order []int32) (sum int64) {
	var e EdgeSlotValue
	for _, i := range order {
		b.get(int(i), &e)
		sum += score(e.Source, e.Weight, e.LastActivated, e.Activations)
	}
	return sum
}

func (b decoded) update(order []int32, now int64) {
	var e EdgeSlotValue
	for _, i := range order {
		b.get(int(i), &e)
		e.Weight, e.LastActivated, e.Activations = strengthened(e.Weight), now, e.Activations+1
		b.put(int(i), &e)
	}
}

func (b decoded) load(dst []EdgeSlotValue) {
	for i := range dst {
		b.get(i, &dst[i])
	}
}

func (b decoded) store(src []EdgeSlotValue) {
	for i := range src {
		b.put(i, &src[i])
	}
}
