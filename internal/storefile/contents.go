package storefile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/offsetmap/offsetmap/internal/layout"
)

//go:generate go run github.com/offsetmap/offsetmap/cmd/offsetmap gen store --lang go --package storefile -o file_gen.go

const flagPersistent = 1

// ErrNotStore is the error for a file that does not even claim to be a store.
var ErrNotStore = errors.New("not a store file")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Contents is the regions of a store file's bytes.
type Contents struct {
	Header     *Header
	Descriptor *Descriptor
	// Index is a table's tags or a graph's rows, and Elements the records, slots or edges.
	Index, Elements           []byte
	indexStart, elementsStart int
}

// Count returns the number of records, keys or edges.
func (c *Contents) Count() int { return int(c.Header.Count()) }

// Capacity returns the number of records that there is room for, of slots, or of nodes.
func (c *Contents) Capacity() int { return int(c.Header.Capacity()) }

// Inspect checks all of a file that comes before its data, in time that does
// not depend on how much data there is.
func Inspect(data []byte) (*Format, Contents, error) {
	if err := checkHeaders(data); err != nil {
		return nil, Contents{}, err
	}
	c, err := locate(data)
	if err != nil {
		return nil, c, err
	}
	f, err := c.format(data)
	if err != nil {
		return nil, c, err
	}
	return f, c, nil
}

func checkHeaders(data []byte) error {
	if len(data) == 0 {
		return fmt.Errorf("%w: it is empty, and only a file that is absent is created", ErrNotStore)
	}
	if !HasMagic(data) {
		return ErrNotStore
	}
	h, d, err := headers(data)
	if err != nil {
		return err
	}
	if err := h.Validate(); err != nil {
		return corrupt("header: %v", err)
	}
	kind, known := kinds[Kind(h.LayoutID())]
	switch {
	case !known:
		return fmt.Errorf("%w: its layout id is %#x", ErrNotStore, h.LayoutID())
	case h.Version() != FileVersion:
		return fmt.Errorf("the store has format version %d, and this program knows version %d", h.Version(), FileVersion)
	case h.Shape() != kind.shape || h.Flags() != flagPersistent:
		return corrupt("header: shape %d and flags %d are not those of %s", h.Shape(), h.Flags(), kind.name)
	}
	if err := d.Validate(); err != nil {
		return corrupt("descriptor: %v", err)
	}
	return nil
}

// HasMagic reports whether data starts as a store file does, and no schema can.
func HasMagic(data []byte) bool {
	var h Header
	copy(h[:], data)
	return h.Magic() == HeaderMagicConst
}

func headers(data []byte) (*Header, *Descriptor, error) {
	if len(data) < FileKeySchemaOffset {
		return nil, nil, corrupt("it has %d bytes, and its headers take %d", len(data), FileKeySchemaOffset)
	}
	return (*Header)(data[FileHeaderOffset:]), (*Descriptor)(data[FileDescriptorOffset:]), nil
}

// locate finds the regions of a file, and checks that its counts are safe to index by.
func locate(data []byte) (c Contents, err error) {
	if c.Header, c.Descriptor, err = headers(data); err != nil {
		return c, err
	}
	if !c.countsAgree() {
		return c, corrupt("capacity %d, count %d, stride %d, index size %d and %d elements do not agree", c.Header.Capacity(),
			c.Header.Count(), c.Header.Stride(), c.Descriptor.IndexSize(), c.Descriptor.ElementCount())
	}
	at, err := c.places()
	if err != nil {
		return c, corrupt("%v", err)
	}
	if at.end > int64(len(data)) {
		return c, corrupt("it was cut short: it has %d bytes of %d", len(data), at.end)
	}
	c.indexStart, c.Index = int(at.index), data[at.index:][:c.Descriptor.IndexSize()]
	c.elementsStart, c.Elements = int(at.elements), data[at.elements:at.end:at.end]
	return c, nil
}

// places is where the regions of a file lie.
type places struct{ index, elements, end int64 }

func (c *Contents) places() (at places, err error) {
	d := c.Descriptor
	keySchema, valueSchema := int64(d.KeySchemaSize()), int64(d.ValueSchemaSize())
	if at.end, err = FileSize(int64(c.Header.Stride()), d.IndexSize(), d.ElementCount(), keySchema, valueSchema); err != nil {
		return at, err
	}
	// What comes before the end cannot overflow if that does not.
	at.index, _ = FileIndexOffset(keySchema, valueSchema)
	at.elements, _ = FileElementsOffset(d.IndexSize(), keySchema, valueSchema)
	return at, nil
}

func (c *Contents) countsAgree() bool {
	capacity, count := c.Header.Capacity(), c.Header.Count()
	index, elements := regionSizes(Kind(c.Header.LayoutID()), capacity, count)
	if Kind(c.Header.LayoutID()) == Table && (capacity < minSlots || bits.OnesCount64(uint64(capacity)) != 1) {
		return false
	}
	return capacity >= 0 && count >= 0 && count <= elements && c.Header.Stride() > 0 &&
		index == c.Descriptor.IndexSize() && elements == c.Descriptor.ElementCount()
}

// regionSizes returns the bytes of a store's index, and the number of its elements.
func regionSizes(kind Kind, capacity, count int64) (index, elements int64) {
	switch kind {
	case Table:
		return capacity, capacity
	case Graph:
		return layout.Mul(layout.Add(capacity, 1), RowSize), count
	default:
		return 0, capacity
	}
}

// format compiles the schemas that the file carries.
func (c *Contents) format(data []byte) (*Format, error) {
	d, kind := c.Descriptor, Kind(c.Header.LayoutID())
	schemas := data[FileKeySchemaOffset:][:int(d.KeySchemaSize())+int(d.ValueSchemaSize())]
	if crc32.Checksum(schemas, castagnoli) != d.SchemaChecksum() {
		return nil, corrupt("the schema that it carries fails its checksum")
	}
	var key Part
	value, err := Compile("the store's schema", string(schemas[d.KeySchemaSize():]))
	if err == nil && kind == Table {
		key, err = Compile("the store's key schema", string(schemas[:d.KeySchemaSize()]))
	}
	if err != nil {
		return nil, err
	}
	f, err := NewFormat(kind, key, value)
	if err != nil {
		return nil, err
	}
	if len(key.Schema) != int(d.KeySchemaSize()) || f.Stride != int(c.Header.Stride()) || f.ValueOffset != int(d.ValueOffset()) {
		return nil, corrupt("its stride and offsets are not those of the schema that it carries")
	}
	return f, nil
}

// setCounts records a new capacity and count.
func (c *Contents) setCounts(capacity, count int64) {
	index, elements := regionSizes(Kind(c.Header.LayoutID()), capacity, count)
	c.Header.SetCapacity(capacity)
	c.Header.SetCount(count)
	c.Descriptor.SetIndexSize(index)
	c.Descriptor.SetElementCount(elements)
}

// seal readies the headers for a commit.
func (c *Contents) seal() {
	c.Header.SetFlushed(time.Now().UnixMilli())
	c.Descriptor.SetStamp(rand.Uint64())
	c.Header.Seal()
	c.Descriptor.Seal()
}
