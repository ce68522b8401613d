package dwarf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

// An object is what a compiler made of some source.
type object struct {
	path  string
	bytes []byte
}

// compile runs a command such as "gcc -c -m32" on source.
func compile(t testing.TB, command, source string) object {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the system's compiler does not write ELF")
	}
	words, path := strings.Fields(command), filepath.Join(t.TempDir(), "out")
	args := append([]string{"-g", "-w"}, words[1:]...)
	cmd := exec.Command(testkit.Tool(t, words[0]), append(args, "-o", path, "-x", language(command), "-")...)
	cmd.Stdin = strings.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%.2000s", command, err, out)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return object{path, data}
}

func language(command string) string {
	if strings.HasPrefix(command, "g++") {
		return "c++"
	}
	return "c"
}

// variables returns the initial bytes of each variable of an object file.
func (o object) variables(t *testing.T) map[string][]byte {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(o.bytes))
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]byte{}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_OBJECT {
			continue
		}
		all[s.Name] = make([]byte, s.Size)
		if section := f.Sections[s.Section]; section.Type != elf.SHT_NOBITS {
			copy(all[s.Name], o.bytes[section.Offset+s.Value:])
		}
	}
	return all
}

// imported returns the map of a type, with its schema and warnings as text.
func (o object) imported(t *testing.T, name string) (*offsetmap.Map, string) {
	t.Helper()
	result, err := Import(o.bytes, name)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	m, err := offsetmap.Compute(result.Schema)
	if err != nil {
		t.Fatal(err)
	}
	return m, fmt.Sprintf("%s%s", result.Schema, strings.Join(result.Warnings, "\n"))
}
