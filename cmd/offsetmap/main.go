// Offsetmap computes binary layouts from JSON schemas, generates accessors for
// them, and reads, writes and checks data by them. Run it with --help.
package main

import (
	"os"

	"github.com/offsetmap/offsetmap/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
