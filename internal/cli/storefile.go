package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/offsetmap/offsetmap/internal/mapped"
	"github.com/offsetmap/offsetmap/internal/storefile"
)

// isStore reports whether an argument names a file that starts as a store does.
func isStore(arg string) (found bool) {
	if info, err := os.Stat(arg); err != nil || !info.Mode().IsRegular() || arg == stdinArg {
		return false
	}
	_ = mapped.Read(arg, func(data []byte) error { // reading it as a schema reports the error
		found = storefile.HasMagic(data)
		return nil
	})
	return found
}

// readStore calls fn with the store file that an argument names.
func (f *schemaFlags) readStore(cmd *cobra.Command, arg string, fn func(*storefile.Snapshot) error) error {
	if _, ready := readyFormat(arg); ready || filepath.Ext(arg) == ".json" && !isStore(arg) {
		return usagef("FILE must follow the schema %s", arg)
	}
	if f.Mode != "" || f.Endian != "" || f.Type != "" && cmd.Name() != "show" || cmd.Flags().Changed("records") {
		return usagef("a store file carries its schema, so --type, --mode, --endian and --records do not apply")
	}
	return readData(cmd, arg, func(data []byte) error {
		snapshot, err := storefile.Snap(data)
		if errors.Is(err, storefile.ErrNotStore) {
			return fmt.Errorf("%s: %w; any other file needs its SCHEMA before it", fileName(arg), err)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", fileName(arg), err)
		}
		if err = fn(snapshot); errors.Is(err, storefile.ErrCorrupt) {
			return fmt.Errorf("%s: %w", fileName(arg), err)
		}
		return err
	})
}
