package cli

import "github.com/spf13/cobra"

// helpExamples is for the commands that cobra supplies, which come without.
var helpExamples = map[string]string{
	"help":       "  offsetmap help dump",
	"completion": "  source <(offsetmap completion bash)",
	"bash":       "  source <(offsetmap completion bash)",
	"zsh":        "  source <(offsetmap completion zsh)",
	"fish":       "  offsetmap completion fish | source",
	"powershell": "  offsetmap completion powershell | Out-String | Invoke-Expression",
}

func addHelpCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if example, ok := helpExamples[cmd.Name()]; ok {
			cmd.Example = example
			for _, shell := range cmd.Commands() {
				shell.Example = helpExamples[shell.Name()]
			}
		}
	}
}
