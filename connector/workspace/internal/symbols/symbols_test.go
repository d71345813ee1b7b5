package symbols_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/symbols"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/symbols/outline"
	"github.com/lotse-mcp/lotse/internal/testenv/tokens"
	"github.com/lotse-mcp/lotse/lotsetest"
)

type args = lotsetest.Args

func serve(t testing.TB, dirs ...string) *lotsetest.Server {
	t.Helper()
	roots, err := files.Open(dirs...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = roots.Close() })
	app := lotse.New("workspace", "1.0.0")
	symbols.Declare(app, files.Fixed(roots))
	lotse.Action(app, "search", "Stands in for the tool that a miss points to.", lotse.Done,
		func(context.Context, lotse.None) (lotse.None, error) { return lotse.None{}, nil })
	return lotsetest.New(t, app)
}

func folder(t *testing.T, contents map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// places follows every page, and returns each row as "path:line".
func places(server *lotsetest.Server, tool string, arguments args) (found []string) {
	data, _ := server.Whole(server.OK(tool, arguments))
	for _, item := range data.([]any) {
		row := item.(map[string]any)
		found = append(found, fmt.Sprintf("%v:%v", row["path"], row["line"]))
	}
	return found
}

func asJSON(t *testing.T, data any) string {
	t.Helper()
	text, err := json.Marshal(data)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var project = map[string]string{
	".gitignore":    "build/\n",
	"build/made.go": "package build\nfunc Close() {}\n",
	"store/file.go": "package store\ntype File struct{}\n\n// Close closes.\nfunc (f *File) Close() error {\n\treturn Close(f)\n}\nfunc Close(any) error\n",
	"web/socket.py": "class Socket:\n    def Close(self): pass\n\n# def Close(): no\nSocket().Close()\n",
	"c/api.h":       "int start(void);\nint elsewhere(void);\n",
	"c/api.c":       "int start(void) { return 0; }\n",
	"doc/notes.rb":  "def Close; end\n",
}

func TestFindSymbol(t *testing.T) {
	server := serve(t, folder(t, project))
	for _, c := range []struct {
		args args
		want string
	}{
		{args{"name": "Close"}, "store/file.go:5 store/file.go:8 web/socket.py:2"},
		{args{"name": "Close", "limit": 1}, "store/file.go:5 store/file.go:8 web/socket.py:2"},
		{args{"name": "Close", "kind": "function"}, "store/file.go:8"},
		{args{"name": "Close", "path": "web"}, "web/socket.py:2"},
		{args{"name": "Close", "path": "web/socket.py"}, "web/socket.py:2"},
		{args{"name": "Close", "path": "build"}, "build/made.go:2"},
		{args{"name": "File.Close"}, "store/file.go:5"},
		{args{"name": "(*File).Close"}, "store/file.go:5"},
		{args{"name": "File[K, V].Close"}, "store/file.go:5"},
		{args{"name": "Socket::Close()"}, "web/socket.py:2"},
		{args{"name": "store.Close"}, "store/file.go:8"},
		{args{"name": "web.socket.Socket.Close"}, "web/socket.py:2"},
		{args{"name": "start"}, "c/api.c:1"},
		{args{"name": "start", "kind": "prototype"}, "c/api.h:1"},
		{args{"name": "elsewhere"}, "c/api.h:2"},
	} {
		if got := strings.Join(places(server, "find_symbol", c.args), " "); got != c.want {
			t.Errorf("%v finds %s, want %s", c.args, got, c.want)
		}
	}
	const want = `[{"container":"File","end_line":7,"kind":"method","line":5,"name":"Close","path":"store/file.go","signature":"func (f *File) Close() error"}]`
	if got := asJSON(t, server.OK("find_symbol", args{"name": "File.Close"}).Data); got != want {
		t.Errorf("got %s", got)
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	server := serve(t, folder(t, project))
	for _, c := range []struct {
		tool       string
		args       args
		code, says string
	}{
		{"find_symbol", args{"name": "close"}, symbols.CodeSymbolNotFound, outline.Languages},
		{"find_symbol", args{"name": "file.Close"}, symbols.CodeSymbolNotFound, "`search`"},
		{"find_symbol", args{"name": "File", "kind": "class"}, symbols.CodeSymbolNotFound, "defined as: struct"},
		{"find_symbol", args{"name": "::"}, "InvalidArguments", "File.Close"},
		{"find_symbol", args{"name": "Close", "path": "doc/notes.rb"}, symbols.CodeUnsupportedLanguage, "`search`"},
		{"find_symbol", args{"name": "Close", "path": ".."}, files.CodeOutsideRoots, "Use a path"},
		{"list_symbols", args{"path": "doc"}, symbols.CodeUnsupportedLanguage, outline.Languages},
		{"list_symbols", args{"path": "gone.go"}, "FileNotFound", "gone.go"},
	} {
		if answer := server.Fails(c.code, c.tool, c.args); !strings.Contains(answer.Text, c.says) {
			t.Errorf("%v lacks %q: %s", c.args, c.says, answer.Text)
		}
	}
}

func TestListSymbols(t *testing.T) {
	server := serve(t, folder(t, project))
	const want = `[{"end_line":2,"kind":"class","line":1,"name":"Socket","signature":"class Socket"},` +
		`{"container":"Socket","end_line":2,"kind":"method","line":2,"name":"Close","signature":"def Close(self)"}]`
	if got := asJSON(t, server.OK("list_symbols", args{"path": "web/socket.py"}).Data); got != want {
		t.Errorf("got %s", got)
	}
	if got := places(server, "list_symbols", args{"path": ".", "kind": "method"}); !slices.Equal(got, []string{"store/file.go:5", "web/socket.py:2"}) {
		t.Errorf("the methods are %v", got)
	}
}

func TestPagesYieldEachSymbolOnce(t *testing.T) {
	contents := map[string]string{}
	var want []string
	for file := range 5 {
		name := fmt.Sprintf("f%d.py", file)
		contents[name] = strings.Repeat("def same(): pass\n", 130)
		for line := range 130 {
			want = append(want, fmt.Sprintf("%s:%d", name, line+1))
		}
	}
	server := serve(t, folder(t, contents))
	for _, limit := range []any{nil, 13, 49} {
		for tool, arguments := range map[string]args{"find_symbol": {"name": "same"}, "list_symbols": {"path": "."}} {
			arguments["limit"] = limit
			if got := places(server, tool, arguments); !slices.Equal(got, want) {
				t.Errorf("%s by %v yields %d rows, or another order", tool, limit, len(got))
			}
		}
	}
	if got := places(server, "list_symbols", args{"path": "f1.py", "limit": 50}); len(got) != 130 {
		t.Errorf("one file yields %d rows", len(got))
	}
}

func TestEveryRootIsReadOnce(t *testing.T) {
	first, second := folder(t, project), folder(t, map[string]string{"more.rs": "fn start() {}"})
	got := places(serve(t, first, filepath.Join(first, "c"), second), "find_symbol", args{"name": "start"})
	if len(got) != 2 || got[0] != "c/api.c:1" || !strings.HasSuffix(got[1], "/more.rs:1") {
		t.Errorf("got %v", got)
	}
}

func TestSkippedFilesAreDeclared(t *testing.T) {
	dir := folder(t, map[string]string{"a.py": "def f(): pass\n", "huge.js": "", "video.ts": "\x00\x01function f() {}"})
	if err := os.Truncate(filepath.Join(dir, "huge.js"), outline.MaxSource+1); err != nil {
		t.Fatal(err)
	}
	server := serve(t, dir)
	for _, answer := range []lotsetest.Result{server.OK("find_symbol", args{"name": "f"}), server.OK("list_symbols", args{"path": "."})} {
		if items := answer.Items(); len(items) != 2 || asJSON(t, items[1]) != `{"path":"huge.js","skipped":"It is larger than 16 MiB."}` {
			t.Errorf("got %s", answer.Text)
		}
	}
	if answer := server.Fails(symbols.CodeSymbolNotFound, "find_symbol", args{"name": "g"}); !strings.Contains(answer.Text, "huge.js") {
		t.Errorf("a miss hides the skipped file: %s", answer.Text)
	}
}

func TestFilesThatAreReadInPartAreDeclared(t *testing.T) {
	nest := func(open, inner, end string) string {
		return strings.Repeat(open, 250) + inner + strings.Repeat(end, 250)
	}
	for name, src := range map[string]string{
		"deep.rs":     nest("mod m {", "fn hidden() {}", "}"),
		"deep.go":     "package p\ntype T " + nest("struct { f ", "struct { hidden int }", "}"),
		"deeper.go":   "package p\nvar hidden = " + strings.Repeat("!", 100_001) + "true",
		"template.js": nest("`${", "function hidden() {}", "}`"),
		"costly.java": "class A { " + strings.Repeat("a < ", 20_000) + "; class B { int hidden; } }",
	} {
		server := serve(t, folder(t, map[string]string{name: src}))
		for _, answer := range []lotsetest.Result{server.Call("find_symbol", args{"name": "hidden"}), server.OK("list_symbols", args{"path": name})} {
			if !strings.Contains(answer.Text, "too intricate") {
				t.Errorf("%s: %.300s", name, answer.Text)
			}
		}
	}
}

func TestEncodingsAndLineEndsChangeNothing(t *testing.T) {
	inUTF16 := func(order binary.AppendByteOrder) func(string) string {
		return func(s string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
				data = order.AppendUint16(data, unit)
			}
			return string(data)
		}
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	forms := map[string]func(string) string{
		"CRLF":         crlf,
		"BOM":          func(s string) string { return "\uFEFF" + s },
		"UTF-16LE":     func(s string) string { return inUTF16(binary.LittleEndian)(crlf(s)) },
		"UTF-16BE":     inUTF16(binary.BigEndian),
		"Windows-1252": strings.NewReplacer("ö", "\xf6", "ß", "\xdf", "€", "\x80").Replace,
	}
	clean := map[string]string{
		"a.go":   "package a\nconst size = `€\n`\nfunc größe(\n\ta int,\n) {\n}\n",
		"a.py":   "size = \\\n'€'\ndef größe(a):\n\n    pass\n",
		"a.ts":   "const size = '€'\nfunction größe(a) {\n}\n",
		"a.rs":   "const size: char = '€';\nfn größe() {\n}\n",
		"a.java": "class A {\n  char size = '€';\n  void größe() {\n  }\n}\n",
		"a.c":    "#define size \\\n  \"€\"\nint größe(void) {\n}\n",
	}
	ask := func(contents map[string]string) []any {
		server := serve(t, folder(t, contents))
		return []any{
			server.OK("find_symbol", args{"name": "size"}).Data,
			server.OK("find_symbol", args{"name": "größe"}).Data,
			server.OK("list_symbols", args{"path": "."}).Data,
		}
	}
	want := ask(clean)
	if len(want[0].([]any)) != len(clean) || len(want[1].([]any)) != len(clean) {
		t.Fatalf("the clean files yield %v", want)
	}
	for form, encode := range forms {
		contents := map[string]string{}
		for name, content := range clean {
			contents[name] = encode(content)
		}
		if got := ask(contents); asJSON(t, got) != asJSON(t, want) {
			t.Errorf("%s yields %v, want %v", form, got, want)
		}
	}
}

func TestDefinitionsFitTheirBudget(t *testing.T) {
	surface := *serve(t, t.TempDir()).Surface()
	all := surface.Tools
	surface.Tools = nil
	for _, tool := range all {
		if strings.Contains(tool.Name, "symbol") {
			surface.Tools = append(surface.Tools, tool)
		}
	}
	if n := tokens.OfTools(t, &surface); len(surface.Tools) != 2 || n > 400 {
		t.Errorf("%d tools take %d tokens", len(surface.Tools), n)
	} else {
		t.Logf("%d tokens", n)
	}
}
