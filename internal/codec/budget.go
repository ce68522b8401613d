package codec

import "fmt"

// Work follows the size of the input, except where values share bytes or take
// none. These limits keep it so there too.
const (
	// Amplification is how many times its size an input may be read or written.
	Amplification = 64
	// ReadAllowance comes on top of that in reading, in bytes.
	ReadAllowance = 16 << 20
	// WriteAllowance comes on top of that in writing, in bytes.
	WriteAllowance = 256 << 20
)

// A budget pays for the bytes reached through at and offset-indirect, and for
// the values in array elements that take no bytes.
type budget struct {
	limit, spent int64
	visits       int64 // values read so far
}

func newBudget(inputSize int64) budget {
	return budget{limit: ReadAllowance + Amplification*inputSize}
}

func (b *budget) covers(cost int64) bool { return cost <= b.limit-b.spent }

func (b *budget) spend(cost, offset int64) error {
	if !b.covers(cost) {
		return b.exceeded(offset)
	}
	b.spent += cost
	return nil
}

func (b *budget) exceeded(offset int64) error {
	return fault(offset,
		fmt.Sprintf("values that add up to no more than the limit of %d times the input plus %d MiB", Amplification, ReadAllowance>>20),
		"more, in values that share bytes or take none")
}
