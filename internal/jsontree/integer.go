package jsontree

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Integer is a whole number of up to 64 bits and a sign, so it holds any int64
// or uint64.
type Integer struct {
	Magnitude uint64
	Negative  bool // never set for zero
}

// IntegerOf converts n.
func IntegerOf(n int64) Integer {
	if n < 0 {
		return Integer{Magnitude: -uint64(n), Negative: true}
	}
	return Integer{Magnitude: uint64(n)}
}

// Int64 returns n, and whether it fits.
func (n Integer) Int64() (int64, bool) {
	if n.Negative {
		return -int64(n.Magnitude), n.Magnitude <= -math.MinInt64
	}
	return int64(n.Magnitude), n.Magnitude <= math.MaxInt64
}

// Integer returns a number's exact value. It fails with strconv.ErrRange if
// that needs over 64 bits, and with strconv.ErrSyntax if v is no whole number.
// 16.0 and 1e3 are whole.
func (v Value) Integer() (Integer, error) {
	if v.Kind() != Number {
		return Integer{}, strconv.ErrSyntax
	}
	text, negative := strings.CutPrefix(v.raw(), "-")
	if strings.ContainsAny(text, ".eE") {
		var err error
		if text, err = wholeDigits(text); err != nil {
			return Integer{}, err
		}
	}
	return parseDigits(text, 10, negative)
}

// wholeDigits rewrites a number with a fraction or an exponent as plain digits.
func wholeDigits(number string) (string, error) {
	const mostDigits = 20 // of a uint64

	mantissa, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return "0", nil
	}
	zeros, _ := strconv.ParseInt(exponent, 10, 32) // 0 if absent, clamped if huge
	zeros += int64(len(whole) - len(digits))
	switch {
	case zeros < 0:
		return "", strconv.ErrSyntax
	case zeros > mostDigits:
		return "", strconv.ErrRange
	}
	return digits + strings.Repeat("0", int(zeros)), nil
}

// ParseInteger reads decimal or 0x digits after an optional minus sign. It
// fails as Value.Integer does.
func ParseInteger(text string) (Integer, error) {
	text, negative := strings.CutPrefix(text, "-")
	for _, prefix := range []string{"0x", "0X"} {
		if digits, ok := strings.CutPrefix(text, prefix); ok {
			return parseDigits(digits, 16, negative)
		}
	}
	return parseDigits(text, 10, negative)
}

func parseDigits(digits string, base int, negative bool) (Integer, error) {
	magnitude, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return Integer{Negative: negative}, errors.Unwrap(err)
	}
	return Integer{Magnitude: magnitude, Negative: negative && magnitude != 0}, nil
}
