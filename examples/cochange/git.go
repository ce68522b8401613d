package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

func git(args ...string) (string, error) {
	out, err := exec.Command("git", args...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(failure.Stderr)))
	}
	return string(out), err
}

func gitLine(args ...string) (string, error) {
	out, err := git(args...)
	return strings.TrimSuffix(out, "\n"), err
}

func isAncestor(old, head string) bool {
	_, err := git("merge-base", "--is-ancestor", "--end-of-options", old, head)
	return err == nil
}

// nameInRepository returns a file's path from the top of the work tree. The file may be gone.
func nameInRepository(file string) (string, error) {
	if filepath.IsAbs(file) {
		here, err := filepath.Abs(".")
		if err != nil {
			return "", err
		}
		if file, err = filepath.Rel(here, file); err != nil {
			return "", err
		}
	}
	prefix, err := gitLine("rev-parse", "--show-prefix")
	return path.Join(prefix, filepath.ToSlash(file)), err
}

// eachCommit calls visit with the tags of the files that each commit changed, oldest first.
func eachCommit(revisions string, visit func(files []string) error) error {
	// The output is two zero bytes for each commit, then a newline and its names, each ended by a zero byte.
	log, err := git("log", "--reverse", "--format=%x00", "--name-only", "-z", "--root",
		"--no-merges", "--no-renames", "--no-relative", "--no-show-signature", revisions, "--")
	if err != nil {
		return err
	}
	for commit := range strings.SplitSeq(log, "\x00\x00\n") {
		var files []string
		for name := range strings.FieldsFuncSeq(commit, func(r rune) bool { return r == 0 }) {
			files = append(files, tagOf(name))
		}
		if len(files) > 0 {
			if err := visit(files); err != nil {
				return err
			}
		}
	}
	return nil
}

// tagOf quotes a name that is not plain text. A tag must be UTF-8, and this one is also printed.
func tagOf(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
		return quoted
	}
	return name
}
