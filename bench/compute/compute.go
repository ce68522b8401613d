// Package compute measures how the cost of laying out a schema grows.
package compute

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/offsetmap/offsetmap"
	"github.com/offsetmap/offsetmap/bench/harness"
)

// Suite declares the rows.
func Suite(s *harness.Suite) {
	fields := harness.Pick(s, 10_000, 20)
	for _, form := range []struct{ name, node string }{
		{"as objects", `{"TypeDef:%s": true}`},
		{"as shorthand", `"%s"`},
	} {
		s.Row("10,000 fields "+form.name, func(r *harness.Row) {
			text := flat(fields, form.node)
			r.AtMost(computing(r, "Compute", text), 3, r.Loop("encoding/json", func(n int) {
				for range n {
					var tree any
					r.Check(json.Unmarshal(text, &tree))
				}
			}))
		})
	}
	for _, n := range []int{fields / 10, fields} {
		s.Row(fmt.Sprintf("ten times %d fields", n), func(r *harness.Row) {
			const node = `{"TypeDef:%s": true}`
			compare(r, "the larger", flat(10*n, node), 12, "the smaller", flat(n, node))
		})
	}
	s.Row("array length", func(r *harness.Row) {
		compare(r, "a billion elements", array(1e9), 1.1, "ten elements", array(10))
	})
	s.Row("Get", func(r *harness.Row) {
		r.Ratio(getting(r, 10*fields), getting(r, 10))
	})
	for _, c := range pastLimits {
		s.Row("refusing "+c.name, func(r *harness.Row) { refusing(r, c.schema(harness.Pick(s, 1, 0))) })
	}
}

func compute(r *harness.Row, text []byte) *offsetmap.Map {
	m, err := offsetmap.Compute(text)
	r.Check(err)
	return m
}

func computing(r *harness.Row, name string, text []byte) *harness.Contender {
	return r.Loop(name, func(n int) {
		for range n {
			compute(r, text)
		}
	})
}

// compare sets a target for both the time and the memory of one schema against another.
func compare(r *harness.Row, name string, text []byte, factor float64, baseName string, base []byte) {
	memory := func(name string, text []byte) *harness.Contender {
		return r.Quantity(name+", allocated", harness.Bytes, func() float64 {
			return harness.Allocated(func() { compute(r, text) })
		})
	}
	r.AtMost(computing(r, name, text), factor, computing(r, baseName, base))
	r.AtMost(memory(name, text), factor, memory(baseName, base))
}

func getting(r *harness.Row, fields int) *harness.Contender {
	m, last := compute(r, flat(fields, `"%s"`)), fmt.Sprintf("field%d", fields-1)
	return r.Loop(fmt.Sprintf("%d fields", fields), func(n int) {
		for range n {
			if _, ok := m.Get(last); !ok {
				r.Fatalf("%s is missing", last)
			}
		}
	})
}

func refusing(r *harness.Row, text []byte) {
	refuse := func() {
		if _, err := offsetmap.Compute(text); err == nil || !strings.Contains(err.Error(), "limit") {
			r.Fatalf("the schema was not refused for a limit: %v", err)
		}
	}
	r.Rounds(3)
	r.Within(r.Once("time", func(timed func(func())) { timed(refuse) }), float64(time.Second))
	r.Within(r.Quantity("peak heap", harness.Bytes, func() float64 { return harness.PeakHeap(refuse) }), 256<<20)
}
