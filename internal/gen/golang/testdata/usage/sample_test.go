// These tests run in a scratch module, beside the code generated from
// sample.json and from ready formats.
package usage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"testing"
)

func wantError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || err.Error() != message {
		t.Errorf("the error is %v\nwant %s", err, message)
	}
}

func TestOffsetAndSizeFunctions(t *testing.T) {
	if SampleLayoutID != 0x534d504c || SampleVersion != 2 || SampleCellsOffset != 6 {
		t.Error("a constant is wrong")
	}
	for rows := range int64(5) {
		for wide := range int64(2) {
			v := SampleValue{Rows: int32(rows), Cells: make([]uint16, rows*3), Last: 0xaabbccdd}
			if wide == 1 {
				extra, label := uint64(7), "x"
				v.Wide, v.Extra, v.Label = true, &extra, &label
			}
			b, err := AppendSample(nil, v)
			size, sizeErr := SampleSize(rows, wide)
			last, lastErr := SampleLastOffset(rows, wide)
			extra, extraErr := SampleExtraOffset(rows)
			if err := errors.Join(err, sizeErr, lastErr, extraErr); err != nil {
				t.Fatal(err)
			}
			if int64(len(b)) != size || binary.LittleEndian.Uint32(b[last:]) != v.Last || wide == 1 && b[extra] != 7 {
				t.Errorf("%d rows, wide %d: size %d, last at %d, extra at %d in %x", rows, wide, size, last, extra, b)
			}
		}
	}
	_, err := SampleExtraOffset(-1)
	wantError(t, err, "Sample: expected a number, found a negative count")
	for _, rows := range []int64{math.MaxInt64, math.MaxInt64 / 3, math.MaxInt64 / 6} {
		_, err = SampleSize(rows, 0)
		wantError(t, err, "Sample: expected a number, found an overflow")
	}
}

func TestSettersOfAbsentFields(t *testing.T) {
	b := make([]byte, 12)
	v, err := AsSample(b)
	if err != nil || v.SetExtra(1) || v.SetLabel("a") == nil || !bytes.Equal(b, make([]byte, 12)) {
		t.Errorf("error %v, bytes %x", err, b)
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	_, err := AsSample([]byte{2, 0, 0, 0, 0, 0, 1, 0})
	wantError(t, err, "Sample.cells: at byte 6: expected 12 bytes, found 2")
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Error("short input is no unexpected EOF")
	}
	_, err = AsHoleySlice(make([]byte, HoleySize+1))
	wantError(t, err, "Holey[1]: at byte 12: expected 12 bytes, found 1")
	_, err = AppendSample(nil, SampleValue{Rows: 1})
	wantError(t, err, "Sample.cells: expected 3 elements, found 0")
	if errors.Is(err, io.ErrUnexpectedEOF) {
		t.Error("a wrong count is an unexpected EOF")
	}
}

func TestSealSelectAndValidate(t *testing.T) {
	var r Sealed
	wantError(t, r.Validate(), `magic: at byte 0: expected "OK", found ""`)
	r.Seal()
	wantError(t, r.Validate(), "shapes[0].__discriminator: at byte 5: expected a discriminator that has a variant, found 0")
	shapes := r.Shapes()
	shapes[0].SelectLine().SetY(9)
	shapes[1].SelectLine().SetY(9)
	shapes[1].SelectDot()[0] = 2
	wantError(t, r.Validate(), "shapes[1].1.lit: at byte 9: expected 0 or 1, found 2")
	if _, isLine := shapes[1].AsLine(); isLine || shapes[1] != (Shape{1, 2, 0}) || shapes[0].Variant() != ShapeVariantLine {
		t.Errorf("the shapes are %x", shapes)
	}
	shapes[1].SelectDot()
	if r.Validate() == nil {
		t.Error("a stale checksum passes")
	}
	if r.Seal(); r.Validate() != nil {
		t.Error(r.Validate())
	}
}

func TestFailedSettersChangeNothing(t *testing.T) {
	var r Sealed
	if err := errors.Join(r.SetName("abc"), r.SetName("é")); err != nil || string(r.Name()) != "é" {
		t.Fatalf("error %v, name %q", err, r.Name())
	}
	before := r
	wantError(t, r.SetName("four"), "name: expected at most 3 bytes, found 4")
	wantError(t, r.SetName("\xff"), `name: expected UTF-8 without a zero byte, found "\xff"`)
	wantError(t, r.Store(SealedValue{Name: "x"}), "Sealed.shapes[0]: expected exactly one variant that is not nil")
	if _ = append(r.Name(), 'x'); r != before {
		t.Errorf("the record changed from %x to %x", before, r)
	}
}

func TestBitsNamesAndIndexes(t *testing.T) {
	var r Scalars
	r.SetKThree(0xff)
	r.SetH(ScalarsHGreen)
	if r.K() != ScalarsKThreeMask || r.KOne() || r.KThree() != 7 || r.H().String() != "green" || ScalarsH(9).String() != "9" {
		t.Errorf("the record is %+v", r.Load())
	}
	defer func() {
		if recover() == nil {
			t.Error("an index out of range does not panic")
		}
	}()
	r.L().Set(2, 1)
}

func TestRegionFromTheCaller(t *testing.T) {
	b, err := AppendNote(nil, NoteValue{Text: "hello", Tags: []NoteTagsEntry{{Key: "k", Value: 7}}})
	if err != nil {
		t.Fatal(err)
	}
	note, err := AsNoteWithRegion(b[:NoteSize], []byte("world"))
	value, found := note.Tags().Get("k")
	_, stray := note.Tags().Get("")
	if err != nil || string(note.Text()) != "world" || len(note.Bytes()) != NoteSize || value != 7 || !found || stray {
		t.Errorf("error %v, note %+v", err, note.Load())
	}
	if _, err = AsNoteWithRegion(b, []byte("tiny")); err == nil {
		t.Error("a short region passes")
	}
}

// Without the allowance, Load would copy 16 GiB out of these 768 KiB.
func TestOverlapsAreBounded(t *testing.T) {
	const count, size = 1 << 15, 1 << 19
	b := binary.LittleEndian.AppendUint32(nil, count)
	for range count {
		b = binary.LittleEndian.AppendUint32(append(b, 0, 0, 0, 0), size)
	}
	if _, err := AsSharedWithRegion(b, make([]byte, size)); err == nil {
		t.Error("it passes")
	}
}

func TestRecordsDoNotAllocate(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		var r Scalars
		var h Holey
		v := r.Load()
		r.Store(v)
		r.LoadInto(&v)
		h.StoreFrom(&HoleyValue{A: 1})
		var shape Shape
		if shape.Store(ShapeValue{Dot: &ShapeDotValue{}}) != nil || shape.Validate() != nil || r.Validate() != nil {
			t.Fatal("a good record is refused")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
