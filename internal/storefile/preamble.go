package storefile

import (
	"bufio"
	"hash/crc32"
	"math/rand/v2"
	"time"
)

// writeBuffer is the size of the pieces in which a new file is written.
const writeBuffer = 256 << 10

// preamble is the bytes of a new file up to the end of its schemas, and where its regions go.
type preamble struct {
	bytes []byte
	places
}

// preamble starts a file of this format. It takes its creation time and its
// seeds from the one that it succeeds, if there is one.
func (f *Format) preamble(capacity, count int64, old *Contents) (p preamble, err error) {
	p.bytes = append(make([]byte, FileKeySchemaOffset), f.Key.Schema+f.Value.Schema...)
	c := Contents{Header: (*Header)(p.bytes[FileHeaderOffset:]), Descriptor: (*Descriptor)(p.bytes[FileDescriptorOffset:])}
	h, d := c.Header, c.Descriptor
	if old != nil {
		*h, *d = *old.Header, *old.Descriptor
	} else {
		h.SetVersion(FileVersion)
		h.SetShape(kinds[f.Kind].shape)
		h.SetFlags(flagPersistent)
		h.SetLayoutID(uint32(f.Kind))
		h.SetCreated(time.Now().UnixMilli())
		d.SetSeedA(rand.Uint64())
		d.SetSeedB(rand.Uint64())
	}
	h.SetStride(int32(f.Stride))
	d.SetKeySchemaSize(int32(len(f.Key.Schema)))
	d.SetValueSchemaSize(int32(len(f.Value.Schema)))
	d.SetValueOffset(int32(f.ValueOffset))
	d.SetSchemaChecksum(crc32.Checksum(p.bytes[FileKeySchemaOffset:], castagnoli))
	c.setCounts(capacity, count)
	c.seal()
	p.places, err = c.places()
	return p, err
}

// place puts the preamble at the start of a new file's zeros, and returns its contents.
func (p preamble) place(data []byte) (Contents, error) {
	copy(data, p.bytes)
	return locate(data)
}

// write writes all of a file that comes before its elements. A failed write sticks to w.
func (p preamble) write(w *bufio.Writer, writeIndex func()) {
	indexEnd := p.index + (*Descriptor)(p.bytes[FileDescriptorOffset:]).IndexSize()
	_, _ = w.Write(p.bytes)
	_, _ = w.Write(make([]byte, p.index-int64(len(p.bytes))))
	writeIndex()
	_, _ = w.Write(make([]byte, p.elements-indexEnd))
}
