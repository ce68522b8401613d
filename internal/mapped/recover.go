package mapped

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

var errForeignJournal = errors.New("this journal was written for other contents than the file has; " +
	"if the file has been replaced or restored since, remove the journal")

// change is one entry of a journal.
type change struct {
	start         int64
	data, witness []byte
}

// recover settles what a crash left beside the file.
func (f *File) recover() error {
	path := f.path + journalSuffix
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if err := Read(path, f.replay); err != nil {
			return err
		}
	}
	if f.readOnly {
		return nil
	}
	// A draft that cannot be removed is reported when its name is next needed.
	_, _ = f.disk.Remove(f.path+draftSuffix), f.disk.Remove(f.path+redraftSuffix)
	return f.removeJournal()
}

// replay applies a whole journal. One that is torn or spent asks for nothing.
func (f *File) replay(data []byte) error {
	path := f.path + journalSuffix
	header, changes, err := parseJournal(data)
	if header == nil {
		return pathError("recover", path, err)
	}
	if err := f.recognise(header, changes); err != nil {
		return pathError("recover", path, err)
	}
	if f.readOnly {
		return pathError("open", f.path, ErrPending)
	}
	// A killed process may have left the journal whole in memory but not on the disk.
	if err := f.syncJournal(path); err != nil {
		return err
	}
	if err := f.disk.Resize(f.file, header.NewSize()); err != nil {
		return err
	}
	// Even bytes that look right are written: after a failed sync, only memory has them.
	for _, c := range changes {
		if err := f.disk.WriteAt(f.file, c.data, c.start); err != nil {
			return err
		}
	}
	return f.disk.Sync(f.file)
}

func (f *File) syncJournal(path string) error {
	file, err := f.disk.Open(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.disk.Sync(file), file.Close(), f.disk.SyncDir(filepath.Dir(path)))
}

// parseJournal returns no header and no error for a journal that is not whole.
func parseJournal(data []byte) (*JournalHeader, []change, error) {
	header, err := AsJournalHeader(data)
	if err != nil || header.Magic() != journalMagic {
		return nil, nil, nil //nolint:nilerr // torn or spent
	}
	// A torn write leaves the format zero or ours. Any other may hold a commit that we cannot see.
	if header.Format() > JournalVersion {
		return nil, nil, fmt.Errorf("the journal has format %d, and this program knows formats up to %d", header.Format(), JournalVersion)
	}
	journal, err := AsJournal(data)
	if err != nil || journal.Validate() != nil {
		return nil, nil, nil //nolint:nilerr // torn
	}
	entries, rest := journal.Entries(), journal.Data()
	changes := make([]change, len(entries))
	for i := range entries {
		start, length, witness := entries[i].Start(), entries[i].Length(), entries[i].Witness()
		if min(start, length, witness, header.NewSize()) < 0 || witness > length || witness > int64(len(rest))-length ||
			length > header.NewSize()-start || witness > 0 && witness > header.OldSize()-start {
			return nil, nil, fmt.Errorf("entry %d of the journal is out of range", i)
		}
		changes[i] = change{start, rest[:length], rest[length:][:witness]}
		rest = rest[length+witness:]
	}
	return header, changes, nil
}

// recognise checks that the file is somewhere between the journal's before and after.
func (f *File) recognise(header *JournalHeader, changes []change) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < min(header.OldSize(), header.NewSize()) {
		return errForeignJournal
	}
	var buffer [witnessSize]byte
	for _, c := range changes {
		found := buffer[:min(len(c.witness), witnessSize)]
		if _, err := f.file.ReadAt(found, c.start); err != nil {
			return err
		}
		for i, b := range found {
			if b != c.witness[i] && b != c.data[i] {
				return errForeignJournal
			}
		}
	}
	return nil
}
