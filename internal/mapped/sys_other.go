//go:build !linux

package mapped

import "os"

func allocate(*os.File, int64) error { return nil }

func syncData(f *os.File) error { return f.Sync() }

// dropPrivate reports false: only Linux can do it without mapping again.
func dropPrivate([]byte) bool { return false }
