package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func wantPanic(t *testing.T, mention string, fn func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if r := recover(); r == nil || !strings.Contains(fmt.Sprint(r), mention) {
			t.Errorf("the panic is %v, want one about %q", r, mention)
		}
	}()
	fn()
}

func TestWriteThroughAViewFails(t *testing.T) {
	s, err := OpenRecords[item](tempPath(t), quick)
	must(t, err)
	must(t, s.Update(func(tx *RecordsTx[item]) error { return tx.Append(itemOf(1)) }))
	wantError(t, s.View(func(rows []item) error {
		rows[0] = itemOf(2)
		return nil
	}), nil, "read-only")
	wantRows(t, s, itemsOf(1, 1))
	must(t, s.Close())
}

func TestIndexOutOfRangeRollsBack(t *testing.T) {
	s, err := OpenRecords[item](tempPath(t), quick)
	must(t, err)
	for mention, misuse := range map[string]func(tx *RecordsTx[item]){
		"out of range [1]": func(tx *RecordsTx[item]) { tx.Set(1, item{}) },
		"Truncate(2) of 1": func(tx *RecordsTx[item]) { tx.Truncate(2) },
	} {
		wantPanic(t, mention, func() {
			_ = s.Update(func(tx *RecordsTx[item]) error {
				must(t, tx.Append(itemOf(1)))
				misuse(tx)
				return nil
			})
		})
		wantRows(t, s, nil)
	}
	must(t, s.Close())
}

// What is kept past its callback must not lead into a mapping that is gone.
func TestKeptTransactionsAreEmpty(t *testing.T) {
	var (
		recordsTx   *RecordsTx[item]
		tableTx     *TableTx[id, item]
		tableReader *TableReader[id, item]
		graphTx     *GraphTx[item]
		graphReader *GraphReader[item]
	)
	records, recordsErr := OpenRecords[item](tempPath(t), quick)
	table, tableErr := OpenTable[id, item](tempPath(t), quick)
	graph, graphErr := OpenGraph[item](tempPath(t), quick)
	must(t, errors.Join(recordsErr, tableErr, graphErr))
	must(t, errors.Join(
		records.Update(func(tx *RecordsTx[item]) error { recordsTx = tx; return tx.Append(itemOf(1)) }),
		table.Update(func(tx *TableTx[id, item]) error { tableTx = tx; return tx.Put(idOf(1), itemOf(1)) }),
		table.View(func(r *TableReader[id, item]) error { tableReader = r; return nil }),
		graph.Update(func(tx *GraphTx[item]) error { graphTx = tx; tx.AddNodes(1); return nil }),
		graph.View(func(r *GraphReader[item]) error { graphReader = r; return nil }),
		records.Close(), table.Close(), graph.Close(),
	))

	wantError(t, recordsTx.Append(itemOf(2)), ErrClosed)
	wantPanic(t, "out of range", func() { recordsTx.At(0) })
	wantError(t, tableTx.Put(idOf(1), itemOf(2)), ErrClosed)
	if _, found := tableReader.Get(idOf(1)); found || tableTx.Delete(idOf(1)) || tableReader.Len() > 0 {
		t.Error("a closed table still has its key")
	}
	for range tableReader.All() {
		t.Error("a closed table's reader yields")
	}
	for range tableTx.All() {
		t.Error("a closed table's transaction yields")
	}
	wantPanic(t, "node 0 of a graph with 0 nodes", func() { graphReader.Edges(0) })
	wantPanic(t, "node 0 of a graph with 0 nodes", func() { graphTx.SetEdges(0, nil) })
	wantPanic(t, "transaction is over", func() { graphTx.AddNodes(1) })
}

// A transaction or reader that no store made is as empty.
func TestZeroValuesAreEmpty(t *testing.T) {
	if _, found := new(TableReader[id, item]).Get(idOf(1)); found {
		t.Error("a zero reader has a key")
	}
	wantError(t, new(TableTx[id, item]).Put(idOf(1), item{}), ErrClosed)
	wantError(t, new(RecordsTx[item]).Append(item{}), ErrClosed)
}
