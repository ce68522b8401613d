// Package coax reads and writes the co-activation store's files, and knows their hashing.
package coax

//go:generate go run github.com/offsetmap/offsetmap/cmd/offsetmap gen ../../../formats/coactivation.json --lang go -o coactivation_gen.go

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

const (
	oldestVersion  = 2
	shapeRecord    = 0
	shapeHashTable = 8
	// A standalone file calls itself an array of bytes. A bundle region has a stride and count of 0.
	standaloneStride = 1
	regionStride     = 0
	// checkpointSize is the size that Spector gives a checkpoint region.
	checkpointSize = 128 << 10
)

// A Prefix is what a file says before its tables.
type Prefix struct {
	PairSlots, EdgeSlots int
	Region               bool
	Created, Flushed     time.Time
}

// Encode returns the bytes before the tables, and the offset at which the tables end.
func (p Prefix) Encode() (prefix []byte, tablesEnd int64, err error) {
	if tablesEnd, err = CoActivationMetadataOffset(int64(p.PairSlots), int64(p.EdgeSlots)); err != nil {
		return nil, 0, err
	}
	header := HeaderValue{
		Version: CoActivationVersion, Shape: shapeHashTable, Flags: HeaderFlagsPersistentMask,
		Capacity: tablesEnd - HeaderSize, Created: p.Created.UnixMilli(), Flushed: p.Flushed.UnixMilli(),
	}
	if !p.Region {
		// Spector empties a standalone file whose count is below its capacity.
		header.Count, header.Stride = header.Capacity, standaloneStride
	}
	prefix = make([]byte, CoActivationPairsOffset)
	(*Header)(prefix).Store(header)
	binary.LittleEndian.PutUint32(prefix[CoActivationPairCapacityOffset:], uint32(p.PairSlots))
	binary.LittleEndian.PutUint32(prefix[CoActivationEdgeCapacityOffset:], uint32(p.EdgeSlots))
	return prefix, tablesEnd, nil
}

// Decode checks a standalone file or a bundle region, all but the contents of its tables.
func Decode(data []byte) (CoActivation, error) {
	header, err := AsHeader(data)
	if err != nil {
		return CoActivation{}, err
	}
	if err := header.check(); err != nil {
		return CoActivation{}, err
	}
	// What follows the tables of a region is spare room, not metadata.
	if tables := header.Capacity(); header.IsRegion() && tables >= 0 && tables < int64(len(data)-HeaderSize) {
		data = data[:HeaderSize+tables]
	}
	file, err := AsCoActivation(data)
	if err != nil {
		return CoActivation{}, err
	}
	end, err := CoActivationMetadataOffset(int64(file.PairCapacity()), int64(file.EdgeCapacity()))
	if err == nil && end-HeaderSize != header.Capacity() {
		err = fmt.Errorf("header.capacity is %d bytes, but %d pair slots and %d edge slots make it %d",
			header.Capacity(), file.PairCapacity(), file.EdgeCapacity(), end-HeaderSize)
	}
	return file, errors.Join(err, file.Validate())
}

func (r *Header) check() error {
	switch err := r.Validate(); {
	case err != nil:
		return fmt.Errorf("not the header of a co-activation store: %w", err)
	case r.Version() < oldestVersion || r.Version() > CoActivationVersion:
		return fmt.Errorf("header.version is %d, and only %d and %d can be read", r.Version(), oldestVersion, CoActivationVersion)
	case r.FlagsEncrypted():
		return errors.New("header.flags says that the store is encrypted")
	case r.Stride() != standaloneStride && r.Stride() != regionStride:
		return fmt.Errorf("header.stride is %d, and must be %d, or %d in a bundle region", r.Stride(), standaloneStride, regionStride)
	}
	return nil
}

// Oddities describes what is wrong in a header and does not keep the file from being read.
func (r *Header) Oddities() (found []string) {
	shape := int32(shapeHashTable)
	if r.Version() == oldestVersion {
		shape = shapeRecord
	}
	if r.Shape() != shape {
		found = append(found, fmt.Sprintf("header.shape is %d, and version %d has %d", r.Shape(), r.Version(), shape))
	}
	if !r.IsRegion() && r.Count() != r.Capacity() {
		found = append(found, fmt.Sprintf("header.count is %d and not the capacity, %d; Spector empties a file whose count is less", r.Count(), r.Capacity()))
	}
	return found
}

// IsRegion reports whether the header is that of a bundle region, whose metadata is kept elsewhere.
func (r *Header) IsRegion() bool { return r.Stride() == regionStride }

// DecodeMetadata checks a sidecar or, if checkpoint is true, a checkpoint region.
func DecodeMetadata(data []byte, checkpoint bool) (metadata Metadata, err error) {
	if checkpoint {
		var region Checkpoint
		region, err = AsCheckpoint(data)
		metadata = region.Metadata()
	} else {
		metadata, err = AsMetadata(data)
	}
	if err != nil {
		return Metadata{}, err
	}
	return metadata, metadata.Validate()
}

// EncodeCheckpoint returns a checkpoint region that holds the encoded metadata. It has the size and the
// log's fields of the old one, which is empty if there is none, and is larger only if it has to be.
func EncodeCheckpoint(old, metadata []byte) []byte {
	size := len(old)
	if size == 0 {
		size = checkpointSize
	}
	region := make([]byte, max(size, CheckpointMetadataOffset+len(metadata)))
	copy(region[:CheckpointMetadataOffset], old)
	copy(region[CheckpointMetadataOffset:], metadata)
	return region
}
