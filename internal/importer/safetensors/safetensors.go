// Package safetensors describes one safetensors file as a schema, with each
// tensor as a typed array.
package safetensors

import (
	"slices"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/importer"
	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/schema"
)

const (
	byteBits = 8
	// mostDimensions is how many arrays may nest inside the root.
	mostDimensions = layout.MaxDepth - 1
)

// A dtype is the size of an element, and the kind of the scalars that hold it.
type dtype struct {
	bits uint64
	kind schema.Kind
	how  string // if the kind is not the dtype itself
}

var (
	float8 = dtype{8, schema.Uint8, "each float as its bits"}
	float6 = dtype{6, schema.Uint8, "as packed bytes"}

	dtypes = map[string]dtype{
		"BOOL": same(schema.Boolean),
		"U8":   same(schema.Uint8), "U16": same(schema.Uint16), "U32": same(schema.Uint32), "U64": same(schema.Uint64),
		"I8": same(schema.Int8), "I16": same(schema.Int16), "I32": same(schema.Int32), "I64": same(schema.Int64),
		"F16": same(schema.Float16), "BF16": same(schema.BFloat16), "F32": same(schema.Float32), "F64": same(schema.Float64),
		"F8_E4M3": float8, "F8_E5M2": float8, "F8_E8M0": float8, "F8_E4M3FNUZ": float8, "F8_E5M2FNUZ": float8,
		"F6_E2M3": float6, "F6_E3M2": float6, "F4": {4, schema.Uint8, float6.how},
		"C64": {64, schema.Float32, "each as its real and its imaginary part"},
	}
)

func same(kind schema.Kind) dtype { return dtype{bits: uint64(kind.Bits()), kind: kind} }

// Import returns the schema of a file. It reads only the header. A file that
// breaks the format's rules gives a *diag.DataError.
func Import(data []byte) (*importer.Result, error) {
	f, err := frame(data)
	if err != nil {
		return nil, err
	}
	header, err := f.parse(data)
	if err != nil {
		return nil, err
	}
	tensors, err := f.tensors(header)
	if err != nil {
		return nil, err
	}

	result, taken := new(importer.Result), importer.Names{}
	names := taken.Assign(len(tensors), func(i int) (string, bool) { return tensors[i].name, false })
	// The constant keeps the schema from being used on a file whose tensors lie elsewhere.
	fields := importer.Object{}.
		With(taken.Take("headerSize"), importer.Kind(schema.Uint64).With("const", f.header.Size)).
		With(taken.Take("header"), importer.Kind(schema.String).With("length", f.header.Size))
	for i, t := range tensors {
		if names[i] != t.name {
			result.Warn(names[i], "stands for the tensor %s, which a path cannot name", diag.Quote(t.name))
		}
		fields = fields.With(names[i], t.node())
	}
	// The tensors leave no gaps, so packed mode puts each at its place, aligned or not.
	_, err = result.Finish(importer.Kind(schema.Struct).With("title", "Tensors").With("mode", schema.Packed).With("properties", fields))
	return result, err
}

// node returns an array for each dimension, or one for all where that cannot be.
func (t tensor) node() importer.Object {
	d, shape := dtypes[t.dtype], t.shape
	parts := d.bits / uint64(d.kind.Bits())
	if parts > 1 {
		shape = append(slices.Clip(shape), parts)
	}
	flat := parts == 0 || t.begin == t.end || len(shape) == 0 || len(shape) > mostDimensions
	if flat {
		shape = []uint64{(t.end - t.begin) / uint64(d.kind.Size())}
	}
	node := importer.Kind(d.kind)
	for _, count := range slices.Backward(shape) {
		node = importer.ArrayOf(int64(count), node)
	}
	switch {
	case d.how != "":
		return node.With("description", t.describe()+", "+d.how+".")
	case flat:
		return node.With("description", t.describe()+".")
	}
	return node
}
