//go:build unix

package command_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/command"
)

func TestFindingAProgram(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"tool", "planted", "bin/tool", "app-1/game", "app-2/game"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	for name, value := range map[string]string{"PATH": ".::" + dir + "/bin", "HOME": dir, "CHOSEN": dir + "/app-1/game", "WRONG": dir + "/none"} {
		t.Setenv(name, value)
	}
	for _, c := range []struct {
		program command.Program
		want    string
	}{
		{command.Program{Name: "tool", Variable: "UNSET", Places: []string{dir}}, "bin/tool"},
		{command.Program{Name: "tool", Variable: "CHOSEN"}, "app-1/game"},
		{command.Program{Name: "game", Places: []string{"$UNSET" + dir + "/app-1", "~/app-*"}}, "app-2/game"},
		{command.Program{Name: "other", Places: []string{"$HOME/app-1/game"}}, "app-1/game"},
		{command.Program{Name: "./game", Dir: dir + "/app-1"}, "app-1/game"},
		{command.Program{Name: "tool", Variable: "WRONG"}, ""},
		{command.Program{Name: "planted", Places: []string{"."}}, ""},
		{command.Program{Name: "/none/game", Places: []string{dir + "/app-1/game"}}, ""},
	} {
		got, err := command.Find(c.program)
		if c.want == "" && codeOf(err) != command.CodeProgramNotFound || c.want != "" && got != filepath.Join(dir, c.want) {
			t.Errorf("%+v: %s, %v", c.program, got, err)
		}
	}
}
