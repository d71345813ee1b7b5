package command

import (
	"strings"

	"github.com/lotse-mcp/lotse/fault"
)

// Windows runs a batch file, such as npm.cmd, only through cmd.exe, which is a
// shell. These functions build on every system, so that they are tested on every one.

// isBatch ignores dots and spaces at the end of the name, as Windows does.
func isBatch(path string) bool {
	name := strings.ToLower(strings.TrimRight(path, ". "))
	return strings.HasSuffix(name, ".bat") || strings.HasSuffix(name, ".cmd")
}

// batchLine returns the command line of cmd.exe for a batch file and its arguments.
// It refuses what has a meaning to the shell, because the file may take any quotes off again.
func batchLine(args []string) (string, error) {
	words := make([]string, len(args))
	for i, arg := range args {
		if at := strings.IndexAny(arg, "\"%!^&|<>\r\n"); at >= 0 {
			return "", fault.New(fault.CodeInvalidArguments, "The program is a batch file, so cmd.exe would act on the %q in %s.", arg[at], fault.Quote(arg)).
				WithRecovery("Leave the character out, or run the program that the batch file starts.")
		}
		if words[i] = arg; i == 0 || arg == "" || strings.ContainsAny(arg, " \t(),;=") {
			backslashes := arg[len(strings.TrimRight(arg, `\`)):] // doubled, or they would escape the quote
			words[i] = `"` + arg + backslashes + `"`
		}
	}
	return `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}
