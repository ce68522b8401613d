package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/offsetmap/offsetmap/internal/codec"
	"github.com/offsetmap/offsetmap/internal/diag"
)

func verifyCommand() *cobra.Command {
	var flags schemaFlags
	cmd := &cobra.Command{
		Use:   "verify SCHEMA FILE",
		Short: "Check a file against its schema",
		Long: `Check all that reading does (bounds, constants, checksums, Booleans, Enums,
discriminators and text), and also the schema's limits and Timestamps.`,
		Example: "  offsetmap verify png logo.png",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.readSource(cmd, args, codec.Source.Verify); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: ok\n", diag.Printable(fileName(args[len(args)-1])))
			return err
		},
	}
	flags.register(cmd)
	return cmd
}
