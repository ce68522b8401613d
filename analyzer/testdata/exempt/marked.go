package exempt

import "encoding/binary"

var le = binary.LittleEndian

func lines(b []byte) {
	le.Uint32(b[4:]) //offsetmap:ignore fixed by the standard
	le.Uint32(b[8:]) // want `offset 8 `

	// offsetmap:ignore fixed by the standard, for a reason
	// that takes two lines
	println(
		le.Uint32(b[4:]),
		le.Uint32(b[8:]),
	)
	le.Uint32(b[12:]) // want `offset 12 `

	if len(b) > 0 {
		println()
	} //offsetmap:ignore this is about the line it is on
	le.Uint32(b[16:]) // want `offset 16 `

	le.Uint32(b[20:]) /* want `offset 20 ` `needs a reason` */ //offsetmap:ignore
	le.Uint32(b[24:]) /* want `offset 24 ` `needs a reason` */ //offsetmap:ignore --
	le.Uint32(b[28:]) /* want `offset 28 ` */ //offsetmap:ignored by nobody
}

// whole is exempt.
//
//offsetmap:ignore fixed by the standard
func whole(b []byte) {
	le.Uint32(b[4:])
}

func next(b []byte) {
	le.Uint32(b[4:]) // want `offset 4 `
}
