// Package packets measures generated code on a data-sized format: SFTP packets.
package packets

import (
	"encoding/binary"

	"github.com/offsetmap/offsetmap/bench/harness"
)

//go:generate go run github.com/offsetmap/offsetmap/cmd/offsetmap gen sftp --type Packet --lang go -o packet_gen.go

// upload returns the requests that copy a small file to a server.
func upload() []PacketValue {
	handle := []byte("0001")
	attrs := AttrsValue{Flags: AttrsFlagsPermissionsMask, Permissions: new(uint32(0o644))}
	return []PacketValue{
		{Body: PacketBodyValue{Open: &OpenValue{ID: 1, Path: "/srv/data/report.csv", Flags: OpenFlagsWriteMask, Attrs: attrs}}},
		{Body: PacketBodyValue{Write: &WriteValue{ID: 2, Handle: handle, Offset: 0, Data: make([]byte, 512)}}},
		{Body: PacketBodyValue{Write: &WriteValue{ID: 3, Handle: handle, Offset: 512, Data: make([]byte, 100)}}},
		{Body: PacketBodyValue{Close: &HandleValue{ID: 4, Handle: handle}}},
	}
}

// Suite declares the rows.
func Suite(s *harness.Suite) {
	values := upload()
	stream, err := write(nil, values)
	s.Check(err)
	s.Row("read a packet", func(r *harness.Row) {
		if got, want := read(stream), readByHand(stream); got != want || got < 0 {
			r.Fatalf("generated code sums the packets to %d, and hand-written code to %d", got, want)
		}
		loop := func(name string, read func([]byte) int) *harness.Contender {
			return r.Loop(name, func(n int) {
				for range n {
					read(stream)
				}
			}).Per(len(values))
		}
		generated := loop("generated", read)
		r.NoAlloc(generated)
		r.Ratio(generated, loop("by hand, without checks", readByHand))
	})
	s.Row("append a packet", func(r *harness.Row) {
		r.NoAlloc(r.Loop("generated", func(n int) {
			for range n {
				_, err := write(stream[:0], values)
				r.Check(err)
			}
		}).Per(len(values)))
	})
}

func write(dst []byte, values []PacketValue) (_ []byte, err error) {
	for i := 0; i < len(values) && err == nil; i++ {
		dst, err = AppendPacket(dst, values[i])
	}
	return dst, err
}

// read adds up the ids and the lengths of the paths, data and closed handles.
func read(stream []byte) (sum int) {
	for len(stream) > 0 {
		packet, err := AsPacket(stream)
		if err != nil {
			return -1
		}
		switch body := packet.Body(); body.Variant() {
		case PacketBodyVariantOpen:
			open, _ := body.AsOpen()
			sum += int(open.ID()) + len(open.Path())
		case PacketBodyVariantWrite:
			write, _ := body.AsWrite()
			sum += int(write.ID()) + len(write.Data())
		case PacketBodyVariantClose:
			handle, _ := body.AsClose()
			sum += int(handle.ID()) + len(handle.Handle())
		}
		stream = stream[len(packet.Bytes()):]
	}
	return sum
}

// readByHand is the floor: it visits only the fields that it needs, and would panic on bad input.
func readByHand(stream []byte) (sum int) {
	number := func(b []byte) int { return int(binary.BigEndian.Uint32(b)) }
	for len(stream) > 0 {
		body := stream[4:][:number(stream)]
		length := number(body[5:])
		if PacketBodyType(body[0]) == PacketBodyTypeWrite {
			length = number(body[9+length+8:])
		}
		sum += number(body[1:]) + length
		stream = stream[4+len(body):]
	}
	return sum
}
