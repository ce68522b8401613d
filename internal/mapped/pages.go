package mapped

import (
	"iter"
	"os"
	"slices"
)

const (
	// pageSize is the unit in which changes are tracked. It divides every system's page size.
	pageSize = 4096
	wordBits = 64
)

var systemPageSize = os.Getpagesize()

// span is a half-open range of bytes.
type span struct{ start, end int }

func (s span) of(data []byte) []byte { return data[s.start:s.end] }

// pageSet is a set of pages. The bits answer "is it in?" at once, and the list
// lets a commit's cost follow the size of the set and not that of the file.
type pageSet struct {
	bits  []uint64
	pages []int
}

// holds reports whether the n bytes at offset lie in one page that is in the set.
func (s *pageSet) holds(offset, n int) bool {
	page := uint(offset) / pageSize
	word := page / wordBits
	return word < uint(len(s.bits)) && s.bits[word]&(1<<(page%wordBits)) != 0 && uint(offset)%pageSize+uint(n) <= pageSize
}

func (s *pageSet) add(offset, n int) {
	last := (offset + n - 1) / pageSize
	if missing := last/wordBits + 1 - len(s.bits); missing > 0 {
		s.bits = append(s.bits, make([]uint64, missing)...)
	}
	for page := offset / pageSize; page <= last; page++ {
		if !s.holds(page*pageSize, 1) {
			s.bits[page/wordBits] |= 1 << (page % wordBits)
			s.pages = append(s.pages, page)
		}
	}
}

func (s *pageSet) clear() {
	for _, page := range s.pages {
		s.bits[page/wordBits] = 0
	}
	s.pages = s.pages[:0]
}

// runs yields the bytes below limit of each run of adjacent pages, in ascending order.
func (s *pageSet) runs(limit int) iter.Seq[span] {
	return func(yield func(span) bool) {
		slices.Sort(s.pages)
		for rest := s.pages; len(rest) > 0 && rest[0]*pageSize < limit; {
			n := 1
			for n < len(rest) && rest[n] == rest[0]+n {
				n++
			}
			start := rest[0] * pageSize
			if !yield(span{start, start + min(n*pageSize, limit-start)}) {
				return
			}
			rest = rest[n:]
		}
	}
}
