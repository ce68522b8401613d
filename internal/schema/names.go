package schema

// Names is the named values of an Enum or an integer.
type Names struct {
	List []Named // in the document's order

	byName  map[string]Raw
	byValue map[Raw]string
}

// Named is a value and its name.
type Named struct {
	Name  string
	Value Raw
}

func newNames() *Names {
	return &Names{byName: map[string]Raw{}, byValue: map[Raw]string{}}
}

func (n *Names) add(name string, value Raw) {
	n.List = append(n.List, Named{name, value})
	n.byName[name] = value
	if _, taken := n.byValue[value]; !taken {
		n.byValue[value] = name
	}
}

// Value returns the value that has a name. n may be nil.
func (n *Names) Value(name string) (Raw, bool) {
	if n == nil {
		return 0, false
	}
	value, ok := n.byName[name]
	return value, ok
}

// Name returns the first name of a value. n may be nil.
func (n *Names) Name(value Raw) (string, bool) {
	if n == nil {
		return "", false
	}
	name, ok := n.byValue[value]
	return name, ok
}

// All yields the names in order. n may be nil.
func (n *Names) All(yield func(string) bool) {
	if n == nil {
		return
	}
	for _, named := range n.List {
		if !yield(named.Name) {
			return
		}
	}
}
