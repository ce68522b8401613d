package cli_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/offsetmap/offsetmap/internal/cli"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare their output with")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"offsetmap": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup:               setup,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

// setup lets a script use the go command, and names this program in $OFFSETMAP.
func setup(env *testscript.Env) error {
	program, err := exec.LookPath("offsetmap")
	if err != nil {
		return err
	}
	env.Setenv("OFFSETMAP", program)
	if emulator := testkit.Emulator(); emulator != "" {
		if err := emulate(env, emulator, program); err != nil {
			return err
		}
	}
	cache, err := goCache()
	env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	return err
}

// emulate makes "offsetmap" start a program that the kernel cannot run by itself.
func emulate(env *testscript.Env, emulator, program string) error {
	dir := env.Getenv("TMPDIR")
	env.Setenv("PATH", dir+string(os.PathListSeparator)+env.Getenv("PATH"))
	return os.WriteFile(filepath.Join(dir, "offsetmap"), fmt.Appendf(nil, "#!/bin/sh\nexec %q %q \"$@\"\n", emulator, program), 0o700)
}

// Scripts have no home folder, where the cache would be looked for.
var goCache = sync.OnceValues(exec.Command("go", "env", "GOCACHE").Output)

// status runs a program and checks its exit status: status 2 offsetmap show
func status(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
