package testkit

import (
	"encoding/json"
	"math/big"
	"strings"
)

// SameJSON reports whether two texts are valid JSON for one value. The order of
// keys counts, numbers compare exactly, and zero has a sign.
func SameJSON(a, b string) bool {
	if !json.Valid([]byte(a)) || !json.Valid([]byte(b)) {
		return false
	}
	left, right := json.NewDecoder(strings.NewReader(a)), json.NewDecoder(strings.NewReader(b))
	left.UseNumber()
	right.UseNumber()
	for {
		x, end := left.Token()
		y, otherEnd := right.Token()
		if end != nil || otherEnd != nil {
			return end != nil && otherEnd != nil
		}
		if exact(x) != exact(y) {
			return false
		}
	}
}

// exact gives a number one spelling.
func exact(token json.Token) json.Token {
	number, ok := token.(json.Number)
	if !ok {
		return token
	}
	if value, _ := new(big.Rat).SetString(string(number)); value.Sign() != 0 {
		return json.Number(value.String())
	}
	return number[:1]
}
