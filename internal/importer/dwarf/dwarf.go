// Package dwarf describes a C struct as a schema, from the debug information
// in an ELF file.
package dwarf

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/importer"
)

// Import returns the schema of a struct, named as C does: "struct stat", or
// "Elf64_Ehdr". A tag alone will do where no typedef has that name.
func Import(binary []byte, name string) (result *importer.Result, err error) {
	defer func() { // debug/elf is documented to panic on some malformed files
		if cause := recover(); cause != nil {
			result, err = nil, damaged(fmt.Errorf("%v", cause))
		}
	}()
	r, err := open(binary)
	if err != nil {
		return nil, err
	}
	definitions, err := r.find(name)
	if err != nil {
		return nil, err
	}
	// Each unit of a program that uses a struct describes it again.
	for _, d := range definitions {
		next, err := r.describe(d.entry)
		switch {
		case err != nil:
			return nil, err
		case result == nil:
			result = next
		case !bytes.Equal(result.Schema, next.Schema):
			return nil, fmt.Errorf("%s is one struct in %s and another in %s; import it from the object file that has yours",
				diag.Quote(name), definitions[0].unit, d.unit)
		}
	}
	return result, nil
}

func damaged(cause error) error { return fmt.Errorf("the file is damaged or cut short: %w", cause) }

func open(binary []byte) (*reader, error) {
	if !bytes.HasPrefix(binary, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an ELF object or executable; make one with cc -g -c")
	}
	source := bytes.NewReader(binary)
	f, err := elf.NewFile(source)
	if err != nil {
		return nil, damaged(err)
	}
	// debug/dwarf looks up a unit's first strings before it knows where their table
	// starts, and takes the table's header for offsets. Big-endian ones are out of range.
	if s := f.Section(".debug_str_offsets"); s != nil && f.Data == elf.ELFDATA2MSB && s.Flags&elf.SHF_COMPRESSED == 0 {
		const headerSize = 8
		binary = bytes.Clone(binary)
		copy(binary[min(s.Offset, uint64(len(binary))):], make([]byte, headerSize))
		source.Reset(binary)
	}
	if f.Section(".debug_info") == nil && f.Section(".zdebug_info") == nil {
		return nil, errors.New("no debug information; compile with -g and without -flto or -gsplit-dwarf, and do not strip")
	}
	data, err := f.DWARF()
	if err != nil {
		return nil, fmt.Errorf("cannot read the debug information: %w", err)
	}
	return &reader{data: data, machine: f.Machine, bigEndian: f.Data == elf.ELFDATA2MSB}, nil
}

// A definition is the entry of a struct or of its typedef, and the source file that it was compiled in.
type definition struct {
	entry *dwarf.Entry
	unit  string
}

// find returns the entries that define a name.
func (r *reader) find(spelling string) ([]definition, error) {
	name, tagged := strings.CutPrefix(strings.Join(strings.Fields(spelling), " "), "struct ")
	name = strings.TrimPrefix(name, "union ")
	var typedefs, tags []definition
	unit, others := "", map[string]bool{}
	err := r.scan(func(e *dwarf.Entry) {
		switch own := nameOf(e); {
		case e.Tag == dwarf.TagCompileUnit:
			unit = own
		case e.Tag != dwarf.TagTypedef && !hasMembers(e) || own == "":
		case own != name:
			others[own] = true
		case e.Tag != dwarf.TagTypedef && !isDeclaration(e):
			tags = append(tags, definition{e, unit})
		case e.Tag == dwarf.TagTypedef && !tagged && !r.isIncomplete(e):
			typedefs = append(typedefs, definition{e, unit})
		}
	})
	switch {
	case err != nil:
		return nil, err
	case len(typedefs) > 0:
		return typedefs, nil
	case len(tags) > 0:
		return tags, nil
	}
	hint := diag.Suggest(name, slices.Values(slices.Sorted(maps.Keys(others))))
	if hint == "" {
		hint = "; a compiler leaves out a type that nothing uses, so declare a variable of it, and compile without " + hidingFlags
	}
	return nil, fmt.Errorf("the debug information does not define %s%s", diag.Quote(spelling), hint)
}

// hidingFlags put types where debug/dwarf does not look.
const hidingFlags = "-gsplit-dwarf or -fdebug-types-section"

// isIncomplete reports whether a typedef names a struct that its unit only declares.
func (r *reader) isIncomplete(typedef *dwarf.Entry) bool {
	r.types = map[dwarf.Offset]*ctype{}
	_, err := r.read(typedef)
	return errors.Is(err, errIncomplete)
}

func (r *reader) describe(e *dwarf.Entry) (*importer.Result, error) {
	r.types = map[dwarf.Offset]*ctype{}
	t, err := r.read(e)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", nameOf(e), err)
	case t.opaque != "":
		return nil, fmt.Errorf("%s is %s, and a schema's root is a struct", nameOf(e), t.opaque)
	case t.record == nil:
		return nil, fmt.Errorf("%s is not a struct", nameOf(e))
	}
	return write(t, nameOf(e), r.bigEndian)
}
