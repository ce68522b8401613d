package support

import "math"

// xChoice is a variant's name in the schema, and the discriminator that selects it, which is
// zero if it has none of its own.
type xChoice[T any] struct {
	name string
	tag  T
}

func xKeyOf[T any](variants []xChoice[T], which int) string {
	if which < 0 || which >= len(variants) {
		which = 0
	}
	return variants[which].name
}

// xVote puts the first variant that is set in which, and makes that negative at the second.
func xVote[V ~int](which *V, variant V, set bool) {
	if set && *which == 0 {
		*which = variant
	} else if set {
		*which = math.MinInt
	}
}

// xLoaded returns a copy of the active variant.
func xLoaded[V any, T interface{ Load() V }](variant T, _ bool) *V {
	value := variant.Load()
	return &value
}
