// Package docs_test runs the manual. A page's blocks are taken in order, in an
// empty folder: one marked "file=NAME" is saved, and in one marked "console"
// each "$ command" must print what follows it, where "..." stands for any text.
package docs_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/testkit"
)

var (
	fence = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	// program matches the start of each command in a line, unless that is a path.
	program = regexp.MustCompile(`(?:^|&& |\| )(\w+)(?: |$)`)
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, name := range append(names, filepath.Join("..", "README.md")) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

func TestCommandsPrintWhatThePagesShow(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the command and runs a shell")
	}
	shell, bin := testkit.Tool(t, "bash"), t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../cmd/offsetmap").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, text := range pages(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			s := session{t: t, shell: shell, bin: bin, dir: t.TempDir()}
			for _, block := range fence.FindAllStringSubmatch(text, -1) {
				s.take(block[1], block[2])
			}
		})
	}
}

type session struct {
	t               *testing.T
	shell, bin, dir string
}

func (s session) take(info, body string) {
	if _, name, ok := strings.Cut(info, " file="); ok {
		path := filepath.Join(s.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(body), 0o600)); err != nil {
			s.t.Fatal(err)
		}
	}
	if info != "console" {
		return
	}
	for _, step := range strings.Split("\n"+body, "\n$ ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		s.run(command, strings.TrimSpace(want))
	}
}

func (s session) run(command, want string) {
	for _, match := range program.FindAllStringSubmatch(command, -1) {
		if match[1] != "offsetmap" {
			testkit.Tool(s.t, match[1])
		}
	}
	cmd := exec.Command(s.shell, "-c", command)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(),
		"PATH="+s.bin+string(os.PathListSeparator)+os.Getenv("PATH"), "OFFSETMAP_SRC="+testkit.Root(s.t))
	out, err := cmd.CombinedOutput()
	pattern := `(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, `.*`) + `$`
	got := strings.TrimSpace(string(out))
	// A page may show a failure, but only by showing its message.
	if !regexp.MustCompile(pattern).MatchString(got) || err != nil && got == "" {
		s.t.Errorf("$ %s\nprinted (%v)\n%s\nbut the page shows\n%s", command, err, got, want)
	}
}
