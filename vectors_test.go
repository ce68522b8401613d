package offsetmap_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/offsetmap/offsetmap"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

func TestLayoutVectors(t *testing.T) {
	for _, v := range testkit.LayoutVectors(t) {
		t.Run(v.Name, func(t *testing.T) {
			m, err := offsetmap.Compute(v.Schema)
			if class := errorClass(err); class != v.Error {
				t.Fatalf("error class %q, want %q: %v", class, v.Error, err)
			}
			if err != nil {
				t.Log(err)
				return
			}
			if v.Set != nil {
				if m, err = m.With(v.Set); err != nil {
					t.Fatal(err)
				}
			}
			checkMap(t, m, v)
		})
	}
}

// errorClass names the classes in err as the vectors do.
func errorClass(err error) string {
	class := ""
	if _, ok := errors.AsType[*offsetmap.SchemaError](err); ok {
		class += "schema"
	}
	if _, ok := errors.AsType[*offsetmap.OffsetError](err); ok {
		class += "offset"
	}
	if err != nil && class == "" {
		return "other"
	}
	return class
}

func checkMap(t *testing.T, m *offsetmap.Map, want testkit.LayoutVector) {
	t.Helper()
	size := int64(-1)
	if want.Size != nil {
		size = *want.Size
	}
	if m.TotalSize() != size || m.Align() != want.Align {
		t.Errorf("size %d and alignment %d, want %d and %d", m.TotalSize(), m.Align(), size, want.Align)
	}
	var leaves []testkit.Leaf
	for path, r := range m.All() {
		leaves = append(leaves, testkit.Leaf{Path: path, Start: r.Start, End: r.End})
		if got, ok := m.Get(path); !ok || got != r {
			t.Errorf("Get(%q) = %v, %t; All gave %v", path, got, ok, r)
		}
	}
	if diff := cmp.Diff(want.Fields, leaves, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("leaves (-want +got):\n%s", diff)
	}
}
