// Cochange says which files of a git repository change together with one.
//
//	cochange [-n 10] FILE
//
// Run it inside the repository. It keeps its stores in .git/cochange, and reads only the commits that
// are new since its last run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func main() {
	n := flag.Int("n", 10, "list at most this many files")
	flag.Parse()
	if flag.NArg() != 1 || *n < 1 {
		fmt.Fprintln(os.Stderr, "usage: cochange [-n 10] FILE")
		os.Exit(2)
	}
	if err := run(os.Stdout, flag.Arg(0), *n); err != nil {
		fmt.Fprintln(os.Stderr, "cochange:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, file string, n int) (err error) {
	name, err := nameInRepository(file)
	if err != nil {
		return err
	}
	dir, err := gitLine("rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	h, err := openHistory(filepath.Join(dir, "cochange"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.close()) }()
	if err := h.catchUp(); err != nil {
		return err
	}
	return h.report(out, tagOf(name), n)
}

func (h *history) report(out io.Writer, file string, n int) error {
	node, known := h.nodes[file]
	if !known {
		return fmt.Errorf("no commit of up to %d files changed %s", maxFiles, file)
	}
	commits := h.together.Count(file, file)
	fmt.Fprintf(out, "Commits that changed %s: %d\n", file, commits)
	listed := 0
	for _, other := range h.together.Associated(file, min(n, len(h.Files))+1) {
		if other.Tag != file && listed < n {
			fmt.Fprintf(out, "%6d  %s\n", other.Count, other.Tag)
			listed++
		}
	}

	heading := "Never with it, but with those:\n"
	for _, link := range h.recent.Recall(nil, node, 2, len(h.Files)) {
		if other := h.Files[link.Node]; h.together.Count(file, other) == 0 && listed < n {
			fmt.Fprintf(out, "%s%6s  %s\n", heading, "", other)
			heading = ""
			listed++
		}
	}
	return nil
}
