package golang

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/offsetmap/offsetmap/internal/schema"
)

//go:embed _support/*.go
var supportFiles embed.FS

// supportPrefix starts the names in _support.
const supportPrefix = "x"

var supportName = regexp.MustCompile(`\b` + supportPrefix + `([A-Z])`)

// packages is what generated code may import, sorted.
var packages = []string{
	"bytes", "encoding/binary", "fmt", "hash/crc32", "io", "iter", "math", "reflect", "regexp",
	"runtime", "slices", "strconv", "strings", "time", "unicode/utf8", "unsafe",
}

// cursors is the only variables on which these types' methods are called, which
// tells a reader's method from a writer's of the same name.
var cursors = map[string]string{"*xReader": "r", "*xWriter": "w"}

// A helper is a declaration in _support.
type helper struct {
	name string // without the prefix; for a method, that of its receiver
	// call is how code mentions the method, if it is not exported.
	call   string
	code   string
	fields map[string]string // the line of each field of a struct
}

var helpers = sync.OnceValue(func() (all []helper) {
	names, _ := fs.Glob(supportFiles, "_support/*.go") // the pattern is valid
	for _, name := range names {
		text, _ := supportFiles.ReadFile(name) // it has just been listed
		source := strings.Replace(string(text), `"TimestampPattern"`, "`"+schema.TimestampPattern+"`", 1)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			panic(err) // the files are compiled in, and any test would fail
		}
		cut := func(from, to token.Pos) string { return source[from-file.FileStart : to-file.FileStart] }
		for _, decl := range file.Decls[1:] { // the first is the imports
			all = append(all, newHelper(decl, cut))
		}
	}
	return all
})

func newHelper(decl ast.Decl, cut func(from, to token.Pos) string) (h helper) {
	var doc *ast.CommentGroup
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		doc, h.name = decl.Doc, decl.Name.Name
		if decl.Recv != nil {
			receiver := decl.Recv.List[0].Type
			if !token.IsExported(h.name) {
				h.call = cursors[cut(receiver.Pos(), receiver.End())] + "." + h.name
			}
			h.name = strings.TrimPrefix(cut(receiver.Pos(), receiver.End()), "*")
		}
	case *ast.GenDecl:
		doc = decl.Doc
		switch spec := decl.Specs[0].(type) {
		case *ast.TypeSpec:
			h.name = spec.Name.Name
		case *ast.ValueSpec:
			h.name = spec.Names[0].Name
		}
		h.fields = fieldLines(decl, cut)
	}
	start := decl.Pos()
	if doc != nil {
		start = doc.Pos()
	}
	h.name, h.code = strings.TrimPrefix(h.name, supportPrefix), cut(start, decl.End())
	return h
}

// fieldLines returns the fields of a struct that a file may do without: those
// with a comment.
func fieldLines(decl ast.Decl, cut func(from, to token.Pos) string) map[string]string {
	lines := map[string]string{}
	ast.Inspect(decl, func(n ast.Node) bool {
		if field, ok := n.(*ast.Field); ok && field.Comment != nil {
			lines[field.Names[0].Name] = "\n\t" + cut(field.Pos(), field.Comment.End())
		}
		return true
	})
	return lines
}

// mentions is the identifiers in some code. A selector is there as ".name", and
// what it selects from as "from.", and both as "from.name".
type mentions map[string]bool

func (m mentions) scan(code string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	last, from, brackets := "", "", 0
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		switch {
		case tok == token.LBRACK:
			last, brackets = "", brackets+1
		case tok == token.RBRACK:
			last, brackets = "", brackets-1
		case tok == token.PERIOD:
			m[last+"."], from, last = true, last, "."
		case tok == token.COLON && brackets == 0: // perhaps the key of a struct literal
			m["."+last], last = true, ""
		case tok == token.IDENT && last == ".":
			m["."+text], m[from+"."+text], last = true, true, ""
		case tok == token.IDENT:
			m[text], last = true, text
		default:
			last = ""
		}
	}
}

// link adds the helpers that code uses, and those that they use, and returns it
// with the packages that it then needs.
func link(code, prefix string) (linked string, imports []string) {
	rename := func(text string) string { return supportName.ReplaceAllString(text, prefix+"$1") }
	used := mentions{}
	used.scan(code)
	kept := map[int]helper{}
	for before := -1; len(kept) > before; {
		before = len(kept)
		for i, h := range helpers() {
			called := h.call == "" || used[h.call]
			if _, have := kept[i]; !have && used[prefix+h.name] && called {
				kept[i] = h
				used.scan(rename(h.trimmed(nil)))
			}
			for field, line := range kept[i].fields {
				if used["."+field] {
					used.scan(rename(line))
				}
			}
		}
	}
	var out strings.Builder
	out.WriteString(code)
	for _, i := range slices.Sorted(maps.Keys(kept)) {
		out.WriteString("\n" + rename(kept[i].trimmed(used)) + "\n")
	}
	return out.String(), slices.DeleteFunc(slices.Clone(packages), func(p string) bool { return !used[path.Base(p)+"."] })
}

// trimmed returns the helper without the fields that nothing selects, since
// views hold copies of a reader.
func (h helper) trimmed(used mentions) string {
	code := h.code
	for field, line := range h.fields {
		if !used["."+field] {
			code = strings.Replace(code, line, "", 1)
		}
	}
	return code
}
