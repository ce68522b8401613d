package coax

import (
	"math"
	"unicode/utf16"
	"unicode/utf8"
)

// The hashing is part of the format: it decides in which slot a reader looks.
const (
	fnvOffsetBasis uint64 = 0xCBF29CE484222325
	fnvPrime       uint64 = 0x100000001B3
	pairMultiplier uint64 = 0x9E3779B97F4A7C15
	edgeMultiplier uint64 = 0x517CC1B727220A95
)

// NoHash is what Hash returns for text that the format cannot hold. No tag hashes to it.
const NoHash = 0

// Hash returns the hash of a tag, or NoHash if it is not UTF-8 or is too long for its length prefix.
func Hash(tag string) int64 {
	h := fnvOffsetBasis
	var seen byte
	for i := range len(tag) {
		seen |= tag[i]
		h = (h ^ uint64(tag[i])) * fnvPrime
	}
	// The bytes of ASCII text are its UTF-16 code units.
	if seen >= utf8.RuneSelf || len(tag) > math.MaxInt32 {
		return hashUnits(tag)
	}
	return int64(max(h, NoHash+1))
}

func hashUnits(tag string) int64 {
	if len(tag) > math.MaxInt32 || !utf8.ValidString(tag) {
		return NoHash
	}
	h := fnvOffsetBasis
	var units [2]uint16
	for _, r := range tag {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			h = (h ^ uint64(unit)) * fnvPrime
		}
	}
	return int64(max(h, NoHash+1))
}
