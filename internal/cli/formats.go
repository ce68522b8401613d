package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/offsetmap/offsetmap/formats"
	"github.com/offsetmap/offsetmap/internal/diag"
	"github.com/offsetmap/offsetmap/internal/layout"
)

func formatsCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "formats [NAME]",
		Short:     "List the ready formats, or print one's schema",
		Example:   "  offsetmap formats\n  offsetmap formats png > my-png.json",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: formats.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listFormats(cmd)
			}
			text, ok := formats.Schema(args[0])
			if !ok {
				return fmt.Errorf("%s is no ready format%s", diag.Quote(args[0]), diag.Suggest(args[0], slices.Values(formats.Names())))
			}
			_, err := cmd.OutOrStdout().Write(text)
			return err
		},
	}
}

// listFormats prints each name with the first sentence of its description.
func listFormats(cmd *cobra.Command) error {
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, name := range formats.Names() {
		text, _ := formats.Schema(name)
		compiled, err := layout.Compile(name, text, layout.Options{})
		if err != nil {
			return err
		}
		sentence, _, _ := strings.Cut(compiled.Root.Decl.Description, ". ")
		fmt.Fprintf(out, "%s\t%s\n", name, strings.TrimSuffix(sentence, "."))
	}
	return out.Flush()
}
