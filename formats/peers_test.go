package formats_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"image"
	"image/color/palette"
	"image/png"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/offsetmap/offsetmap/internal/layout"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

func TestElfAgreesWithDebugElf(t *testing.T) {
	data := read(t, testkit.Tool(t, "go"))
	want, err := elf.NewFile(bytes.NewReader(data))
	if err != nil || want.Class != elf.ELFCLASS64 || want.Data != elf.ELFDATA2LSB {
		testkit.Missing(t, "the go command is no little-endian 64-bit ELF file")
	}
	f := open(t, "elf", data)
	f.has("header.entry", want.Entry, "header.machine", int(want.Machine), "header.type", int(want.Type),
		"header.phnum", len(want.Progs), "header.shnum", len(want.Sections))
	for i, p := range want.Progs {
		at := fmt.Sprintf("programs[%d].", i)
		f.has(at+"type", uint32(p.Type), at+"flags", uint32(p.Flags), at+"flags.write", uint32(p.Flags&elf.PF_W/elf.PF_W), at+"offset", p.Off,
			at+"vaddr", p.Vaddr, at+"paddr", p.Paddr, at+"filesz", p.Filesz, at+"memsz", p.Memsz, at+"align", p.Align)
	}
	for i, s := range want.Sections {
		at := fmt.Sprintf("sections[%d].", i)
		f.has(at+"type", uint32(s.Type), at+"flags", uint32(s.Flags), at+"flags.compressed", uint32(s.Flags&elf.SHF_COMPRESSED/elf.SHF_COMPRESSED),
			at+"addr", s.Addr, at+"offset", s.Offset, at+"size", s.FileSize, at+"link", s.Link, at+"info", s.Info, at+"entsize", s.Entsize)
	}
}

func TestBigEndianElf(t *testing.T) {
	header := elf.Header64{Machine: uint16(elf.EM_S390), Version: 1, Entry: 0x1000}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x02\x01")
	data, err := binary.Append(nil, binary.BigEndian, header)
	check(t, err)
	f := openAs(t, "elf", layout.Options{Endian: "big"}, data)
	f.has("header.entry", header.Entry, "header.machine", header.Machine)
	f.roundTrips(0)
}

// The standard library must accept a palette that we have changed, with its new checksum.
func TestPngPatchedForImagePng(t *testing.T) {
	var out bytes.Buffer
	check(t, png.Encode(&out, image.NewPaletted(image.Rect(0, 0, 3, 2), palette.WebSafe)))
	f := open(t, "png", out.Bytes())
	f.has("chunks[0].data.IHDR.width", 3, "chunks[0].data.IHDR.height", 2, "chunks[1].data.PLTE.colors[1].blue", 0x33)
	check(t, f.view.Set("chunks[1].data.PLTE.colors[0].red", 0xff))
	f.roundTrips(0)
	decoded, err := png.Decode(bytes.NewReader(f.data))
	check(t, err)
	if red, green, _, _ := decoded.At(0, 0).RGBA(); red != 0xffff || green != 0 {
		t.Errorf("the first pixel is %v", decoded.At(0, 0))
	}
}

func TestSqliteAgreesWithSqlite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	out, err := exec.CommandContext(t.Context(), testkit.Tool(t, "sqlite3"), path, `PRAGMA page_size=1024; PRAGMA encoding='UTF-16be';
		PRAGMA user_version=-7; PRAGMA application_id=99; CREATE TABLE a(x); CREATE TABLE b(x); DROP TABLE b;
		PRAGMA page_count; PRAGMA freelist_count; PRAGMA schema_version; SELECT sqlite_version();`).Output()
	check(t, err)
	var pages, free, cookie, major, minor, patch int
	_, err = fmt.Sscanf(string(out), "%d\n%d\n%d\n%d.%d.%d", &pages, &free, &cookie, &major, &minor, &patch)
	check(t, err)
	f := open(t, "sqlite", read(t, path))
	f.has("pageSize", 1024, "textEncoding", 3, "userVersion", -7, "applicationId", 99, "pageCount", pages,
		"freelistPages", free, "schemaCookie", cookie, "sqliteVersion", major*1_000_000+minor*1000+patch)
	f.roundTrips(len(f.data) - int(f.m.TotalSize()))
}
