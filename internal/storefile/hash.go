package storefile

import (
	"encoding/binary"
	"math/bits"
)

// The hash is part of the file format, and can never change.
const (
	// WordSize and BlockSize are the units in which a key is read.
	WordSize  = 8
	BlockSize = 2 * WordSize
	// golden is 2^64 divided by the golden ratio. Multiplying by it carries every bit into the top ones.
	golden = 0x9E3779B97F4A7C15
)

// Seeds is what makes a file's hash its own, so that nobody can choose keys that collide.
type Seeds struct{ a, b uint64 }

// Hash returns the hash of a key without slack.
func (s Seeds) Hash(key []byte) uint64 {
	state := s.b
	for ; len(key) >= BlockSize; key = key[BlockSize:] {
		state = s.absorb(state, binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[WordSize:]))
	}
	if len(key) > WordSize {
		state = s.absorb(state, binary.LittleEndian.Uint64(key), Word(key[WordSize:]))
	} else if len(key) > 0 {
		state = s.absorb(state, Word(key), 0)
	}
	return state * golden
}

// HashBlock is [Seeds.Hash] for a key of one block, given as its two words. It inlines.
func (s Seeds) HashBlock(first, second uint64) uint64 { return s.absorb(s.b, first, second) * golden }

// Word reads up to [WordSize] bytes as a little-endian number.
func Word(b []byte) uint64 {
	if len(b) >= WordSize {
		return binary.LittleEndian.Uint64(b)
	}
	var word uint64
	for i, c := range b {
		word |= uint64(c) << (8 * i)
	}
	return word
}

func (s Seeds) absorb(state, first, second uint64) uint64 {
	high, low := bits.Mul64(first^s.a, second^state)
	return high ^ low
}
