//offsetmap:ignore all of this file is fixed by the standard

package exempt

func inFile(b []byte) uint32 { return le.Uint32(b[4:]) }
