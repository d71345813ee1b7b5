package symbols

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/lotse-mcp/lotse/bridge/files"
)

// query is a name as an agent writes it: Close, File.Close, (*File).Close, fs::File::close or os.File.
type query struct {
	name      string
	qualifier []string
	isASCII   bool
}

func parseQuery(written string) query {
	parts := splitName(strings.TrimSuffix(withoutTypeArguments(strings.TrimSpace(written)), "()"))
	if len(parts) == 0 {
		return query{}
	}
	name := parts[len(parts)-1]
	isASCII := !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
	return query{name: name, qualifier: parts[:len(parts)-1], isASCII: isASCII}
}

func withoutTypeArguments(name string) string {
	open := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '<' || r == '[':
			open++
		case r == '>' || r == ']':
			open--
		case open == 0:
			return r
		}
		return -1
	}, name)
}

func splitName(name string) []string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".:()*", r) })
	return slices.DeleteFunc(parts, func(part string) bool { return part == "prototype" && len(parts) > 2 })
}

// matches reports whether the qualifier is the end of a symbol's full name. That begins with
// the folders, which name a package in Go and Java, and the file, which names a module elsewhere.
func (q query) matches(container string, file files.Path) bool {
	if len(q.qualifier) == 0 {
		return true
	}
	endsInQualifier := func(module string) bool {
		full := slices.Concat(strings.Split(module, "/"), splitName(container))
		return len(full) >= len(q.qualifier) && slices.Equal(full[len(full)-len(q.qualifier):], q.qualifier)
	}
	name := filepath.ToSlash(file.Abs())
	// A Go or Java file is no module: "reader.Close" does not mean every Close in reader.go.
	isModule := path.Ext(name) != ".go" && path.Ext(name) != ".java"
	return endsInQualifier(path.Dir(name)) || isModule && endsInQualifier(strings.TrimSuffix(name, path.Ext(name)))
}
