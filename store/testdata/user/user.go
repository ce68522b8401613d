// Package user supplies a type argument, as any user of package store does.
package user

import "github.com/offsetmap/offsetmap/store"

type Pair [16]byte

func (Pair) LayoutSchema() string { return "" }

func Use(table *store.TableTx[Pair, Pair], records *store.RecordsTx[Pair], graph *store.GraphReader[Pair]) error {
	value, _ := table.Get(graph.Edges(0)[0])
	records.Set(0, value)
	return table.Put(value, value)
}
