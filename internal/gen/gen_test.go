package gen

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	for name, want := range map[string][3]string{
		"lastSeen":        {"LastSeen", "lastSeen", "last_seen"},
		"LAST SEEN":       {"LastSeen", "lastSeen", "last_seen"},
		"__last--seen__":  {"LastSeen", "lastSeen", "last_seen"},
		"rawHTTPBody":     {"RawHTTPBody", "rawHTTPBody", "raw_http_body"},
		"IHDR":            {"IHDR", "ihdr", "ihdr"},
		"x86_64":          {"X86_64", "x86_64", "x86_64"},
		"layers.0.weight": {"Layers0Weight", "layers0Weight", "layers_0_weight"},
		"größe":           {"Größe", "größe", "gru00f6u00dfe"},
		"+=":              {"U002bU003d", "u002bU003d", "u002b_u003d"},
		"":                {"Empty", "empty", "empty"},
	} {
		words := Split(name)
		if got := [3]string{words.Pascal(), words.Camel(), words.ASCII().Snake()}; got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}

func TestComment(t *testing.T) {
	got := Comment(" one\ttwo\r\nthree \x1b[0m \u202e unbreakable-and-long end", 13)
	want := []string{"one two three", `\x1b[0m`, `\u202e`, "unbreakable-and-long", "end"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
