// Package outline finds the definitions in source code.
//
// Go is read by its own parser. The other languages share a lexer, which drops
// comments, makes one token of each literal and pairs the brackets; a small
// recogniser for each language then picks the declarations from the tokens.
// No input is an error: a broken file yields what can still be told.
package outline

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
)

// Languages names what is read, for messages.
const Languages = "Go, Python, JavaScript, TypeScript, Rust, Java and C"

// MaxSource is the size of the largest source that a caller should pass in.
const MaxSource = 16 << 20

// Kind is what a symbol is.
type Kind string

// The kinds. An enum's members are constants, a union is a struct, and a trait is an interface.
const (
	Function  Kind = "function"
	Method    Kind = "method"
	Class     Kind = "class"
	Struct    Kind = "struct"
	Interface Kind = "interface"
	Enum      Kind = "enum"
	Type      Kind = "type"
	Module    Kind = "module"
	Constant  Kind = "constant"
	Variable  Kind = "variable"
	Field     Kind = "field"
	Macro     Kind = "macro"
	// Prototype announces a function or variable that is defined elsewhere.
	Prototype Kind = "prototype"
)

// Symbol is one definition.
type Symbol struct {
	Name string
	Kind Kind
	// Container holds the names of the enclosing definitions, joined by dots.
	Container string
	// Line and EndLine count from 1. Comments and decorators above a definition are no part of it.
	Line, EndLine int
	// Signature is the definition's head on one line. It ends in "…" if that goes on.
	Signature string
}

// Outline is the definitions of one source, by line. It keeps no hold on that source.
type Outline struct {
	Symbols []Symbol
	// Partial says that some of the source was passed over, as too deeply nested or too costly.
	Partial bool
}

// Language reads the sources of one language.
type Language struct {
	Name string

	read func(src, only string) Outline
	// dotted says that a definition's name can follow a dot, as in "self.size = 0".
	dotted bool
}

var (
	golang     = &Language{Name: "Go", read: readGo}
	python     = &Language{Name: "Python", read: recognise(syntax{special: (*lexer).python}, readPython), dotted: true}
	javaScript = &Language{Name: "JavaScript", read: recognise(syntax{special: (*lexer).script, jsx: true}, readScript), dotted: true}
	typeScript = &Language{Name: "TypeScript", read: recognise(syntax{special: (*lexer).script}, readScript), dotted: true}
	tsx        = &Language{Name: "TypeScript", read: javaScript.read, dotted: true}
	rust       = &Language{Name: "Rust", read: recognise(syntax{special: (*lexer).rust}, readRust)}
	java       = &Language{Name: "Java", read: recognise(syntax{special: (*lexer).java}, readJava)}
	c          = &Language{Name: "C", read: recognise(syntax{special: (*lexer).c}, readC)}
)

// LanguageOf tells a file's language by its name. It returns nil for one that is not read.
func LanguageOf(file string) *Language {
	switch path.Ext(file) {
	case ".go":
		return golang
	case ".py", ".pyi", ".pyw":
		return python
	case ".js", ".jsx", ".mjs", ".cjs":
		return javaScript
	case ".ts", ".mts", ".cts":
		return typeScript
	case ".tsx":
		return tsx
	case ".rs":
		return rust
	case ".java":
		return java
	case ".c", ".h":
		return c
	}
	return nil
}

// All returns the definitions in UTF-8 source.
func (l *Language) All(src []byte) Outline { return l.outline(src, "") }

// Named returns those of [Language.All] that have the name, at a fraction of the cost.
func (l *Language) Named(src []byte, name string) Outline {
	if name == "" || !l.MayDefine(src, name) {
		return Outline{}
	}
	return l.outline(src, name)
}

func (l *Language) outline(src []byte, only string) Outline {
	found := l.read(strings.ReplaceAll(string(src), "\r\n", "\n"), only)
	slices.SortStableFunc(found.Symbols, func(a, b Symbol) int { return cmp.Compare(a.Line, b.Line) })
	return found
}

// MayDefine reports whether src has the name as a word, other than as a member of something.
func (l *Language) MayDefine(src []byte, name string) bool {
	for at, word := 0, []byte(name); ; at++ {
		n := bytes.Index(src[at:], word)
		if n < 0 || at+n == len(src) {
			return false
		}
		at += n
		end := at + len(name)
		startsWord := at == 0 || !isASCIIWord(src[at-1]) && (l.dotted || src[at-1] != '.')
		if startsWord && (end == len(src) || !isASCIIWord(src[end])) {
			return true
		}
	}
}

func isASCIIWord(b byte) bool { return b < 0x80 && isWordByte[b] }

// within returns the container of what is defined inside name.
func within(container, name string) string {
	if container == "" || name == "" {
		return container + name
	}
	return container + "." + name
}
