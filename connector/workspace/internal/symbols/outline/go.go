package outline

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	gotoken "go/token"
	"slices"
	"strings"
)

// goHeader makes a file of one declaration, without moving its lines.
const goHeader = "package p;"

// readGo parses each declaration alone. A syntax error thus spoils no other,
// and a search for a name parses only the few that can define it.
func readGo(src, only string) (found Outline) {
	line, counted := 1, 0
	for _, chunk := range splitGo(src) {
		if only != "" && !chunk.mayDefine(src, only) {
			continue
		}
		line += strings.Count(src[counted:chunk.start], "\n")
		counted = chunk.start
		r := goReader{src: goHeader + src[chunk.start:chunk.end], only: only, firstLine: line, Outline: found}
		r.read()
		found = r.Outline
	}
	return found
}

type goReader struct {
	src, only string
	firstLine int
	file      *gotoken.File
	Outline
}

func (r *goReader) read() {
	files := gotoken.NewFileSet()
	parsed, err := parser.ParseFile(files, "", r.src, parser.SkipObjectResolution|parser.AllErrors) // the tree holds what was understood
	r.Partial = r.Partial || gaveUp(err)
	r.file = files.File(parsed.FileStart)
	for _, decl := range parsed.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			r.function(decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				r.spec(decl.Tok, spec)
			}
		}
	}
}

// gaveUp tells the one error after which the parser keeps nothing.
func gaveUp(err error) bool {
	list, _ := errors.AsType[scanner.ErrorList](err)
	return slices.ContainsFunc(list, func(e *scanner.Error) bool { return strings.Contains(e.Msg, "max nesting depth") })
}

func (r *goReader) function(decl *ast.FuncDecl) {
	kind, receiver := Function, ""
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		kind = Method
		ast.Inspect(decl.Recv.List[0].Type, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && receiver == "" {
				receiver = name.Name
			}
			return receiver == ""
		})
	}
	r.add(decl.Name, kind, receiver, "", decl, decl.Type.End())
}

func (r *goReader) spec(keyword gotoken.Token, spec ast.Spec) {
	prefix := keyword.String() + " "
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		kind := Variable
		if keyword == gotoken.CONST {
			kind = Constant
		}
		for _, name := range spec.Names {
			r.add(name, kind, "", prefix, spec, spec.End())
		}
	case *ast.TypeSpec:
		switch t := spec.Type.(type) {
		case *ast.StructType:
			r.add(spec.Name, Struct, "", prefix, spec, t.Fields.Opening)
			r.members(t.Fields, Field, spec.Name.Name)
		case *ast.InterfaceType:
			r.add(spec.Name, Interface, "", prefix, spec, t.Methods.Opening)
			r.members(t.Methods, Method, spec.Name.Name)
		default:
			r.add(spec.Name, Type, "", prefix, spec, spec.End())
		}
	}
}

// members leaves out what is embedded: that uses a name, and does not define it.
func (r *goReader) members(list *ast.FieldList, kind Kind, container string) {
	if strings.Count(container, ".") > maxDepth {
		r.Partial = true
		return
	}
	for _, field := range list.List {
		for _, name := range field.Names {
			r.add(name, kind, container, "", field, field.Type.End())
		}
		if len(field.Names) == 0 {
			continue
		}
		switch inner := field.Type.(type) {
		case *ast.StructType:
			r.members(inner.Fields, Field, within(container, field.Names[0].Name))
		case *ast.InterfaceType:
			r.members(inner.Methods, Method, within(container, field.Names[0].Name))
		}
	}
}

func (r *goReader) add(name *ast.Ident, kind Kind, container, prefix string, node ast.Node, head gotoken.Pos) {
	if name.Name == "_" || r.only != "" && name.Name != r.only {
		return
	}
	start, end := r.file.Offset(node.Pos()), r.file.Offset(node.End())
	if !node.End().IsValid() || end <= start { // it was never closed
		end = len(r.src)
	}
	end = max(start+1, len(strings.TrimRight(r.src[:end], " \t\n")))
	const enoughForSignature = 16 * maxSignature // with comments between its parameters
	text := prefix + r.src[start:min(max(r.file.Offset(head), r.file.Offset(name.End())), start+enoughForSignature)]
	signature := source{src: text, tokens: lex(syntax{special: (*lexer).golang}, text).tokens}
	r.Symbols = append(r.Symbols, Symbol{
		Name: name.Name, Kind: kind, Container: container, Line: r.line(start), EndLine: r.line(end - 1),
		Signature: signature.signature(0, len(signature.tokens), holdsValue(kind)),
	})
}

// line ignores //line comments: an agent is to open this file, not the one it was generated from.
func (r *goReader) line(offset int) int {
	return r.firstLine + r.file.PositionFor(r.file.Pos(offset), false).Line - 1
}
