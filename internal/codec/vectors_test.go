package codec_test

import (
	"encoding/hex"
	"errors"
	"testing"

	"github.com/offsetmap/offsetmap/internal/codec"
	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

func TestVectors(t *testing.T) {
	for _, c := range testkit.DataVectors(t) {
		t.Run(c.Name, func(t *testing.T) {
			root := compile(t, string(c.Schema))
			var err error
			switch {
			case c.Error == "":
				if got := dump(t, root, unhex(t, c.Hex), ""); !sameJSON(t, got, string(c.Value)) {
					t.Errorf("read %s, want %s", got, c.Value)
				}
				for _, input := range [][]byte{c.Value, c.Input} {
					if input == nil {
						continue
					}
					if got := hex.EncodeToString(encode(t, root, string(input))); got != c.Hex {
						t.Errorf("wrote %s as %s, want %s", input, got, c.Hex)
					}
				}
				return
			case c.Input != nil:
				_, err = codec.Encode(root, "", c.Input)
			default:
				err = codec.Source{Root: root, Data: unhex(t, c.Hex)}.Check()
			}
			t.Log(err)
			if _, ok := errors.AsType[*diag.DataError](err); !ok {
				t.Errorf("got %v, want a data error", err)
			}
		})
	}
}
