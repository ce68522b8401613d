package mapped

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	// newFileMode is narrowed by the umask.
	newFileMode = 0o666
	// maxLinks is Linux's own limit on a chain of symbolic links.
	maxLinks = 40
)

// WriteFile makes what write produces the contents of path, atomically and
// durably. If write fails or panics, path is as it was and nothing is left
// behind. An existing file keeps its mode and owner, and a symbolic link keeps
// pointing at it. A device or a pipe is written to directly.
//
// The file that write is given is empty and unbuffered; write must not close it.
func WriteFile(path string, write func(f *os.File) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return writeDirectly(path, write)
	}
	target, err := resolve(path)
	if err != nil {
		return blame("create", path, err)
	}
	dir := filepath.Dir(target)
	temp := filepath.Join(dir, ".offsetmap-"+rand.Text())
	f, err := createLike(OS{}, temp, old)
	if err != nil {
		return blame("create", path, err)
	}
	defer func() { _, _ = f.Close(), os.Remove(temp) }() // both are done already unless something failed
	if err := write(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return blame("write", path, err)
	}
	if err := os.Rename(temp, target); err != nil {
		return err
	}
	return syncDir(dir)
}

// Fill gives an empty file, as [Save] and [File.Replace] hand out, size zero
// bytes and lets fill write them in any order, through a mapping.
func Fill(f *os.File, size int64, o Options, fill func(data []byte) error) error {
	view, err := extend(cmp.Or[Disk](o.Disk, OS{}), f, 0, size, writeThrough)
	if err != nil {
		return err
	}
	defer func() { _ = unmap(&view) }() // cannot fail for a whole mapping
	if err := Guard(func() error { return fill(view) }); err != nil {
		return err
	}
	return pathError("sync", f.Name(), flushView(view))
}

func writeDirectly(path string, write func(f *os.File) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// blame puts the name that the user knows in place of a temporary file's.
func blame(op, path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return pathError(op, path, err)
}

// createLike creates a file with the mode and owner of another, which may be nil.
func createLike(disk Disk, path string, like fs.FileInfo) (*os.File, error) {
	const flag = os.O_RDWR | os.O_CREATE | os.O_EXCL
	if like == nil {
		return disk.Open(path, flag, newFileMode)
	}
	f, err := disk.Open(path, flag, like.Mode().Perm())
	if err != nil {
		return nil, err
	}
	copyOwner(f, like)
	// This undoes the umask. A file system without modes may refuse, and loses nothing.
	_ = f.Chmod(like.Mode())
	return f, nil
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// resolve returns the absolute path of the file that path leads to, which need not exist.
func resolve(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil {
			return absolute(path) // not a link
		}
		if path = target; !filepath.IsAbs(target) {
			// Join would cancel a ".." in target against a name that may be a link.
			path = dir + string(filepath.Separator) + target
		}
	}
	return "", errors.New("too many levels of symbolic links")
}

// absolute is [filepath.Abs], but right for ".." in a working directory reached through a link.
func absolute(path string) (string, error) {
	if !filepath.IsAbs(path) && filepath.VolumeName(path) == "" && !os.IsPathSeparator(path[0]) {
		wd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		if wd, err = filepath.EvalSymlinks(wd); err != nil {
			return "", err
		}
		path = filepath.Join(wd, path)
	}
	return filepath.Abs(path)
}
