package testkit

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/jsontree"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// Renamed is what Mutate puts after a name that it changes.
const Renamed = "_renamed"

// Mutate changes one thing in a schema's text. It knows JSON and little else, so
// the result is often no valid schema.
func Mutate(rng *rand.Rand, text []byte) []byte {
	root := treeOf(string(text))
	var all, types, fields []*tree
	root.each(func(t *tree) {
		all = append(all, t)
		switch parent := t.parent; {
		case parent != nil && (parent.key == "properties" || parent.key == "mapping"):
			fields, types = append(fields, t), append(types, t)
		case parent == nil || parent.key == "$defs" || t.key == "items" || t.key == "values":
			types = append(types, t)
		}
	})
	switch choice := rng.IntN(10); {
	case choice < 3:
		pick(rng, all[1:]...).disturb(rng)
	case choice < 6:
		pick(rng, types...).spelt().set(treeOf(pick(rng, keywordSamples...)).members[0])
	case choice < 7 || fields == nil:
		pick(rng, types...).spelt().changeKind(rng)
	default:
		pick(rng, fields...).edit(rng)
	}
	return []byte(root.String())
}

var keywordSamples = strings.Fields(`{"align":1} {"align":4} {"align":8} {"align":32} {"pack":1} {"pack":4} {"size":64} {"offset":24}
	{"endian":"big"} {"endian":"little"} {"mode":"packed"} {"mode":"aligned"} {"reserved":true} {"layoutId":"ABCD"} {"version":2}
	{"encoding":"offset-indirect"} {"encoding":"length-prefixed"} {"length":2} {"length":400} {"length":"*"} {"count":2} {"count":"*"}
	{"maxLength":2} {"maxLength":99} {"minLength":2} {"minItems":1} {"maxItems":2} {"maxItems":9} {"minimum":0} {"minimum":1} {"maximum":100}
	{"const":0} {"const":1} {"default":1} {"enum":[0,1]} {"enum":["red","green","blue","gray"]} {"enum":["blue","red","green"]}
	{"names":{"some":7,"none":0}} {"bits":{"high":2,"low":1}} {"if":1} {"if":0} {"if":"*"} {"at":0} {"description":"d"}`)

var fieldSamples = strings.Fields(`"Uint8" "Int16" "Float32" "Uint64" "Boolean" "String" {"TypeDef:Uint8":true,"reserved":true}
	{"TypeDef:Uint16":true,"default":3} {"TypeDef:Uint8":true,"minimum":1,"default":1} {"TypeDef:Uint8":true,"const":9} {"TypeDef:Uint8":true,"if":"*"}
	{"TypeDef:Bytes":true,"length":3} {"TypeDef:String":true,"length":2} {"TypeDef:Struct":true,"properties":{}}
	{"TypeDef:Struct":true,"properties":{"in":"Uint8"}} {"TypeDef:Array":true,"count":2,"items":"Uint8"}`)

// A tree is JSON that can be changed, and keeps its order.
type tree struct {
	parent  *tree
	key     string
	text    string // a scalar's JSON, or the brackets of an object or array
	members []*tree
}

const object, array = "{}", "[]"

func treeOf(text string) *tree {
	v, err := jsontree.Parse("", []byte(text), diag.Schema)
	if err != nil {
		panic(err)
	}
	return grow(nil, "", v)
}

func grow(parent *tree, key string, v jsontree.Value) *tree {
	t := &tree{parent: parent, key: key, text: object}
	if v.Kind() == jsontree.Array {
		t.text = array
	} else if v.Kind() != jsontree.Object {
		t.text = string(v.AppendJSON(nil))
	}
	for key, m := range v.Members() {
		t.members = append(t.members, grow(t, key, m))
	}
	for e := range v.Elements() {
		t.members = append(t.members, grow(t, "", e))
	}
	return t
}

func (t *tree) String() string {
	if t.text != object && t.text != array {
		return t.text
	}
	items := make([]string, len(t.members))
	for i, m := range t.members {
		items[i] = either(t.text == object, strconv.Quote(m.key)+":", "") + m.String()
	}
	return t.text[:1] + list(items...) + t.text[1:]
}

func (t *tree) each(visit func(*tree)) {
	visit(t)
	for _, m := range t.members {
		m.each(visit)
	}
}

func (t *tree) set(m *tree) {
	t.members = append(slices.DeleteFunc(t.members, func(old *tree) bool { return old.key == m.key }), m)
}

// spelt turns a node's shorthand into an object.
func (t *tree) spelt() *tree {
	if name, err := strconv.Unquote(t.text); err == nil {
		keyword := either(schema.KindNamed(name) == schema.Invalid, member("$ref", t.text), kind(name))
		t.text, t.members = object, treeOf("{"+keyword+"}").members
	}
	return t
}

func (t *tree) changeKind(rng *rand.Rand) {
	for _, m := range t.members {
		if strings.HasPrefix(m.key, schema.KindPrefix) {
			m.key = schema.KindPrefix + pick(rng, slices.Collect(schema.Kinds)...).String()
		}
	}
}

// disturb removes, moves or changes any piece of JSON.
func (t *tree) disturb(rng *rand.Rand) {
	siblings := t.parent.members
	i := slices.Index(siblings, t)
	n, notNumber := strconv.Atoi(t.text)
	switch {
	case rng.IntN(4) == 0:
		t.parent.members = slices.Delete(siblings, i, i+1)
	case notNumber == nil:
		t.text = strconv.Itoa(pick(rng, n+1, n-1, n*2))
	case t.text[0] == '"' && t.parent.text == object:
		t.text = strings.NewReplacer("crc32c", "crc32", "crc32", "crc32c", "+", "*", "==", "!=", "1", "2", "2", "1", "3", "4", "4", "3").Replace(t.text)
	default:
		j := rng.IntN(len(siblings))
		siblings[i], siblings[j] = siblings[j], siblings[i]
	}
}

// edit changes the list that a field or variant is in.
func (t *tree) edit(rng *rand.Rand) {
	siblings := t.parent.members
	i, fresh := slices.Index(siblings, t), treeOf(pick(rng, fieldSamples...))
	fresh.key = either(t.parent.key == "mapping", pick(rng, "1", "*"), "fresh")
	switch other := pick(rng, siblings...); rng.IntN(6) {
	case 0:
		t.parent.members = slices.Insert(siblings, i+rng.IntN(2), fresh)
	case 1:
		t.parent.members = slices.Delete(siblings, i, i+1)
	case 2:
		// Reserved space is what is most worth replacing.
		if spare := slices.IndexFunc(siblings, func(m *tree) bool { return strings.HasSuffix(m.String(), `"reserved":true}`) }); spare >= 0 {
			i = spare
		}
		siblings[i] = fresh
	case 3:
		t.key, other.key = other.key, t.key
	case 4:
		siblings[slices.Index(siblings, other)], siblings[i] = t, other
	default:
		if rng.IntN(4) > 0 {
			t.spelt().set(&tree{key: "formerly", text: strconv.Quote(t.key)})
		}
		t.key += Renamed
	}
}
