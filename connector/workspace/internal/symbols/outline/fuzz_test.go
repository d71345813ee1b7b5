package outline_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/connector/workspace/internal/symbols/outline"
)

var fileNames = []string{"a.go", "a.py", "a.js", "a.ts", "a.rs", "a.java", "a.c"}

// pieces are what the lexer and the recognisers react to.
var pieces = strings.Split("( ) [ ] { } < > </ /> <a> , ; : :: . = => * ! ? @ # $ ${ ` ' \" \"\"\" / /* */ // \\ \n \n\t \r\n \xff é a A 1 r# "+
	"#if #else #endif #define func type var const def class function async get struct enum typedef impl fn mod pub extern "+
	"interface namespace record static template operator macro_rules self", " ")

// checkSound reads src as every language: whatever is found must point into it.
func checkSound(t *testing.T, src []byte) {
	t.Helper()
	lines := bytes.Count(src, []byte("\n")) + 1
	for _, name := range fileNames {
		for _, s := range outline.LanguageOf(name).All(src).Symbols {
			if s.Name == "" || s.Line < 1 || s.EndLine < s.Line || s.EndLine > lines || strings.Contains(s.Signature, "\n") {
				t.Fatalf("%s yields %+v for %q", name, s, src[:min(len(src), 2000)])
			}
		}
	}
}

func FuzzAll(f *testing.F) {
	for _, src := range samples(f) {
		f.Add([]byte(src))
	}
	f.Fuzz(checkSound)
}

func TestDamagedSourcesAreSound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sources := samples(t)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		for range 150 {
			src := sources[name]
			for range 1 + random.IntN(8) {
				at := random.IntN(len(src) + 1)
				src = src[:at] + pieces[random.IntN(len(pieces))] + src[min(at+random.IntN(20), len(src)):]
			}
			checkSound(t, []byte(src[:random.IntN(len(src)+1)]))
		}
	}
}

func TestTokenSoupIsSound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		checkSound(t, soup(random, 1+random.IntN(12)))
	}
}

func soup(random *rand.Rand, n int) (src []byte) {
	for range n {
		src = append(src, pieces[random.IntN(len(pieces))]...)
		if random.IntN(4) > 0 {
			src = append(src, ' ')
		}
	}
	return src
}

// Deep nesting must not overflow the stack, and no guess may be repeated to the end from each token.
func TestLongRepetitionsEnd(t *testing.T) {
	for _, unit := range []string{"(", "{", "`${", "<a>{", "<a ", "=/[", "a.", "def f():", "class A {", "var a = ", "a.b = () => ", "a(b) c;", "struct a {", "fn f() {", "#if 1\n"} {
		checkSound(t, []byte(strings.Repeat(unit, 40_000/len(unit))))
	}
}
