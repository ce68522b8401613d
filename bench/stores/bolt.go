package stores

import (
	"bytes"
	"slices"

	"go.etcd.io/bbolt"
)

var bucket = []byte("entries")

// bolt is a bbolt file with its default options.
type bolt struct{ *bbolt.DB }

func newBolt(s scope, keys []Key) bolt {
	db, err := bbolt.Open(tempFile(s), 0o600, nil)
	s.Check(err)
	s.Cleanup(db.Close)
	s.Check(bolt{db}.load(keys))
	return bolt{db}
}

// load sorts the keys, without which bbolt takes quadratic time in one transaction.
func (b bolt) load(keys []Key) error {
	sorted := slices.Clone(keys)
	slices.SortFunc(sorted, func(a, b Key) int { return bytes.Compare(a[:], b[:]) })
	return b.put(sorted, make([]Tally, len(keys)), 0)
}

// put needs room for the values, which bbolt refers to until it commits.
func (b bolt) put(keys []Key, values []Tally, generation int) error {
	return b.Update(func(tx *bbolt.Tx) error {
		entries, err := tx.CreateBucketIfNotExists(bucket)
		for i := 0; i < len(keys) && err == nil; i++ {
			values[i] = tallyOf(&keys[i], generation)
			err = entries.Put(keys[i][:], values[i][:])
		}
		return err
	})
}

func (b bolt) sum(keys []Key) (sum int64, err error) {
	err = b.View(func(tx *bbolt.Tx) error {
		entries := tx.Bucket(bucket)
		for i := range keys {
			if value := entries.Get(keys[i][:]); value != nil {
				sum += (*Tally)(value).Total()
			}
		}
		return nil
	})
	return sum, err
}
