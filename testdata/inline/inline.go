// Package inline uses the accessors as another package would, for a test of
// what the compiler makes of them.
package inline

import "github.com/offsetmap/offsetmap"

func Float32(f offsetmap.Field[float32], c offsetmap.Column[float32], b []byte) {
	f.Set(b, c.Get(c.Len()-1))
	c.Set(0, f.Get(b))
}

func Float64(f offsetmap.Field[float64], c offsetmap.Column[float64], b []byte) {
	f.Set(b, c.Get(c.Len()-1))
	c.Set(0, f.Get(b))
}

func Int8(f offsetmap.Field[int8], c offsetmap.Column[int8], b []byte) {
	f.Set(b, c.Get(c.Len()-1))
	c.Set(0, f.Get(b))
}

func Uint16(f offsetmap.Field[uint16], c offsetmap.Column[uint16], b []byte) {
	f.Set(b, c.Get(c.Len()-1))
	c.Set(0, f.Get(b))
}

func Uint32(f offsetmap.Field[uint32], c offsetmap.Column[uint32], b []byte) {
	f.Set(b, c.Get(c.Len()-1))
	c.Set(0, f.Get(b))
}

func Int64(f offsetmap.Field[int64], c offsetmap.Column[int64], b []byte) {
	f.Set(b, c.Get(c.Len()-1))
	c.Set(0, f.Get(b))
}
