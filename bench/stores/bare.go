package stores

import (
	"math/bits"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// bare is the least that a hash table in a mapped file can be: one key type,
// no seed, no check, no record of what changed. The zero key marks a free
// slot, so a slot is 32 bytes and never lies in two cache lines.
type bare struct {
	slots []bareSlot
	shift uint
}

type bareSlot struct {
	key   Key
	value Tally
}

// newBare makes a table with as many slots as a [store.Table] of these keys has.
func newBare(s scope, keys []Key) *bare {
	capacityBits := bits.Len(uint(len(keys) * 4 / 3))
	file, err := os.Create(tempFile(s))
	s.Check(err)
	s.Cleanup(file.Close)
	s.Check(file.Truncate(int64(unsafe.Sizeof(bareSlot{})) << capacityBits))
	data, err := mmap.Map(file, mmap.RDWR, 0)
	s.Check(err)
	s.Cleanup(data.Unmap)
	b := &bare{unsafe.Slice((*bareSlot)(unsafe.Pointer(&data[0])), 1<<capacityBits), uint(64 - capacityBits)}
	b.put(keys, 0)
	s.Check(data.Flush())
	return b
}

// find returns the key's slot, or the free one where it belongs.
func (b *bare) find(key *Key) *bareSlot {
	const golden, other = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F
	tenant, id := key.Tenant(), key.ID()
	for i := (tenant*other ^ id) * golden >> (b.shift % 64); ; i = (i + 1) & uint64(len(b.slots)-1) {
		slot := &b.slots[i]
		if t, n := slot.key.Tenant(), slot.key.ID(); t == tenant && n == id || t|n == 0 {
			return slot
		}
	}
}

func (b *bare) sum(keys []Key) (sum int64) {
	for i := range keys {
		sum += b.find(&keys[i]).value.Total()
	}
	return sum
}

func (b *bare) put(keys []Key, generation int) {
	for i := range keys {
		*b.find(&keys[i]) = bareSlot{keys[i], tallyOf(&keys[i], generation)}
	}
}
