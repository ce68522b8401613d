package usage

import (
	"errors"
	"io"
	"testing"
)

// Two packets, spelt out from the protocol's definition: a write and a list of names.
const session = "\x00\x00\x00\x19\x06\x00\x00\x00\x07\x00\x00\x00\x01h\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x03abc" +
	"\x00\x00\x00\x1e\x68\x00\x00\x00\x08\x00\x00\x00\x01\x00\x00\x00\x01f\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x2a"

func TestSFTPReadsWithoutAllocating(t *testing.T) {
	input := []byte(session)
	allocations := testing.AllocsPerRun(10, func() {
		stream, err := AsWireSftp(input)
		if err != nil || stream.Validate() != nil {
			t.Fatal(err, stream.Validate())
		}
		sum := uint64(0)
		for _, packet := range stream.Packets().All() {
			if write, ok := packet.Body().AsWrite(); ok && string(write.Data()) == "abc" {
				sum += write.Offset()
			}
			names, _ := packet.Body().AsName()
			for _, entry := range names.Entries().All() {
				size, _ := entry.Attrs().Size()
				sum += size
			}
		}
		if sum != 256+42 {
			t.Fatalf("the sum is %d", sum)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestSFTPFromAStream(t *testing.T) {
	first, err := AsWirePacket([]byte(session))
	if err != nil {
		t.Fatal(err)
	}
	second := []byte(session[len(first.Bytes()):])
	for size := range second {
		if _, err := AsWirePacket(second[:size]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
	second[16] = 200 // more input would not mend this
	_, err = AsWirePacket(second)
	wantError(t, err, "WirePacket.body.name.entries[0].filename: at byte 17: expected 200 bytes, found 17")
	if errors.Is(err, io.ErrUnexpectedEOF) {
		t.Error("a damaged packet asks for more input")
	}
}
