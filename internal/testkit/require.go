// Package testkit is what the project's tests share: the conformance vectors,
// random schemas, and the rule for tests that need something from outside.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips a test that lacks something, or fails it under CI=true.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must run this test, but "+format, args...)
	}
	t.Skipf(format, args...)
}

// Tool returns the path of a program that a test needs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed", name)
	}
	return path
}

// Emulator returns the program that runs this test's binary, or "" if the processor does.
func Emulator() string { return os.Getenv("OFFSETMAP_EMULATOR") }

// NeedsBusErrors skips a test that touches a mapping beyond the end of its file,
// where the emulator makes that look like the use of a nil pointer.
func NeedsBusErrors(t testing.TB) {
	t.Helper()
	if Emulator() == "qemu-aarch64" {
		t.Skip("qemu-aarch64 gives every bus error the address 0")
	}
}

// Root returns the folder of the main module.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "offsetmap")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the module")
	return ""
}

// Shared returns the path of a file or folder among other projects' test data,
// which is kept in the folder "shared" beside the checkout.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(t), "..", "shared", filepath.FromSlash(path))
	if _, err := os.Stat(full); err != nil {
		Missing(t, "the outside test data %s is not there", full)
	}
	return full
}
