package usage

import (
	"bytes"
	"debug/elf"
	"os"
	"testing"
)

func TestELFAgreesWithDebugELF(t *testing.T) {
	b, err := os.ReadFile(os.ExpandEnv("$SCRATCH/executable"))
	if err != nil {
		t.Fatal(err)
	}
	want, err := elf.NewFile(bytes.NewReader(b))
	if err != nil {
		t.Fatal(err)
	}
	file, err := AsElf(b)
	if err != nil || file.Validate() != nil {
		t.Fatal(err, file.Validate())
	}
	h, ident := file.Header(), file.Header().Ident()
	header := elf.FileHeader{
		Class: elf.Class(ident.Class()), Data: elf.Data(ident.Data()), Version: elf.Version(ident.Version()),
		OSABI: elf.OSABI(ident.Osabi()), ABIVersion: ident.Abiversion(), ByteOrder: want.ByteOrder,
		Type: elf.Type(h.Type()), Machine: elf.Machine(h.Machine()), Entry: h.Entry(),
	}
	if header != want.FileHeader || len(file.Programs()) != len(want.Progs) || len(file.Sections()) != len(want.Sections) {
		t.Fatalf("the header is %+v, want %+v", h.Load(), want.FileHeader)
	}
	for i, w := range want.Progs {
		p := &file.Programs()[i]
		got := elf.ProgHeader{
			Type: elf.ProgType(p.Type()), Flags: elf.ProgFlag(p.Flags()), Off: p.Offset(), Vaddr: p.Vaddr(),
			Paddr: p.Paddr(), Filesz: p.Filesz(), Memsz: p.Memsz(), Align: p.Align(),
		}
		if got != w.ProgHeader || p.FlagsExecute() != (w.Flags&elf.PF_X != 0) {
			t.Errorf("program %d is %+v, want %+v", i, got, w.ProgHeader)
		}
	}
	for i, w := range want.Sections {
		s := &file.Sections()[i]
		if elf.SectionType(s.Type()) != w.Type || elf.SectionFlag(s.Flags()) != w.Flags || s.Addr() != w.Addr ||
			s.Offset() != w.Offset || s.Size() != w.FileSize || s.Link() != w.Link || s.Entsize() != w.Entsize {
			t.Errorf("section %d is %+v, want %+v", i, s.Load(), w.SectionHeader)
		}
	}
}
