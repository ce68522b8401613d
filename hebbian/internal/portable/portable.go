// Package portable has elementary functions that give the same bits on every processor.
//
// Those of package math are written in assembly for some processors, and compiled with fused
// multiply-adds for others. Their last bits differ, and now and then so does the float32 they round
// to. Here every product is rounded by a conversion, which forbids fusing, and what is left are
// operations that IEEE 754 defines exactly.
package portable

import "math"

const (
	// ln2High has so few bits that its product with an exponent is exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High

	// expLimit is where e**x has long left the range of a float32, and not yet that of a float64.
	expLimit = 700

	mantissaBits = 52
	exponentBias = 1023
)

// mulAdd is a*b + c with two roundings.
func mulAdd(a, b, c float64) float64 { return float64(a*b) + c }

// Exp returns e**x, to about one unit in the last place. Beyond ±700 it returns +Inf or 0.
func Exp(x float64) float64 {
	switch {
	case x < -expLimit:
		return 0
	case x > expLimit:
		return math.Inf(1)
	}
	// e**x = 2**k * e**r, where r is small enough for 14 terms of the Taylor series.
	k := math.Floor(mulAdd(x, math.Log2E, 0.5))
	r := mulAdd(k, -ln2Low, mulAdd(k, -ln2High, x))
	r2 := float64(r * r)
	r4 := float64(r2 * r2)
	// Three independent groups of terms, which the processor works on side by side.
	low := mulAdd(r2, mulAdd(r, 1.0/120, 1.0/24), mulAdd(r, 1.0/6, 1.0/2))
	middle := mulAdd(r2, mulAdd(r, 1.0/362880, 1.0/40320), mulAdd(r, 1.0/5040, 1.0/720))
	high := mulAdd(r2, mulAdd(r, 1.0/6227020800, 1.0/479001600), mulAdd(r, 1.0/39916800, 1.0/3628800))
	series := 1 + mulAdd(r2, mulAdd(r4, mulAdd(r4, high, middle), low), r)
	return float64(series * math.Float64frombits(uint64(int64(k)+exponentBias)<<mantissaBits))
}

// Log returns the natural logarithm of a positive, finite x, to a few units in the last place.
func Log(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = fraction+fraction, exponent-1
	}
	// log(fraction) = 2 * (s + s**3/3 + s**5/5 + ...)
	const lastPower = 23
	s := (fraction - 1) / (fraction + 1)
	s2, sum := float64(s*s), 0.0
	for power := float64(lastPower); power > 0; power -= 2 {
		sum = mulAdd(sum, s2, 2/power)
	}
	k := float64(exponent)
	return mulAdd(k, ln2High, mulAdd(k, ln2Low, float64(s*sum)))
}

// Pow returns x**y for a positive, finite x, far more exactly than a float32 can tell.
func Pow(x, y float64) float64 { return Exp(float64(y * Log(x))) }
