package outline_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lotse-mcp/lotse/connector/workspace/internal/symbols/outline"
)

var update = flag.Bool("update", false, "rewrite the samples' outlines, to be reviewed")

// samples returns the sources in testdata by name. They end in .txt there, so that no tool takes them for code.
func samples(t testing.TB) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("testdata/samples/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no samples", err)
	}
	sources := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources[strings.TrimSuffix(filepath.Base(path), ".txt")] = string(data)
	}
	return sources
}

func fullName(s outline.Symbol) string { return strings.TrimPrefix(s.Container+"."+s.Name, ".") }

func TestSamples(t *testing.T) {
	for name, src := range samples(t) {
		var got strings.Builder
		language := outline.LanguageOf(name)
		for _, s := range language.All([]byte(src)).Symbols {
			fmt.Fprintf(&got, "%d-%d %s %s | %s\n", s.Line, s.EndLine, s.Kind, fullName(s), s.Signature)
		}
		golden := "testdata/samples/" + name + ".outline"
		if *update {
			if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(golden); err != nil || got.String() != strings.ReplaceAll(string(want), "\r\n", "\n") {
			t.Errorf("%s differs from %s (%v):\n%s", name, golden, err, &got)
		}
		checkNamed(t, language, []byte(src))
	}
}

// checkNamed holds the shortcuts of Named to the full reading.
func checkNamed(t testing.TB, language *outline.Language, src []byte) {
	t.Helper()
	byName := map[string][]outline.Symbol{}
	for _, s := range language.All(src).Symbols {
		byName[s.Name] = append(byName[s.Name], s)
	}
	for name, want := range byName {
		if got := language.Named(src, name).Symbols; !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestAMistakeSpoilsOnlyItsOwnDefinition(t *testing.T) {
	for name, form := range map[string]string{
		"a.go":   "package a\nfunc before() {}\nfunc broken() {\n\t%s\n}\nfunc after() {}\n",
		"a.py":   "def before(): pass\ndef broken():\n    %s\n\n\ndef after(): pass\n",
		"a.ts":   "class A {\n  before() {}\n  broken() {\n    %s\n  }\n  after() {}\n}\n",
		"a.rs":   "impl A {\n  fn before() {}\n  fn broken() {\n    %s\n  }\n  fn after() {}\n}\n",
		"a.java": "class A {\n  void before() {}\n  void broken() {\n    %s\n  }\n  void after() {}\n}\n",
		"a.c":    "int x;\nvoid before() {}\nvoid broken() {\n  %s\n}\nvoid after() {}\n",
	} {
		for _, mistake := range []string{"if (x) {", "call(1,", "x = [", "call(1))", "x = 'open", "x = = ;"} {
			src := []byte(fmt.Sprintf(form, mistake))
			var got []string
			for _, s := range outline.LanguageOf(name).All(src).Symbols {
				if s.Kind == outline.Function || s.Kind == outline.Method {
					got = append(got, s.Name)
					if s.Name == "broken" && s.EndLine > 5 || s.Name == "after" && s.Line != 6 {
						t.Errorf("%s with %q: %v", name, mistake, s)
					}
				}
			}
			if !slices.Equal(got, []string{"before", "broken", "after"}) {
				t.Errorf("%s with %q yields %v", name, mistake, got)
			}
		}
	}
}

func TestALongSignatureIsCutVisibly(t *testing.T) {
	symbols := outline.LanguageOf("a.py").All([]byte("def f(" + strings.Repeat("größe, ", 100) + "): pass")).Symbols
	if len(symbols) != 1 {
		t.Fatal(symbols)
	}
	if got := symbols[0].Signature; len(got) > 170 || !strings.HasSuffix(got, "…") || !utf8.ValidString(got) {
		t.Errorf("got %q", got)
	}
}
