package codec

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestDecimalAgreesWithStrconv(t *testing.T) {
	values := []uint64{math.MaxUint64, math.MaxInt64, math.MaxInt64 + 1}
	for power := uint64(1); power < 1e19; power *= 10 {
		values = append(values, power*10-1, power*10, power*10+1)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for lane := range uint64(1e4) { // every value of four digits, in both halves of a word
		values = append(values, lane, lane*1e4+9999-lane, rng.Uint64()>>rng.IntN(64))
	}
	for _, n := range values {
		if got := string(appendUnsigned([]byte("x"), n)); got != "x"+strconv.FormatUint(n, 10) {
			t.Errorf("%d is %s", n, got)
		}
		for _, signed := range []int64{int64(n), -int64(n)} {
			if got := string(appendSigned(nil, signed)); got != strconv.FormatInt(signed, 10) {
				t.Errorf("%d is %s", signed, got)
			}
		}
	}
}
