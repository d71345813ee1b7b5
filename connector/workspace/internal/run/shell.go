package run

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/command"
	"github.com/lotse-mcp/lotse/fault"
)

// Agents are used to a shell. This file tells one that writes for a shell how to get one.

var (
	shellBuiltins  = strings.Fields(`cd export source . set unset alias eval ulimit umask type command time dir echo copy del`)
	shellOperators = strings.Fields(`| || && & > >> < 2> 2>&1 2>/dev/null >/dev/null`)
)

func shellAdvice() string {
	if runtime.GOOS == "windows" {
		return `For pipes, redirection or variables, call a shell: command "powershell", args ["-NoProfile", "-Command", "the whole line"].`
	}
	return `For pipes, redirection, wildcards or variables, call a shell: command "sh", args ["-c", "the whole line"].`
}

// find looks for the program first, since a real one may have a space in its path.
func find(name, dir string) (string, error) {
	program, err := command.Find(command.Program{Name: name, Dir: dir})
	missing, ok := errors.AsType[*fault.Error](err)
	if !ok || missing.Code != command.CodeProgramNotFound {
		return program, err
	}
	if strings.ContainsAny(name, " \t\n|&;<>$`*=~") || slices.Contains(shellBuiltins, name) {
		return "", fault.New(fault.CodeInvalidArguments, "%s is no program, and there is no shell to interpret it.", fault.Quote(name)).
			WithRecovery("Put only the program in command, each argument in args, and the folder in dir. " + shellAdvice())
	}
	if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() && filepath.Base(name) == name {
		return "", missing.WithRecovery("For the file in the working folder, write ./" + name + ".")
	}
	return "", err
}

// operatorNote does not refuse, because such an argument can be meant: a pattern for grep, say.
func operatorNote(args []string) string {
	at := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(shellOperators, arg) })
	if at < 0 {
		return ""
	}
	return "The argument " + fault.Quote(args[at]) + " reached the program as plain text. " + shellAdvice()
}
