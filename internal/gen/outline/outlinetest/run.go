// Package outlinetest tests a generator with its language's real toolchain. Go
// writes a file, a program in that language reads every field and copies it into
// a second file, and Go checks what was read and each byte that was written.
// What is expected comes from the layout and the codec, never from the outline.
package outlinetest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/gen"
	"github.com/offsetmap/offsetmap/internal/gen/outline"
	"github.com/offsetmap/offsetmap/internal/schema"
)

// The files in which the cases lie, each at its Base.
const (
	Source = "source.bin"
	Target = "target.bin"
)

// Language is a generator under test.
type Language struct {
	Style    *outline.Style
	Generate func(gen.Input) ([]byte, error)
}

// Case is a schema, and what a program is to do with it. The program prints a
// line for each Copy and then for each Call: an integer in decimal, a truth value
// as 0 or 1, a float as the bits of its float64 (or "NaN"), text and bytes in
// hex, and a failed call as -1.
type Case struct {
	// ID differs among cases, and can name a file.
	ID   string
	Root *outline.Type
	Code []byte
	// Base is where the root starts. The cases take turns at each alignment.
	Base   int
	Copies []Copy
	Calls  []Call
}

// Copy prints a value of the Source, and stores it in the Target.
type Copy struct {
	// From and To lead from the root to the value.
	From, To []Step
	// Get and Set are the accessors to use at the last step. Set is empty if
	// nothing is to be stored.
	Get, Set string
	// Kind is that of the value.
	Kind schema.Kind
}

// Step picks a member of a type.
type Step struct {
	Type *outline.Type
	*outline.Member
	// Args is its indices, each after a comma and a space.
	Args string
}

// Last returns the step that reaches the value.
func (c Copy) Last() Step { return c.From[len(c.From)-1] }

// Call prints what a function of the root gives.
type Call struct {
	Name string
	Args []outline.Constant
}

// Join returns the arguments, each as literal writes it.
func (c Call) Join(literal func(outline.Constant) string) string {
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = literal(arg)
	}
	return strings.Join(args, ", ")
}

// Suite is the cases, and a folder in which to build their program.
type Suite struct {
	Folder
	Cases []*Case

	language             Language
	source, target, want []byte
	lines                []line
}

type line struct{ about, text string }

// Check runs a program, and compares what it prints and writes.
func (s *Suite) Check(command ...string) {
	s.t.Helper()
	s.Write(Source, string(s.source))
	s.Write(Target, string(s.target))
	printed := strings.Split(strings.TrimSuffix(s.Run(command...), "\n"), "\n")
	if len(printed) != len(s.lines) {
		s.t.Fatalf("%d lines, want %d", len(printed), len(s.lines))
	}
	for i, want := range s.lines {
		if printed[i] != want.text {
			s.t.Errorf("%s: got %s, want %s", want.about, printed[i], want.text)
		}
	}
	written, err := os.ReadFile(filepath.Join(s.Dir, Target))
	if err != nil || len(written) != len(s.want) {
		s.t.Fatalf("the target has %d bytes, want %d; error %v", len(written), len(s.want), err)
	}
	end := len(written)
	for i := len(s.Cases) - 1; i >= 0; i-- {
		base := s.Cases[i].Base
		if got, want := written[base:end], s.want[base:end]; !bytes.Equal(got, want) {
			s.t.Errorf("%s wrote\n%x, want\n%x", s.Cases[i].ID, got, want)
		}
		end = base
	}
	s.t.Logf("%d schemas, %d values", len(s.Cases), len(s.lines))
}

// Folder is a place to build and run programs.
type Folder struct {
	Dir string
	t   *testing.T
}

// NewFolder returns an empty folder that lasts as long as the test.
func NewFolder(t *testing.T) Folder { return Folder{t.TempDir(), t} }

// Write makes a file.
func (f Folder) Write(name, text string) {
	f.t.Helper()
	if err := os.WriteFile(filepath.Join(f.Dir, name), []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// Run returns what a command prints. It must succeed without a warning.
func (f Folder) Run(command ...string) string {
	f.t.Helper()
	var messages strings.Builder
	cmd := exec.CommandContext(f.t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = f.Dir, &messages
	out, err := cmd.Output()
	if err != nil || messages.Len() > 0 {
		f.t.Fatalf("%s: %v\n%.6000s", command[0], err, messages.String())
	}
	return string(out)
}
