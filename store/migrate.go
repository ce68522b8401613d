package store

import "github.com/offsetmap/offsetmap/internal/storefile"

// MigrateRecords converts the records at from to the type R, and writes them to
// the file at to, which may be the same. That appears whole or not at all.
//
// Fields are matched by name and by "formerly", and new ones take their
// "default". If a value would be lost, because its field is gone or it no
// longer fits, the error names the first record at fault; see [Lose].
func MigrateRecords[R Record](from, to string, opts ...Option) error {
	return migrate(from, to, storefile.Records, noKey, partOf[R], opts)
}

// MigrateTable is [MigrateRecords] for a table, which it rehashes into the
// smallest file that holds it. Two keys that would become equal are always an error.
func MigrateTable[K, V Record](from, to string, opts ...Option) error {
	return migrate(from, to, storefile.Table, partOf[K], partOf[V], opts)
}

// MigrateGraph is [MigrateRecords] for a graph's edges.
func MigrateGraph[E Record](from, to string, opts ...Option) error {
	return migrate(from, to, storefile.Graph, noKey, partOf[E], opts)
}

// Lose lets a migration lose data at and below these paths of the old type, or
// anywhere for "*". In a table, a path starts with "key" or "value".
func Lose(paths ...string) Option {
	return func(o *options) { o.lose = append(o.lose, paths...) }
}

// Progress has a migration call report now and then, with how many bytes of the old data it has converted.
func Progress(report func(done, total int64)) Option {
	return func(o *options) { o.progress = report }
}

func migrate(from, to string, kind storefile.Kind, key, value part, opts []Option) error {
	format, err := formatOf(kind, key, value)
	if err != nil {
		return err
	}
	o := gather(opts)
	return storefile.Migrate(from, to, storefile.Migration{
		Kind: kind, Key: format.Key, Value: format.Value, Lose: o.lose, Progress: o.progress, Files: o.Options,
	})
}
