package diag_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/diag"
)

func TestPrintable(t *testing.T) {
	if got, want := diag.Printable("é \"a\"\x1b[2J\n\u009b\u202e\xff"), `é "a"\x1b[2J\n\u009b\u202e\xff`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExcerptPutsTheCaretUnderThePlace(t *testing.T) {
	long := strings.Repeat("a", 1000)
	for before, want := range map[string]string{
		"one\r\n\t漢字:": "  漢字:X\n       ^",
		long:           "..." + long[:60] + "X\n" + strings.Repeat(" ", 63) + "^",
	} {
		pos := diag.Pos{Source: &diag.Source{Text: before + "X\r\nnext"}, Offset: len(before)}
		if got := pos.Excerpt(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestSuggest(t *testing.T) {
	words := slices.Values([]string{"align", "maxLength", "minLength", "at"})
	for word, want := range map[string]string{"algin": "align", "maxlength": "maxLength", "max_length": "maxLength", "color": ""} {
		if got := diag.Suggest(word, words); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
