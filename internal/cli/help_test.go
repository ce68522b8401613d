package cli

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func output(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := Main(args, nil, &stdout, &stderr); status != exitDone {
		t.Fatalf("offsetmap %q: exit status %d\n%s", args, status, &stderr)
	}
	return stdout.String()
}

var (
	// invocation matches the arguments of offsetmap in a line of shell.
	invocation = regexp.MustCompile(`offsetmap ((?:'[^']*'|"[^"]*"|[^|<>)#&;\n'"])+)`)
	shellWord  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
)

func TestEveryCommandShowsAnExampleThatParses(t *testing.T) {
	for pending := []*cobra.Command{rootCommand(io.Discard)}; len(pending) > 0; pending = pending[1:] {
		cmd := pending[0]
		pending = append(pending, cmd.Commands()...)
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			help := output(t, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
			_, examples, _ := strings.Cut(help, "\nExamples:\n")
			if examples, _, _ = strings.Cut(examples, "\n\n"); !strings.Contains(examples, cmd.CommandPath()) {
				t.Errorf("the help has no example of the command:\n%s", help)
			}
			for _, call := range invocation.FindAllStringSubmatch(cmd.Example, -1) {
				if err := parse(shellWord.FindAllString(call[1], -1)); err != nil {
					t.Errorf("%s: %v", call[0], err)
				}
			}
		})
	}
}

// parse checks a command line as far as that can be done without running it.
func parse(args []string) error {
	cmd, rest, err := rootCommand(io.Discard).Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestVersionIsTheLinkersOrTheModules(t *testing.T) {
	if got := output(t, "--version"); !regexp.MustCompile(`^offsetmap version (\(devel\)|v\S+)\n$`).MatchString(got) {
		t.Errorf("--version printed %q", got)
	}
	version = "v1.2.3"
	defer func() { version = "" }()
	if got := output(t, "--version"); got != "offsetmap version v1.2.3\n" {
		t.Errorf("--version of a release printed %q", got)
	}
}

func TestCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if script := output(t, "completion", shell); !strings.Contains(script, cobra.ShellCompRequestCmd) {
			t.Errorf("the script for %s does not ask offsetmap for candidates:\n%s", shell, script)
		}
	}
	for typed, want := range map[string]string{
		"du":                  "dump",
		"dump sq":             "sqlite",
		"dump --pa":           "--path",
		"show elf --endian l": "little",
	} {
		if got := output(t, append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Fields(typed)...)...); !strings.HasPrefix(got, want+"\n") {
			t.Errorf("offsetmap %s completes to %q, want %s", typed, got, want)
		}
	}
}
