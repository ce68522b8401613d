package store

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func wantState(t *testing.T, s subject, want state) {
	t.Helper()
	got, err := s.read()
	must(t, err)
	if !got.equal(want) {
		t.Fatalf("the store (%d entries) differs from the model (%d)", len(got), len(want))
	}
}

func wantAlone(t *testing.T, path string) {
	t.Helper()
	if entries, err := os.ReadDir(filepath.Dir(path)); err != nil || len(entries) != 1 {
		t.Fatalf("the directory holds %v (%v), want the store alone", entries, err)
	}
}

var errAbandoned = errors.New("abandoned")

// step runs one Update that commits, fails or panics, and returns what the store should then hold.
func step(t *testing.T, s subject, random *rand.Rand, before state) (after state) {
	t.Helper()
	after = maps.Clone(before)
	defer func() {
		if r := recover(); r == errAbandoned { //nolint:errorlint // a panic's value is not wrapped
			after = before
		} else if r != nil {
			panic(r)
		}
	}()
	endings := []func() error{succeed, succeed, succeed, func() error { return errAbandoned }, func() error { panic(errAbandoned) }}
	err := s.change(random, after, 1<<random.IntN(9), endings[random.IntN(len(endings))])
	if errors.Is(err, errAbandoned) {
		return before
	}
	must(t, err)
	return after
}

func TestAgainstModel(t *testing.T) {
	for kind, open := range subjects {
		t.Run(kind, func(t *testing.T) {
			for seed := range scale(10) {
				path, random, model := tempPath(t), seeded(seed), state{}
				for range 6 {
					s, err := open(path, quick)
					must(t, err)
					for range 15 {
						model = step(t, s, random, model)
						wantState(t, s, model)
						must(t, verify(path))
					}
					must(t, s.Close())
					wantAlone(t, path)
				}
			}
		})
	}
}

// Every View must see exactly one of the committed states, whatever the writers are doing.
func TestConcurrentUse(t *testing.T) {
	for kind, open := range subjects {
		t.Run(kind, func(t *testing.T) {
			s, err := open(tempPath(t), quick)
			must(t, err)
			var mu sync.Mutex
			history := []state{{}}
			var readers sync.WaitGroup
			for range 3 {
				readers.Go(func() {
					for {
						seen, err := s.read()
						if errors.Is(err, ErrClosed) {
							return
						}
						mu.Lock()
						known := slices.ContainsFunc(history, seen.equal)
						mu.Unlock()
						if err != nil || !known {
							t.Errorf("a View saw a state that was never committed (%v)", err)
							return
						}
						runtime.Gosched()
					}
				})
			}
			random, model := seeded(1), state{}
			for range 20 + scale(100) {
				model = maps.Clone(model)
				must(t, s.change(random, model, 20, func() error {
					mu.Lock()
					defer mu.Unlock()
					history = append(history, model)
					return nil
				}))
			}
			must(t, s.Close())
			readers.Wait()
		})
	}
}

func TestUpdatesTakeTurns(t *testing.T) {
	s, err := OpenRecords[item](tempPath(t), quick)
	must(t, err)
	const writers, each = 4, 50
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for range each {
				if err := s.Update(func(tx *RecordsTx[item]) error { return tx.Append(itemOf(tx.Len())) }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	wantRows(t, s, itemsOf(0, writers*each))
	must(t, s.Close())
}

func wantRows[R Record](t *testing.T, s *Records[R], want []R) {
	t.Helper()
	must(t, s.View(func(rows []R) error {
		if !slices.Equal(rows, want) {
			t.Errorf("the store's %d records are not the %d expected", len(rows), len(want))
		}
		return nil
	}))
}
