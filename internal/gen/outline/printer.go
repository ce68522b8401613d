package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/offsetmap/offsetmap/internal/gen"
)

const (
	indentation  = "    "
	commentWidth = 88
)

// Printer gathers indented lines. Its zero value is ready to use.
type Printer struct {
	text  strings.Builder
	depth int
	gap   int  // how many blank lines go before the next one
	fresh bool // nothing has followed Open yet
}

// Line adds a line, or several.
func (p *Printer) Line(format string, args ...any) {
	if !p.fresh && p.text.Len() > 0 {
		p.text.WriteString(strings.Repeat("\n", p.gap))
	}
	p.gap, p.fresh = 0, false
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		if line != "" {
			p.text.WriteString(strings.Repeat(indentation, p.depth))
		}
		p.text.WriteString(line + "\n")
	}
}

// Gap puts blank lines before the next line, unless that starts or ends a block.
func (p *Printer) Gap(lines int) { p.gap = max(p.gap, lines) }

// Open adds a line and indents what follows.
func (p *Printer) Open(format string, args ...any) {
	p.Line(format, args...)
	p.depth, p.fresh = p.depth+1, true
}

// Close ends what Open began with a line, or with none if it is empty.
func (p *Printer) Close(line string) {
	p.depth, p.gap, p.fresh = p.depth-1, 0, false
	if line != "" {
		p.Line("%s", line)
	}
}

// String returns the text so far.
func (p *Printer) String() string { return p.text.String() }

// Comments says how a language writes one kind of comment.
type Comments struct {
	// Marker starts each line, unless First and Last enclose them all.
	First, Marker, Last string
	// Escape makes harmless what is special inside. It may be nil.
	Escape func(string) string
}

// Comment adds a schema's text as a comment, if there is any.
func (p *Printer) Comment(style Comments, text string) {
	lines := gen.Comment(text, commentWidth)
	for i := range lines {
		if style.Escape != nil {
			lines[i] = style.Escape(lines[i])
		}
	}
	switch {
	case len(lines) == 0:
	case style.First == "":
		p.Line("%s", style.Marker+strings.Join(lines, "\n"+style.Marker))
	case len(lines) == 1:
		p.Line("%s", style.First+lines[0]+style.Last)
	default:
		p.Line("%s", strings.TrimSpace(style.First)+"\n"+style.Marker+strings.Join(lines, "\n"+style.Marker)+"\n"+style.Last)
	}
}

// Quote returns text as a string literal in which all but the plainest
// characters are escaped, each by escape.
func Quote(text string, escape func(rune) string) string {
	var b strings.Builder
	for _, r := range text {
		if ' ' <= r && r <= '~' && !strings.ContainsRune(`"\?`, r) {
			b.WriteRune(r)
		} else {
			b.WriteString(escape(r))
		}
	}
	return `"` + b.String() + `"`
}

// QuoteBytes is Quote for bytes, each of which is escaped by a format.
func QuoteBytes(bytes, format string) string {
	runes := make([]rune, len(bytes))
	for i := range len(bytes) {
		runes[i] = rune(bytes[i])
	}
	return Quote(string(runes), func(r rune) string { return fmt.Sprintf(format, r) })
}

// Helper is a piece of support code.
type Helper struct{ Name, Code string }

var word = regexp.MustCompile(`\w+`)

// Helpers returns the pieces of support that code needs, in order. Blank lines
// part the pieces, of which each uses only earlier ones; the first group that
// name finds in a piece is what it declares.
func Helpers(support string, name *regexp.Regexp, code string) []Helper {
	mentioned := map[string]bool{}
	mention := func(text string) {
		for _, w := range word.FindAllString(text, -1) {
			mentioned[w] = true
		}
	}
	mention(code)
	var needed []Helper
	for _, piece := range slices.Backward(strings.Split(strings.TrimSpace(support), "\n\n")) {
		if helper := (Helper{name.FindStringSubmatch(piece)[1], piece}); mentioned[helper.Name] {
			mention(piece)
			needed = append(needed, helper)
		}
	}
	slices.Reverse(needed)
	return needed
}
