package store

import (
	"encoding/binary"
	"iter"
	"sync"
	"unsafe"

	"github.com/offsetmap/offsetmap/internal/storefile"
)

// Table is a hash table from K to V in a file.
//
// Two keys are the same if their fields have the same bits. Padding, reserved
// fields, and whatever follows the end of a text or of a union's active
// variant are ignored, and read back as zeros.
type Table[K, V Record] struct {
	file    *storefile.Store
	readers sync.Pool
	tx      TableTx[K, V]
}

// OpenTable opens the table at path, and creates the file if it is absent.
func OpenTable[K, V Record](path string, opts ...Option) (*Table[K, V], error) {
	file, err := open(path, storefile.Table, partOf[K], partOf[V], opts)
	if err != nil {
		return nil, err
	}
	return &Table[K, V]{file: file, readers: sync.Pool{New: func() any { return new(TableReader[K, V]) }}}, nil
}

// View calls fn with a reader that is valid until it returns.
func (t *Table[K, V]) View(fn func(r *TableReader[K, V]) error) error {
	return t.file.View(func(c storefile.Contents) error {
		r := t.readers.Get().(*TableReader[K, V])
		defer func() {
			*r = TableReader[K, V]{}
			t.readers.Put(r)
		}()
		r.load(t.file.Format, &c)
		return fn(r)
	})
}

// Close waits for running callbacks, and releases the file. Closing again does nothing.
func (t *Table[K, V]) Close() error { return t.file.Close() }

// TableReader reads a [Table] inside a View. It is safe for concurrent use.
type TableReader[K, V Record] struct {
	slots                  storefile.Slots
	keyOffset, valueOffset int
	slack                  *storefile.Slack
	count                  int
}

func (r *TableReader[K, V]) load(f *storefile.Format, c *storefile.Contents) {
	*r = TableReader[K, V]{c.Slots(), f.KeyOffset, f.ValueOffset, f.Slack, c.Count()}
}

// Len returns the number of keys.
func (r *TableReader[K, V]) Len() int { return r.count }

// Get returns a copy of a key's value, and whether the key is there.
func (r *TableReader[K, V]) Get(key K) (value V, ok bool) {
	if slot, _ := r.find(&key); slot != nil {
		return *r.valueIn(slot), true
	}
	return value, false
}

// All yields each key and value, in an order that differs from file to file.
func (r *TableReader[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := 0; i < r.slots.Capacity; i++ { //nolint:intrange // the capacity drops to 0 if the loop outlives its View
			if slot := r.slotAt(i); slot.Hash() != 0 && !yield(*r.keyIn(slot), *r.valueIn(slot)) {
				return
			}
		}
	}
}

// find zeroes a key's slack, and returns its slot, or nil, and its hash. The
// compiler makes one copy of this for each size of key, in which only one case remains.
func (r *TableReader[K, V]) find(key *K) (*storefile.Slot, int64) {
	b := bytesOf(unsafe.Slice(key, 1))
	if r.slack != nil {
		r.slack.Zero(b)
	}
	var hash int64
	switch unsafe.Sizeof(*key) {
	case storefile.WordSize / 2:
		hash = r.slots.Seeds.HashBlock(uint64(binary.LittleEndian.Uint32(b)), 0)
	case storefile.WordSize:
		hash = r.slots.Seeds.HashBlock(binary.LittleEndian.Uint64(b), 0)
	case storefile.BlockSize:
		hash = r.slots.Seeds.HashBlock(binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[storefile.WordSize:]))
	default:
		hash = r.slots.Seeds.Hash(b)
	}
	// Counting the probes ends the search in a damaged table, which may have no free slot.
	for i, left := r.slots.Home(hash), r.slots.Capacity; left > 0; i, left = r.slots.Next(i), left-1 {
		slot := r.slotAt(i)
		if slot.Hash() == hash && *r.keyIn(slot) == *key {
			return slot, hash
		}
		if slot.Hash() == 0 {
			break
		}
	}
	return nil, hash
}

// The next three skip their bounds checks. That is sound because i is always
// reduced to below the capacity, which comes from the length of the mapping,
// and because the stride and offsets were laid out for the sizes of K and V.

func (r *TableReader[K, V]) slotAt(i int) *storefile.Slot {
	return (*storefile.Slot)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(r.slots.Bytes)), i*r.slots.Stride))
}

func (r *TableReader[K, V]) keyIn(slot *storefile.Slot) *K {
	return (*K)(unsafe.Add(unsafe.Pointer(slot), r.keyOffset))
}

func (r *TableReader[K, V]) valueIn(slot *storefile.Slot) *V {
	return (*V)(unsafe.Add(unsafe.Pointer(slot), r.valueOffset))
}

// offsetOf returns where a slot lies among the slots.
func (r *TableReader[K, V]) offsetOf(slot *storefile.Slot) int {
	return int(uintptr(unsafe.Pointer(slot)) - uintptr(unsafe.Pointer(unsafe.SliceData(r.slots.Bytes))))
}
