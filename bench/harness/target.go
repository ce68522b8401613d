package harness

import (
	"cmp"
	"fmt"
)

// A target is a claim about one contender, judged once the row is measured.
type target struct {
	of    *Contender
	judge func() verdict
}

// verdict is a line of the table. Its goal is empty where a ratio is only reported.
type verdict struct {
	figure, goal string
	met          bool
	result       string
}

// AtMost sets the target that c costs at most factor times what base does.
func (r *Row) AtMost(c *Contender, factor float64, base *Contender) {
	r.expect(c, func() verdict {
		got := ratio(c, base)
		return verdict{figure: times(got, base), goal: fmt.Sprintf("at most %g×", factor), met: got <= factor}
	})
}

// Faster sets the target that c is at least factor times as fast as base.
func (r *Row) Faster(c *Contender, factor float64, base *Contender) {
	r.expect(c, func() verdict {
		got := ratio(base, c)
		figure := fmt.Sprintf("%s× as fast as %s", digits(got), base.name)
		return verdict{figure: figure, goal: fmt.Sprintf("at least %g×", factor), met: got >= factor}
	})
}

// Ratio reports the cost of c as a multiple of that of base, with no target.
func (r *Row) Ratio(c, base *Contender) {
	r.expect(c, func() verdict { return verdict{figure: times(ratio(c, base), base)} })
}

// Within sets the target that the figure of c is at most limit, in its unit.
func (r *Row) Within(c *Contender, limit float64) {
	r.expect(c, func() verdict {
		return verdict{goal: "at most " + c.unit.format(limit), met: median(c.values) <= limit}
	})
}

// NoAlloc sets the target that the contenders allocate nothing per item.
func (r *Row) NoAlloc(contenders ...*Contender) {
	for _, c := range contenders {
		if !c.timed {
			r.Fatalf("%s is a quantity, whose allocations are not counted", c.name)
		}
		r.expect(c, func() verdict {
			n := c.allocations()
			return verdict{figure: digits(n) + " allocations", goal: "none", met: n == 0}
		})
	}
}

func (r *Row) expect(c *Contender, judge func() verdict) {
	r.targets = append(r.targets, target{c, judge})
}

// judge returns each contender's verdicts, and counts them in sum.
func (r *Row) judge(sum *Summary) map[*Contender][]verdict {
	verdicts := map[*Contender][]verdict{}
	for _, t := range r.targets {
		v := t.judge()
		if v.goal != "" && !r.Quick() {
			sum.Targets++
			v.result = "met"
			if !v.met {
				v.result = "**MISSED**"
				got := cmp.Or(v.figure, t.of.figure())
				sum.Missed = append(sum.Missed, fmt.Sprintf("%s: %s: %s, wanted %s", r.name, t.of.name, got, v.goal))
			}
		}
		verdicts[t.of] = append(verdicts[t.of], v)
	}
	return verdicts
}

// allocations is the count per item. The few that a whole sample makes, in the runtime's
// own goroutines or to open one transaction around the loop, count as none.
func (c *Contender) allocations() float64 {
	const negligible = 0.001
	if n := median(c.allocs); n >= negligible {
		return n
	}
	return 0
}

func ratio(c, base *Contender) float64 {
	ratios := make([]float64, len(c.values))
	for i, v := range c.values {
		ratios[i] = 1 // of two zeros too
		if v != base.values[i] {
			ratios[i] = v / base.values[i]
		}
	}
	return median(ratios)
}

func times(ratio float64, base *Contender) string { return digits(ratio) + "× " + base.name }
