package schema

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
)

// resolveAll gives each reference its target's keywords, and then checks what
// could not be checked without them.
func (p *parser) resolveAll() {
	for i := 0; i < len(p.nodes) && !p.errs.Full(); i++ { // a JSON Pointer can add nodes
		if p.nodes[i].Def == nil {
			p.resolve(p.nodes[i])
		}
	}
	values := defaults{members: map[*Structure]map[string]*Node{}}
	for _, n := range p.nodes {
		if p.errs.Full() {
			return
		}
		p.checkUse(n)
		if !n.Default.Exists() || n.target != nil && n.Default == n.target.Default {
			continue
		}
		if err := values.check(n, n.Default); err != nil {
			p.fail(n, n.Default.Pos(), "%s: %s", diag.Join(`"default"`, err.Path), err.Cause())
		}
	}
}

// resolve follows a chain of references without recursion, since it may be as
// long as the document.
func (p *parser) resolve(first *Node) {
	var chain []*Node
	for n := first; n.Def == nil; n = n.target {
		if n.target != nil {
			p.fail(n, n.Pos(), "the reference leads back to itself")
			n.Def = n
			break
		}
		if n.target = p.find(n); n.target == nil {
			n.Def = n
			break
		}
		chain = append(chain, n)
	}
	for _, n := range slices.Backward(chain) {
		if n.Def == nil {
			p.adopt(n)
		}
	}
}

// adopt makes a reference act as its resolved target.
func (p *parser) adopt(n *Node) {
	target := n.target
	if def := target.Def; def.Kind != Invalid && !def.ownEndian && def.BigEndian != n.BigEndian {
		p.fail(n, n.Pos(), `%s is %s-endian where it is defined, but is used in a %s-endian place; give it an "endian" of its own`,
			diag.Quote(def.Path()), endianName(def.BigEndian), endianName(n.BigEndian))
	}
	n.Def, n.Kind, n.BigEndian, n.Packed = target.Def, target.Kind, target.BigEndian, target.Packed
	n.Structure, n.Content = target.Structure, target.Content
	n.Faulty = n.Faulty || target.Faulty
	if n.Use == &noUse && target.XName == "" {
		n.Use = target.Use
		return
	}
	use := n.use()
	if use.Align == None {
		use.Align = target.Align
	}
	if use.Offset == None {
		use.Offset = target.Offset
	}
	use.At, use.If = cmp.Or(use.At, target.At), cmp.Or(use.If, target.If)
	use.Length, use.Default = cmp.Or(use.Length, target.Length), cmp.Or(use.Default, target.Default)
	use.Formerly, use.Description = cmp.Or(use.Formerly, target.Formerly), cmp.Or(use.Description, target.Description)
	use.Reserved = use.Reserved || target.Reserved && !n.Source.Get("reserved").Exists()
}

func endianName(big bool) string {
	if big {
		return Big
	}
	return Little
}

// find returns the node that a reference names, or reports that there is none.
func (p *parser) find(n *Node) *Node {
	ref := n.Source
	if ref.Kind() == jsontree.Object {
		ref = ref.Get(refKey)
	}
	if !(argument{p, n, refKey, ref}).expect(ref.Kind() == jsontree.String, "a string") {
		return nil
	}
	name := ref.Text()
	if fragment, isPointer := strings.CutPrefix(name, "#"); isPointer {
		if decoded, err := url.PathUnescape(fragment); err == nil {
			fragment = decoded
		}
		steps := jsontree.Steps(fragment)
		if len(steps) != 2 || steps[0] != defsKey {
			target := p.follow(steps)
			if target == nil || steps == nil && fragment != "" {
				p.fail(n, ref.Pos(), "%s points at nothing in this document", ref.Describe())
				return nil
			}
			return target
		}
		name = steps[1]
	}
	for holder := n.Parent; holder != nil; holder = holder.Parent {
		if def := holder.defsByName[name]; def != nil {
			return def
		}
	}
	hint := diag.Suggest(strings.TrimPrefix(name, KindPrefix), n.typeNames)
	p.fail(n, ref.Pos(), "%s is neither a kind nor an entry of %q%s", diag.Quote(name), defsKey, hint)
	return nil
}

// typeNames yields the names that could stand in the node's place.
func (n *Node) typeNames(yield func(string) bool) {
	for holder := n.Parent; holder != nil; holder = holder.Parent {
		for _, def := range holder.Defs {
			if !yield(def.Name) {
				return
			}
		}
	}
	if n.Source.Kind() == jsontree.String {
		kindNames(yield)
	}
}

// pointers is what following JSON Pointers needs; most documents have none.
type pointers struct {
	nodes    map[jsontree.Value]*Node
	indexed  int // how many of the parser's nodes are in nodes
	children map[jsontree.Value]map[string]jsontree.Value
}

// follow returns the node at a JSON Pointer. It parses a type that stands where
// none was expected, as under "definitions".
func (p *parser) follow(steps []string) *Node {
	if p.pointers == nil {
		p.pointers = &pointers{nodes: map[jsontree.Value]*Node{}, children: map[jsontree.Value]map[string]jsontree.Value{}}
	}
	holder, v := p.root, p.root.Source
	for i, step := range steps {
		if v = p.pointers.child(v, step); !v.Exists() {
			return nil
		}
		if n := p.nodeAt(v); n != nil {
			holder = n
		} else if i == len(steps)-1 || p.pointers.hasKind(v) {
			holder = p.node(v, holder, Definition, step)
		}
	}
	return holder
}

func (p *parser) nodeAt(v jsontree.Value) *Node {
	for _, n := range p.nodes[p.pointers.indexed:] {
		p.pointers.nodes[n.Source] = n
	}
	p.pointers.indexed = len(p.nodes)
	return p.pointers.nodes[v]
}

func (ps *pointers) child(v jsontree.Value, step string) jsontree.Value {
	children, ok := ps.children[v]
	if !ok {
		children = map[string]jsontree.Value{}
		for key, member := range v.Members() {
			children[key] = member
		}
		for element := range v.Elements() {
			children[strconv.Itoa(len(children))] = element
		}
		ps.children[v] = children
	}
	return children[step]
}

func (ps *pointers) hasKind(v jsontree.Value) bool {
	for k := range Kinds {
		if ps.child(v, KindPrefix+k.String()).Exists() {
			return true
		}
	}
	return false
}
