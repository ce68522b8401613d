package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/vet"
)

func vetCommand() *cobra.Command {
	var tags []string
	cmd := &cobra.Command{
		Use:   "vet [PACKAGE...]",
		Short: "Find hard-coded offsets in Go code",
		Long: `Report literal offsets and strides in encoding/binary calls and unsafe pointer
arithmetic, and generated setters called on a range loop's copy of a record.

Packages are named as for the go command, and their tests are included. Named
constants, unsafe.Offsetof and generated files are accepted, and so is a line,
statement, declaration or file marked //offsetmap:ignore REASON.`,
		Example: `  offsetmap vet ./...
  go vet -vettool="$(command -v offsetmap)" ./...`,
		RunE: func(cmd *cobra.Command, args []string) error {
			findings, err := vet.Packages(args, tags)
			for _, finding := range findings {
				fmt.Fprintln(cmd.OutOrStdout(), diag.Printable(finding.String()))
			}
			if err == nil && len(findings) > 0 {
				return errFound
			}
			return err
		},
	}
	cmd.Flags().StringSliceVar(&tags, "tags", nil, "build with these `TAGS`, separated by commas")
	return cmd
}

// calledByGoVet recognizes the three calls that go vet makes of a -vettool:
// -V=full, -flags, and flags followed by a file that describes one package.
func calledByGoVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	first, last := args[0], args[len(args)-1]
	flagsFirst := strings.HasPrefix(first, "-") && !strings.HasPrefix(first, "--")
	return first == "-V=full" || first == "-flags" || strings.HasSuffix(last, ".cfg") && (flagsFirst || len(args) == 1)
}
