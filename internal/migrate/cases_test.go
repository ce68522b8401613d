package migrate

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

const (
	abc      = `"A":{@Struct,"properties":{"x":"Uint8"}},"B":{@Struct,"properties":{"y":"Uint16"}}`
	byteTag  = `"discriminator":{"kind":"byte"}`
	fieldTag = `"discriminator":{"kind":"field","name":"k"}`
)

// A migration gives want. If lose is set it is refused with a message that has
// refusal in it, until that path may be lost. If only refusal is, for good.
var cases = []struct{ name, from, to, value, want, lose, refusal string }{
	{name: "reorder, widen, rename and swap bytes",
		from:  `"a":"Int8","b":"Uint32","c":"Float16"`,
		to:    `"c":"Float64","z":{@Int64,"formerly":"b"},"a":"Int32";"endian":"big"`,
		value: `{"a":-128,"b":4294967295,"c":0.333251953125}`, want: `{"c":0.333251953125,"z":4294967295,"a":-128}`},
	{name: "trade names",
		from: `"a":"Uint8","b":"Uint8"`, to: `"a":{@Uint8,"formerly":"b"},"b":{@Uint8,"formerly":"a"}`,
		value: `{"a":1,"b":2}`, want: `{"a":2,"b":1}`},
	{name: "new fields",
		from: `"a":"Uint8"`,
		to: `"m":{@Bytes,"length":2,"const":"cafe"},"a":"Uint8","d":{@Float32,"default":1.5},"z":"Int16","t":{@String,"maxLength":4,"default":"hi"},
			"s":{@Struct,"properties":{"in":{@Uint8,"default":9},"no":"Boolean"}},"v":{@Array,"count":2,"items":{@Uint8,"const":4}},
			"u":{@Union,` + byteTag + `,"mapping":{"7":"A","8":"B"}},"crc":{@Uint32,"checksum":{"algorithm":"crc32c","from":"m","through":"u"}};"$defs":{` + abc + `}`,
		value: `{"a":1}`, want: `{"a":1,"z":0,"s":{"no":false},"v":[4,4],"u":{"7":{"x":0}}}`},
	{name: "new fields of variable size",
		from: `"n":"Uint8"`,
		to: `"n":"Uint8","v":{@Array,"count":"n","items":"Uint8"},"b":{@Bytes,"length":"n"},"s":"String","r":{@Record,"values":"Uint8"},
			"no":{@Uint8,"if":"n == 0"},"yes":{@Uint8,"if":"n == 2","default":3},"end":{@Uint8,"if":"*"};"mode":"packed"`,
		value: `{"n":2}`, want: `{"n":2,"v":[0,0],"b":"0000","s":"","r":{},"yes":3}`},
	{name: "a new field that cannot be zero",
		from: `"a":"Uint8"`, to: `"a":"Uint8","b":{@Uint8,"minimum":1}`, value: `{"a":1}`, refusal: `b: the new field needs a "default", since it must be at least 1`},
	{name: "a field carved out of reserved space",
		from: `"a":"Uint8","spare":{@Uint64,"reserved":true}`, to: `"a":"Uint8","b":{@Uint32,"default":5},"spare":{@Bytes,"length":4,"reserved":true}`,
		value: `{"a":1}`, want: `{"a":1,"b":5}`},
	{name: "reserved space that holds something",
		from: `"spare":{@Uint8,"reserved":true}`, to: `"b":"Uint8"`, value: `{"spare":1}`, want: `{"b":0}`, lose: "spare", refusal: "found 1"},
	{name: "a field that becomes reserved",
		from: `"a":"Uint8"`, to: `"a":{@Uint8,"reserved":true}`, value: `{"a":1}`, want: `{}`, lose: "a", refusal: noData},
	{name: "dropped fields without data",
		from: `"m":{@Uint8,"const":7},"a":"Uint8","z":"Float32","t":{@String,"maxLength":3},"crc":{@Uint32,"checksum":{"algorithm":"crc32","from":"m","through":"t"}}`,
		to:   `"a":"Uint8"`, value: `{"a":1,"z":0,"t":""}`, want: `{"a":1}`},
	{name: "a dropped field deep inside",
		from:  `"v":{@Array,"count":2,"items":{@Struct,"properties":{"a":"Uint8","b":"Uint8"}}}`,
		to:    `"v":{@Array,"count":2,"items":{@Struct,"properties":{"a":"Uint8"}}}`,
		value: `{"v":[{"a":1,"b":0},{"a":2,"b":3}]}`, want: `{"v":[{"a":1},{"a":2}]}`, lose: "v[].b", refusal: "v[1].b: at byte 3"},
	{name: "a dropped list of zeros",
		from: `"a":"Uint8","v":{@Array,"items":"Uint8"}`, to: `"a":"Uint8"`, value: `{"a":1,"v":[0]}`, want: `{"a":1}`, lose: "v", refusal: "found an element"},
	{name: "a dropped union",
		from: `"a":"Uint8","u":{@Union,` + byteTag + `,"mapping":{"0":"A","1":"B"}};"$defs":{` + abc + `}`, to: `"a":"Uint8"`,
		value: `{"a":1,"u":{"1":{"y":0}}}`, want: `{"a":1}`, lose: "u", refusal: "the discriminator 1"},
	{name: "narrower, and it fits", from: `"a":"Int64","b":"Uint64"`, to: `"a":"Int8","b":"Int8"`, value: `{"a":-128,"b":127}`, want: `{"a":-128,"b":127}`},
	{name: "too large", from: `"a":"Uint64"`, to: `"a":"Int64"`, value: `{"a":9223372036854775808}`, want: `{"a":9223372036854775807}`,
		lose: "a", refusal: "expected an integer from -9223372036854775808 to 9223372036854775807 for the new Int64, found 9223372036854775808"},
	{name: "too small", from: `"a":"Int16"`, to: `"a":"Int8"`, value: `{"a":-129}`, want: `{"a":-128}`, lose: "a", refusal: "found -129"},
	{name: "negative", from: `"a":"Int8"`, to: `"a":"Uint64"`, value: `{"a":-1}`, want: `{"a":0}`, lose: "a", refusal: "found -1"},
	{name: "past a new maximum", from: `"a":"Uint8"`, to: `"a":{@Uint8,"maximum":9}`, value: `{"a":10}`, want: `{"a":9}`, lose: "a", refusal: "at most 9"},
	{name: "a float that rounds", from: `"a":"Float64"`, to: `"a":"Float32"`, value: `{"a":0.1}`, want: `{"a":0.1}`, lose: "a", refusal: "Float32 holds exactly"},
	{name: "a float that overflows", from: `"a":"Float32"`, to: `"a":"Float16"`, value: `{"a":-1e9}`, want: `{"a":-65504}`, lose: "a", refusal: "holds exactly"},
	{name: "special floats", from: `"a":"Float64","b":"Float64"`, to: `"a":"Float16","b":"Float32"`, value: `{"a":"NaN","b":"-Infinity"}`, want: `{"a":"NaN","b":"-Infinity"}`},
	{name: "integers and floats", from: `"a":"Int32","b":"Float32","c":"Boolean"`, to: `"a":"Float64","b":"Int8","c":"Uint16"`,
		value: `{"a":-2147483648,"b":-3,"c":true}`, want: `{"a":-2147483648,"b":-3,"c":1}`},
	{name: "an integer that a float rounds", from: `"a":"Uint64"`, to: `"a":"Float64"`, value: `{"a":18446744073709551615}`, want: `{"a":18446744073709551616}`, lose: "a", refusal: "exactly"},
	{name: "a fraction", from: `"a":"Float64"`, to: `"a":"Uint8"`, value: `{"a":2.5}`, want: `{"a":2}`, lose: "a", refusal: "found 2.5"},
	{name: "a huge float", from: `"a":"Float64"`, to: `"a":"Uint64"`, value: `{"a":1e30}`, want: `{"a":18446744073709551615}`, lose: "a", refusal: "found 1e+30"},
	{name: "names keep their meaning",
		from:  `"e":{@Enum,"enum":["a","b"]},"i":{@Uint8,"names":{"x":1}},"j":{@Enum,"enum":["a","b"]}`,
		to:    `"e":{@Enum,"enum":["c","b","a"]},"i":{@Uint8,"names":{"x":2}},"j":{@Uint8,"names":{"b":9}}`,
		value: `{"e":"a","i":"x","j":"b"}`, want: `{"e":"a","i":"x","j":"b"}`},
	{name: "a name that is gone", from: `"e":{@Enum,"enum":["a","b"]}`, to: `"e":{@Enum,"enum":["a","c","d"],"default":"d"}`,
		value: `{"e":"b"}`, want: `{"e":"d"}`, lose: "e", refusal: `expected a name that the new Enum has, found "b"`},
	{name: "a number that a name has moved to", from: `"i":{@Uint8,"names":{"x":1}}`, to: `"i":{@Uint8,"names":{"x":2}}`,
		value: `{"i":2}`, want: `{"i":0}`, lose: "i", refusal: "another of the old names"},
	{name: "runs of bits move", from: `"f":{@Uint8,"bits":{"a":1,"b":2}}`, to: `"f":{@Uint16,"bits":{"b":9,"n":1,"a":1}}`,
		value: `{"f":{"a":1,"b":2}}`, want: `{"f":{"a":1,"b":2}}`},
	{name: "a run of bits is dropped", from: `"f":{@Uint8,"bits":{"a":1,"b":2}}`, to: `"f":{@Uint8,"bits":{"b":2}}`,
		value: `{"f":{"a":1,"b":2}}`, want: `{"f":{"b":2}}`, lose: "f", refusal: "no bits set outside"},
	{name: "a const changes", from: `"v":{@Uint8,"const":1}`, to: `"v":{@Uint8,"const":2}`, value: `{}`, want: `{}`},
	{name: "a value becomes const", from: `"v":"Uint8"`, to: `"v":{@Uint8,"const":2}`, value: `{"v":1}`, want: `{}`, lose: "v", refusal: "the new const, 2"},
	{name: "text and bytes change their room",
		from:  `"s":{@String,"maxLength":9},"b":{@Bytes,"length":2},"c":{@Bytes,"length":4},"d":{@Bytes,"length":4}`,
		to:    `"s":{@String,"length":2},"b":{@Bytes,"length":3},"c":{@Bytes,"length":2},"d":{@String,"maxLength":4}`,
		value: `{"s":"é","b":"0102","c":"01000000","d":"68690000"}`, want: `{"s":"é","b":"010200","c":"0100","d":"hi"}`},
	{name: "text is cut between characters", from: `"s":{@String,"maxLength":9}`, to: `"s":{@String,"maxLength":2}`,
		value: `{"s":"aé"}`, want: `{"s":"a"}`, lose: "s", refusal: "at most 2 bytes"},
	{name: "text with a zero byte", from: `"s":"String"`, to: `"s":{@String,"maxLength":9}`, value: `{"s":"a\u0000b"}`, want: `{"s":"a"}`, lose: "s", refusal: "zero byte"},
	{name: "another family of kinds", from: `"a":{@String,"maxLength":2}`, to: `"a":{@Uint8,"default":4}`,
		value: `{"a":"7"}`, want: `{"a":4}`, lose: "a", refusal: "a: there is no conversion from String to Uint8"},
	{name: "arrays grow and shrink",
		from: `"v":{@Array,"count":2,"items":"Uint8"},"w":{@Array,"count":3,"items":"Uint8"}`, to: `"v":{@Array,"count":3,"items":"Uint16"},"w":{@Array,"count":1,"items":"Uint8"}`,
		value: `{"v":[1,2],"w":[3,0,0]}`, want: `{"v":[1,2,0],"w":[3]}`},
	{name: "an array loses an element", from: `"v":{@Array,"count":2,"items":"Uint8"}`, to: `"v":{@Array,"count":1,"items":"Uint8"}`,
		value: `{"v":[1,2]}`, want: `{"v":[1]}`, lose: "v[]", refusal: "v[1]"},
	{name: "a list becomes a fixed array", from: `"v":{@Array,"items":"Uint8"}`, to: `"v":{@Array,"count":2,"items":"Uint8"}`,
		value: `{"v":[1]}`, want: `{"v":[1,0]}`, lose: "v", refusal: "exactly 2 elements"},
	{name: "bytes lose their length", from: `"b":"Bytes"`, to: `"b":{@Bytes,"length":2}`, value: `{"b":"01"}`, want: `{"b":"0100"}`, lose: "b", refusal: "exactly 2 bytes"},
	{name: "a count that another field contradicts", from: `"n":"Uint8","v":{@Array,"items":"Uint8"}`, to: `"n":"Uint8","v":{@Array,"count":"n","items":"Uint8"}`,
		value: `{"n":3,"v":[1]}`, refusal: "the 3 elements of its count"},
	{name: "a count follows its array",
		from: `"n":"Uint8","v":{@Array,"count":"n","items":"Uint8"}`, to: `"n":"Uint8","v":{@Array,"count":"n","maxItems":1,"items":"Uint8"}`,
		value: `{"v":[1,0]}`, want: `{"v":[1]}`, lose: "v", refusal: "at most 1 elements"},
	{name: "a count becomes a prefix, and a prefix a count",
		from: `"n":"Uint8","v":{@Array,"count":"n","items":"Uint8"},"s":"String";"mode":"packed"`, to: `"v":{@Array,"items":"Uint8"},"m":"Uint16","s":{@String,"length":"m"};"mode":"packed"`,
		value: `{"v":[1,2],"s":"abc"}`, want: `{"v":[1,2],"s":"abc"}`},
	{name: "a length follows what it holds",
		from:  `"n":"Uint8","w":{@Struct,"length":"n","properties":{"v":{@Array,"count":"*","items":"Uint8"}}}`,
		to:    `"n":"Uint8","w":{@Struct,"length":"n","properties":{"v":{@Array,"count":"*","items":"Uint32"}}}`,
		value: `{"w":{"v":[1,2]}}`, want: `{"n":8,"w":{"v":[1,2]}}`},
	{name: "encodings change",
		from:  `"s":"String","r":{@Record,"values":"Uint8"},"v":{@Array,"items":"Int8","encoding":"offset-indirect"}`,
		to:    `"v":{@Array,"items":"Int64"},"s":{@String,"encoding":"offset-indirect"},"r":{@Record,"values":"Uint16","maxLength":40}`,
		value: `{"s":"abc","r":{"k\"":1,"":2},"v":[-1,2]}`, want: `{"s":"abc","r":{"k\"":1,"":2},"v":[-1,2]}`},
	{name: "variants keep their meaning",
		from:  `"k":"Uint8","u":{@Union,` + fieldTag + `,"mapping":{"first":"A","second":"B"}};"$defs":{` + abc + `}`,
		to:    `"k":"Uint16","u":{@Union,` + fieldTag + `,"mapping":{"other":{"$ref":"B","formerly":"second"},"first":"A"}};"$defs":{` + abc + `}`,
		value: `{"u":{"second":{"y":5}}}`, want: `{"k":0,"u":{"other":{"y":5}}}`},
	{name: "a discriminator moves",
		from:  `"k":"Uint8","u":{@Union,` + fieldTag + `,"mapping":{"1":"A","2":"B"}};"$defs":{` + abc + `}`,
		to:    `"u":{@Union,` + byteTag + `,"mapping":{"1":"A","2":"B"}};"$defs":{` + abc + `}`,
		value: `{"u":{"2":{"y":5}}}`, want: `{"u":{"2":{"y":5}}}`},
	{name: "a variant is gone",
		from:  `"u":{@Union,` + byteTag + `,"mapping":{"1":"A","2":"B"}};"$defs":{` + abc + `}`,
		to:    `"u":{@Union,` + byteTag + `,"mapping":{"1":"A"}};"$defs":{` + abc + `}`,
		value: `{"u":{"2":{"y":5}}}`, refusal: `expected a variant that the new layout has, found "2"`},
	{name: "a field grows into one with at",
		from: `"a":"Uint8","b":{@Uint8,"at":1}`, to: `"a":"Uint16","b":{@Uint8,"at":1}`, value: `{"a":1,"b":2}`, refusal: "an overlapping field"},
}

func TestCases(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			from, to := root(t, c.from), root(t, c.to)
			// One record is rebuilt, and several go through a program.
			for _, copies := range []int{1, 3} {
				if copies > 1 && (!from.Static() || !to.Static()) {
					continue
				}
				data := bytes.Repeat(encode(t, from, c.value), copies)
				got, err := run(from, to, data)
				if c.refusal != "" {
					if err == nil || !strings.Contains(err.Error(), c.refusal) {
						t.Fatalf("got the error %v, want %q in it", err, c.refusal)
					}
					if loss, ok := errors.AsType[*LossError](err); ok && loss.Lose != c.lose {
						t.Errorf("the error says to lose %q, want %q", loss.Lose, c.lose)
					}
					if c.lose == "" {
						if _, err := run(from, to, data, Everything); err == nil {
							t.Error("allowing loss lifted the refusal")
						}
						continue
					}
					got, err = run(from, to, data, c.lose)
				}
				if want := bytes.Repeat(encode(t, to, c.want), copies); err != nil || !bytes.Equal(got, want) {
					t.Errorf("%d copies: got %x, %v, want %x", copies, got, err, want)
				}
			}
		})
	}
}
