package search

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/connector/workspace/internal/text"
	"github.com/lotse-mcp/lotse/lotsetest"
)

// agreesWithRipgrep compares the places of all hits, and returns their number.
func agreesWithRipgrep(t *testing.T, server *lotsetest.Server, dir, pattern string) int {
	t.Helper()
	rg := exec.Command(program(t, "rg"), "--no-config", "--hidden", "--no-require-git", "--no-ignore-global", "--no-ignore-parent",
		"--line-number", "--null", "--regexp", pattern, ".")
	rg.Dir = dir
	out, err := rg.Output()
	if err != nil && rg.ProcessState.ExitCode() != 1 {
		t.Fatalf("%s: %v", pattern, err)
	}
	var want []string
	for line := range strings.Lines(string(out)) {
		name, rest, _ := strings.Cut(line, "\x00")
		number, _, _ := strings.Cut(rest, ":")
		want = append(want, filepath.ToSlash(filepath.Clean(name))+":"+number)
	}
	got := flat(slices.DeleteFunc(all(t, server, args{"pattern": pattern}), func(e entry) bool { return e.Path == "" }))
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		only := func(a, b []string) []string {
			return slices.DeleteFunc(slices.Clone(a), func(place string) bool { return slices.Contains(b, place) })
		}
		t.Errorf("%s: only here %v, only in ripgrep %v", pattern, only(got, want), only(want, got))
	}
	return len(want)
}

func TestGeneratedTreeAgreesWithRipgrep(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	contents := map[string]string{".gitignore": "*3\n", "binary": "\x00ab\n"}
	for i := range 30 {
		content := randomText(r, 80, "a", "b", "K", "s", "ſ", "ä", "Ä", "σ", "ς", "語", "e\u0301", "1", "٣", "_", "-", " ", "\u00a0", "\n", "\n") + "a\n"
		encoding := pick(r, text.UTF8, text.UTF8, text.UTF8BOM, text.UTF16LE, text.UTF16BE)
		encoded, err := encoding.Append([]byte(encoding.BOM()), content)
		if err != nil {
			t.Fatal(err)
		}
		contents[fmt.Sprintf("%s/%d", pick(r, ".", ".hidden", "a/b"), i)] = string(encoded)
	}
	dir := tree(t, contents)
	server := serve(t, dir)
	hits := 0
	for range 80 {
		pattern := randomRegex(r, 1+r.IntN(3), "a", "k", "S", "ä", "Σ", "語", ".", `\w`, `\W`, `\d`, `\D`, `\s`, `\S`, `[^\w-]`, `[\W\d]`, `\pL`)
		hits += agreesWithRipgrep(t, server, dir, pick(r, "", "", "^", `\b`)+pattern+pick(r, "", "", "$", `\b`))
	}
	if hits < 1000 {
		t.Errorf("only %d hits were compared", hits)
	}
}

func TestGoSourceAgreesWithRipgrep(t *testing.T) {
	for _, c := range [][2]string{
		{".", `ErrDeadlineExceeded`},
		{".", `func \(\w+ \*?\w+\) ServeHTTP\(|FIXME`},
		{"crypto", `(?i)session ticket`},
		{"net", `[A-Z]{3}[0-9]{3}`},
		{"go", `\b\p{Greek}\w*`},
	} {
		dir := filepath.Join(goSource(t), c[0])
		if agreesWithRipgrep(t, serve(t, dir), dir, c[1]) == 0 {
			t.Errorf("%s has no hits to compare", c[1])
		}
	}
}
