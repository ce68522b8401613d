package storefile

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Keys that people use are regular. They must spread as random ones do, which at
// half load leaves 79 in 100 at home and a tag to 1 in 128.
func TestHashSpreadsRegularKeys(t *testing.T) {
	const slots, keys = 1 << 14, 1 << 13
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{4, 8, 16, 24, 40} {
		for at := 0; at+2 <= size; at += 2 {
			s := Slots{Seeds: Seeds{rng.Uint64(), rng.Uint64()}, shift: shiftFor(slots)}
			homes, tags, key := map[int]bool{}, map[byte]int{}, make([]byte, size)
			for n := range uint16(keys) {
				binary.LittleEndian.PutUint16(key[at:], n)
				hash := s.Seeds.Hash(key)
				homes[s.Home(hash)] = true
				tags[Tag(hash)]++
			}
			if len(homes) < keys*70/100 || len(tags) != 128 {
				t.Errorf("a counter at byte %d of %d gives %d homes and %d tags", at, size, len(homes), len(tags))
			}
		}
	}
}

func TestVerifyFindsEachFault(t *testing.T) {
	p, err := Compile("key", `{"TypeDef:Struct": true, "properties": {"a": "Uint8", "b": "Uint16"}}`)
	must(t, err)
	move := func(s *Slots, from, to int) {
		s.Tags[to] = s.Tags[from]
		copy(s.at(to), s.at(from))
	}
	for mention, damage := range map[string]func(c *Contents, s *Slots, used int){
		"the header counts 2": func(c *Contents, _ *Slots, _ int) { c.Header.SetCount(2) },
		"holds data":          func(_ *Contents, s *Slots, used int) { s.Tags[used] = freeTag },
		"its tag is":          func(_ *Contents, s *Slots, used int) { s.Tags[used] ^= 1 },
		"padding":             func(_ *Contents, s *Slots, used int) { s.key(used)[1] = 1 },
		"the same key":        func(_ *Contents, s *Slots, used int) { move(s, used, used^1) },
		"ends before it": func(_ *Contents, s *Slots, used int) {
			move(s, used, used^GroupSize)
			s.Tags[used] = freeTag
			clear(s.at(used))
		},
	} {
		format, c, err := Inspect(tableOf(t, p, []byte{1, 0, 2, 3}))
		must(t, err)
		must(t, format.Verify(c))
		s := format.Slots(&c)
		damage(&c, &s, slices.IndexFunc(s.Tags, func(tag byte) bool { return tag != freeTag }))
		if err := format.Verify(c); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), mention) {
			t.Errorf("the error is %v, want one about %q", err, mention)
		}
	}
}
