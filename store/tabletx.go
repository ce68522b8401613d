package store

import (
	"cmp"
	"errors"
	"iter"

	"github.com/offsetmap/offsetmap/internal/storefile"
)

var errChangedInLoop = errors.New("a loop over a table's All added a key, or deleted one other than the current one")

// Update calls fn and commits its changes, unless it fails or panics.
func (t *Table[K, V]) Update(fn func(tx *TableTx[K, V]) error) error {
	tx := &t.tx
	return t.file.Update(&tx.file, func() error {
		defer func() {
			tx.reader.unload()
			tx.err = nil
		}()
		tx.reader.load(tx.file.Format, &tx.file.Contents)
		if err := fn(tx); err != nil || tx.err != nil {
			return cmp.Or(err, t.file.Blame(tx.err))
		}
		tx.file.SetCount(tx.reader.count)
		return nil
	})
}

// TableTx reads and changes a [Table] inside an Update. It is not safe for concurrent use.
type TableTx[K, V Record] struct {
	reader TableReader[K, V]
	file   storefile.Tx
	err    error
	// moves counts the keys added and deleted, and vacated is the slot of the last deleted.
	moves, vacated int
}

// Len returns the number of keys.
func (tx *TableTx[K, V]) Len() int { return tx.reader.count }

// Get returns a copy of a key's value, and whether the key is there.
func (tx *TableTx[K, V]) Get(key K) (V, bool) {
	value, _, ok := tx.reader.find(&key)
	return *value, ok
}

// Put sets a key's value. It fails if the file cannot grow, and then so does the Update.
func (tx *TableTx[K, V]) Put(key K, value V) error {
	r := &tx.reader
	stored, hash, ok := r.find(&key)
	if !ok {
		i, err := tx.claim(hash)
		if err != nil {
			return err
		}
		*r.keyAt(i), stored = key, r.valueAt(i)
	}
	*stored = value
	tx.file.Touch(r.offsetOf(stored), r.slots.Stride)
	return nil
}

// claim takes a free slot for a new key.
func (tx *TableTx[K, V]) claim(hash uint64) (slot int, err error) {
	if tx.file.Over() {
		return 0, errTxOver
	}
	r := &tx.reader
	if tx.err == nil && r.slots.Crowded(r.count) {
		if tx.err = tx.file.Grow(); tx.err == nil {
			r.slots = tx.file.Slots(&tx.file.Contents)
		}
	}
	if tx.err == nil {
		slot, tx.err = tx.file.Claim(&r.slots, hash)
	}
	if tx.err == nil {
		r.count++
		tx.moves, tx.vacated = tx.moves+1, -1
	}
	return slot, tx.err
}

// Delete removes a key, and reports whether it was there.
func (tx *TableTx[K, V]) Delete(key K) bool {
	r := &tx.reader
	stored, _, ok := r.find(&key)
	if !ok {
		return false
	}
	if r.count--; r.count < 0 {
		tx.err = storefile.ErrUncounted
	}
	tx.moves, tx.vacated = tx.moves+1, r.offsetOf(stored)/r.slots.Stride
	tx.file.Vacate(&r.slots, tx.vacated)
	return true
}

// All yields each key and value once. The loop may change the value of any key
// and may delete the current one. Adding a key or deleting another moves keys
// under the loop, so if it then goes on, it is ended and the Update fails.
func (tx *TableTx[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		r := &tx.reader
		if tx.file.Over() {
			return
		}
		// From here, a deletion only ever pulls in keys that are still to come.
		i, err := r.slots.Start()
		for left := r.slots.Capacity(); left > 0 && err == nil; {
			before := tx.moves
			if r.slots.Used(i) && !yield(*r.keyAt(i), *r.valueAt(i)) {
				return
			}
			if tx.moves == before {
				i, left = (i+1)&(r.slots.Capacity()-1), left-1
			} else if tx.moves != before+1 || tx.vacated != i {
				err = errChangedInLoop
			}
		}
		tx.err = cmp.Or(tx.err, err)
	}
}
