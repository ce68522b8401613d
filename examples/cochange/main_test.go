package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/testkit"
)

type repository struct {
	*testing.T
	version int
}

func newRepository(t *testing.T) *repository {
	testkit.Tool(t, "git")
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	r := &repository{T: t}
	r.git("init")
	r.git("config", "user.name", "test")
	r.git("config", "user.email", "test@example.com")
	return r
}

func (r *repository) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *repository) git(args ...string) {
	r.Helper()
	_, err := git(args...)
	r.check(err)
}

func (r *repository) commit(files ...string) {
	r.Helper()
	r.version++
	for _, file := range files {
		r.check(os.MkdirAll(filepath.Dir(file), 0o700))
		r.check(os.WriteFile(file, []byte(strconv.Itoa(r.version)), 0o600))
	}
	r.git("add", "--all")
	r.git("commit", "--allow-empty", "--message", "change")
}

func (r *repository) answers(file string, n int, want ...string) {
	r.Helper()
	var out strings.Builder
	if err := run(&out, file, n); err != nil {
		out.WriteString(err.Error())
	}
	if got := strings.TrimSuffix(out.String(), "\n"); got != strings.Join(want, "\n") {
		r.Fatalf("the answer for %s is\n%s\nwant\n%s", file, got, strings.Join(want, "\n"))
	}
}

func TestAnswersFollowTheHistory(t *testing.T) {
	r := newRepository(t)
	r.answers("a.go", 10, "the repository has no commits")
	r.commit("a.go", "src/b.go", "c.go")
	r.commit()
	r.commit("a.go", "src/b.go")
	r.commit("src/b.go", "d.go")
	first := []string{"Commits that changed a.go: 2", "     2  src/b.go", "     1  c.go", "Never with it, but with those:", "        d.go"}
	r.answers("a.go", 10, first...)
	r.answers("./a.go", 1, first[:2]...)

	sweep := []string{"a.go"}
	for i := range maxFiles {
		sweep = append(sweep, "sweep"+strconv.Itoa(i))
	}
	r.commit(sweep...)
	r.commit("a.go", "src/b.go")
	later := []string{"Commits that changed a.go: 3", "     3  src/b.go"}
	r.answers("a.go", 1, later...)
	r.answers("sweep0", 1, "no commit of up to 30 files changed sweep0")

	for _, file := range []string{"progress.json", "coactivation.tracker", "hebbian.graph"} {
		r.check(os.Remove(filepath.Join(".git", "cochange", file)))
		r.answers("a.go", 1, later...)
	}

	r.git("reset", "--hard", "HEAD~2")
	t.Chdir("src")
	r.answers("../a.go", 10, first...)
	absolute, err := filepath.Abs("../a.go")
	r.check(err)
	r.answers(absolute, 10, first...)
}

func TestOldCommitsAreNotReadAgain(t *testing.T) {
	r := newRepository(t)
	r.commit("a", "b")
	r.answers("a", 1, "Commits that changed a: 1", "     1  b")
	h, err := openHistory(filepath.Join(".git", "cochange"))
	r.check(err)
	r.check(h.together.Record("a", "b")) // which only the store on disk will know
	r.check(h.together.Commit())
	r.check(h.close())
	r.commit("a", "b")
	r.answers("a", 1, "Commits that changed a: 2", "     3  b")
}

func TestOddNamesArePrintedAsText(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse these names")
	}
	r := newRepository(t)
	r.commit("\n\x1b[2J\xff", "café au lait")
	r.answers("café au lait", 1, "Commits that changed café au lait: 1", `     1  "\n\x1b[2J\xff"`)
}
