package outline_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/connector/workspace/internal/symbols/outline"
	"github.com/lotse-mcp/lotse/internal/testenv"
)

var (
	corpus      = flag.String("corpus", "", "the folder of real sources for BenchmarkAccuracy")
	language    = flag.String("language", "", "the one language that BenchmarkAccuracy reads")
	differences = flag.String("differences", "", "a file in which BenchmarkAccuracy lists where it disagrees")
)

// tag is a definition by another program. It is a line of ctags' JSON, which the scripts in testdata also write.
type tag struct {
	Path, Name, Kind string
	Line, End        int
}

// BenchmarkAccuracy compares the definitions below -corpus with those of an independent program:
// Python's ast, the TypeScript compiler, go/parser on whole files, and universal-ctags for the rest.
//
//	go test -run - -bench Accuracy -corpus /usr/include -language C
//
// Two agree if they have the same name, and the other's line is within ours. "ends" is the share
// of those that also end on the same line, where the other program tells.
func BenchmarkAccuracy(b *testing.B) {
	if *corpus == "" {
		b.Skip("needs -corpus")
	}
	sources := map[string][]string{}
	err := filepath.WalkDir(*corpus, func(path string, entry fs.DirEntry, err error) error {
		if l := outline.LanguageOf(path); err == nil && l != nil && entry.Type().IsRegular() && (*language == "" || *language == l.Name) {
			path, err = filepath.Abs(path)
			sources[l.Name] = append(sources[l.Name], path)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	var report bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		b.Run(name, func(b *testing.B) {
			truth := truthOf(b, name, sources[name])
			var s score
			for _, path := range slices.Sorted(maps.Keys(truth)) {
				s.compare(b, path, truth[path], &report)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(truth)), "files")
			b.ReportMetric(float64(s.theirs), "definitions")
			b.ReportMetric(100*float64(s.agreed)/float64(s.ours), "%precision")
			b.ReportMetric(100*float64(s.agreed)/float64(s.theirs), "%recall")
			if s.ends > 0 {
				b.ReportMetric(100*float64(s.sameEnds)/float64(s.ends), "%ends")
			}
		})
	}
	if *differences != "" {
		if err := os.WriteFile(*differences, report.Bytes(), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

type score struct{ ours, theirs, agreed, ends, sameEnds int }

func (s *score) compare(b *testing.B, path string, tags []tag, report *bytes.Buffer) {
	src, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	note := func(what, kind, name string, line int) {
		report.WriteString(strings.Join([]string{what, kind, name, path + ":" + strconv.Itoa(line)}, " ") + "\n")
	}
	unmatched := map[string][]outline.Symbol{}
	for _, symbol := range outline.LanguageOf(path).All(bytes.TrimPrefix(src, []byte("\uFEFF"))).Symbols {
		if filepath.Ext(path) == ".rs" && symbol.Kind == outline.Constant && strings.Contains(symbol.Signature, "const ") {
			continue // ctags knows no const items
		}
		unmatched[symbol.Name] = append(unmatched[symbol.Name], symbol)
		s.ours++
	}
	slices.SortStableFunc(tags, func(a, b tag) int { return a.Line - b.Line })
	for _, t := range tags {
		s.theirs++
		candidates := unmatched[t.Name]
		i := slices.IndexFunc(candidates, func(c outline.Symbol) bool { return c.Line <= t.Line && t.Line <= c.EndLine })
		if i < 0 {
			note("missed", t.Kind, t.Name, t.Line)
			continue
		}
		s.agreed++
		if t.End > 0 {
			if s.ends++; t.End == candidates[i].EndLine {
				s.sameEnds++
			} else {
				note("end", t.Kind, t.Name, t.Line)
			}
		}
		unmatched[t.Name] = slices.Delete(candidates, i, i+1)
	}
	for _, name := range slices.Sorted(maps.Keys(unmatched)) {
		for _, symbol := range unmatched[name] {
			note("extra", string(symbol.Kind), name, symbol.Line)
		}
	}
}

// truthOf returns the definitions of each file that the other program accepts.
func truthOf(b *testing.B, language string, paths []string) map[string][]tag {
	truth := map[string][]tag{}
	var cmd *exec.Cmd
	switch language {
	case "Go":
		return parseGo(paths)
	case "Python":
		cmd = exec.Command("python3", testenv.Path("test/truth/python.py"))
	case "JavaScript", "TypeScript":
		cmd = testenv.Node(b, "truth/typescript.ts")
	default:
		cmd = exec.Command("ctags", "--options=NONE", "--output-format=json", "--fields=+ne", "--extras=-{anonymous}", "--sort=no",
			"--language-force="+language, "--kinds-C=+px", "--kinds-Java=-p", "--kinds-Rust=-c", "-L", "-", "-f", "-")
		for _, path := range paths {
			truth[path] = nil
		}
	}
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\n"))
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s: %v", cmd, err)
	}
	for lines := json.NewDecoder(bytes.NewReader(out)); lines.More(); {
		var t tag
		if err := lines.Decode(&t); err != nil {
			b.Fatal(err)
		}
		if t.Kind == "file" {
			truth[t.Path] = nil
		} else if t.Name != "_" {
			truth[t.Path] = append(truth[t.Path], t)
		}
	}
	return truth
}

func parseGo(paths []string) map[string][]tag {
	truth := map[string][]tag{}
	for _, path := range paths {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		truth[path] = nil
		add := func(node ast.Node, names ...*ast.Ident) {
			for _, name := range names {
				if name.Name != "_" {
					line, end := files.PositionFor(name.Pos(), false).Line, files.PositionFor(node.End()-1, false).Line
					truth[path] = append(truth[path], tag{Name: name.Name, Kind: "go", Line: line, End: end})
				}
			}
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				add(node, node.Name)
			case *ast.ValueSpec:
				add(node, node.Names...)
			case *ast.TypeSpec:
				add(node, node.Name)
				node.TypeParams = nil
				return true
			case *ast.Field:
				add(node, node.Names...)
				return true
			case *ast.File, *ast.GenDecl, *ast.StructType, *ast.InterfaceType, *ast.FieldList:
				return true
			}
			return false
		})
	}
	return truth
}
