package store

// The methods of a generic type are compiled in the package that supplies its
// type arguments. That package can inline a function of one that it does not
// import only if this package has inlined it too, so the hot paths are
// compiled here once. The linker drops the result.
var (
	_ = (*TableTx[specimen, specimen]).Put
	_ = (*RecordsTx[specimen]).Set
	_ = (*GraphReader[specimen]).Edges
)

type specimen [16]byte

func (specimen) LayoutSchema() string { return "" }
