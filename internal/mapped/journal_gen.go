// Code generated from journal.json. DO NOT EDIT.

package mapped

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"unsafe"
)

const JournalVersion = 1

type Journal struct {
	b         []byte
	data, end int64
}

func JournalChecksumOffset(n, size int64) (int64, error) {
	if n < 0 || size < 0 || n > 1<<50 || size > 1<<60 {
		return 0, errors.New("range")
	}
	return JournalHeaderSize + n*JournalEntrySize + size, nil
}
func AsJournal(b []byte) (Journal, error) {
	h, err := AsJournalHeader(b)
	if err != nil {
		return Journal{}, err
	}
	at, err := JournalChecksumOffset(h.EntryCount(), h.DataSize())
	if err != nil || at+4 > int64(len(b)) {
		return Journal{}, errors.New("short")
	}
	d := JournalHeaderSize + h.EntryCount()*JournalEntrySize
	return Journal{b[:at+4], d, d + h.DataSize()}, nil
}
func (j Journal) Header() *JournalHeader { return (*JournalHeader)(j.b) }
func (j Journal) Data() []byte           { return j.b[j.data:j.end] }
func (j Journal) Entries() []JournalEntry {
	return unsafe.Slice((*JournalEntry)(unsafe.Pointer(&j.b[JournalHeaderSize])), j.Header().EntryCount())
}
func (j Journal) Validate() error {
	if crc32.Checksum(j.b[:j.end], crc32.MakeTable(crc32.Castagnoli)) != binary.LittleEndian.Uint32(j.b[len(j.b)-4:]) {
		return errors.New("checksum")
	}
	return nil
}

const JournalHeaderSize = 40

type JournalHeader [JournalHeaderSize]byte

func AsJournalHeader(b []byte) (*JournalHeader, error) {
	if len(b) < JournalHeaderSize {
		return nil, errors.New("short")
	}
	return (*JournalHeader)(b), nil
}

const JournalHeaderMagicOffset = 0

func (r *JournalHeader) Magic() uint32 {
	return uint32(binary.LittleEndian.Uint32(r[JournalHeaderMagicOffset:]))
}
func (r *JournalHeader) SetMagic(v uint32) {
	binary.LittleEndian.PutUint32(r[JournalHeaderMagicOffset:], uint32(v))
}

const JournalHeaderFormatOffset = 4

func (r *JournalHeader) Format() uint32 {
	return uint32(binary.LittleEndian.Uint32(r[JournalHeaderFormatOffset:]))
}
func (r *JournalHeader) SetFormat(v uint32) {
	binary.LittleEndian.PutUint32(r[JournalHeaderFormatOffset:], uint32(v))
}

const JournalHeaderOldSizeOffset = 8

func (r *JournalHeader) OldSize() int64 {
	return int64(binary.LittleEndian.Uint64(r[JournalHeaderOldSizeOffset:]))
}
func (r *JournalHeader) SetOldSize(v int64) {
	binary.LittleEndian.PutUint64(r[JournalHeaderOldSizeOffset:], uint64(v))
}

const JournalHeaderNewSizeOffset = 16

func (r *JournalHeader) NewSize() int64 {
	return int64(binary.LittleEndian.Uint64(r[JournalHeaderNewSizeOffset:]))
}
func (r *JournalHeader) SetNewSize(v int64) {
	binary.LittleEndian.PutUint64(r[JournalHeaderNewSizeOffset:], uint64(v))
}

const JournalHeaderEntryCountOffset = 24

func (r *JournalHeader) EntryCount() int64 {
	return int64(binary.LittleEndian.Uint64(r[JournalHeaderEntryCountOffset:]))
}
func (r *JournalHeader) SetEntryCount(v int64) {
	binary.LittleEndian.PutUint64(r[JournalHeaderEntryCountOffset:], uint64(v))
}

const JournalHeaderDataSizeOffset = 32

func (r *JournalHeader) DataSize() int64 {
	return int64(binary.LittleEndian.Uint64(r[JournalHeaderDataSizeOffset:]))
}
func (r *JournalHeader) SetDataSize(v int64) {
	binary.LittleEndian.PutUint64(r[JournalHeaderDataSizeOffset:], uint64(v))
}

const JournalEntrySize = 24

type JournalEntry [JournalEntrySize]byte

func AsJournalEntry(b []byte) (*JournalEntry, error) {
	if len(b) < JournalEntrySize {
		return nil, errors.New("short")
	}
	return (*JournalEntry)(b), nil
}

const JournalEntryStartOffset = 0

func (r *JournalEntry) Start() int64 {
	return int64(binary.LittleEndian.Uint64(r[JournalEntryStartOffset:]))
}
func (r *JournalEntry) SetStart(v int64) {
	binary.LittleEndian.PutUint64(r[JournalEntryStartOffset:], uint64(v))
}

const JournalEntryLengthOffset = 8

func (r *JournalEntry) Length() int64 {
	return int64(binary.LittleEndian.Uint64(r[JournalEntryLengthOffset:]))
}
func (r *JournalEntry) SetLength(v int64) {
	binary.LittleEndian.PutUint64(r[JournalEntryLengthOffset:], uint64(v))
}

const JournalEntryWitnessOffset = 16

func (r *JournalEntry) Witness() int64 {
	return int64(binary.LittleEndian.Uint64(r[JournalEntryWitnessOffset:]))
}
func (r *JournalEntry) SetWitness(v int64) {
	binary.LittleEndian.PutUint64(r[JournalEntryWitnessOffset:], uint64(v))
}
