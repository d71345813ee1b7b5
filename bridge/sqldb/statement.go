package sqldb

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Statement is one checked SQL statement. It is safe for concurrent use.
type Statement struct {
	text string
	// The statement is pieces[0], slots[0], pieces[1] and so on.
	pieces, slots []string

	verb             string
	ordered, limited bool // at its outermost level
}

// token matches, in this order: space, comments, strings, quoted names, a cast,
// a parameter, a word, and any other character.
var token = regexp.MustCompile(`(?s)^(?:\s+|--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\[[^\]]*\]|::` +
	`|:[\pL_][\pL\pN_]*(?:\.[\pL_][\pL\pN_]*)*|[\pL\pN_][\pL\pN_$]*|/\*|.)`)

// verbs leaves out all that could end a transaction, lift its limits or reach another file.
var verbs = []string{"SELECT", "VALUES", "INSERT", "REPLACE", "UPDATE", "DELETE"}

// Parse checks that text is exactly one SELECT, INSERT, UPDATE or DELETE, with
// or without WITH. Parameters are written :name or :some.name; inside a string,
// a quoted name or a comment that is plain text.
func Parse(text string) (*Statement, error) {
	p := parser{Statement: Statement{text: text}}
	for at := 0; at < len(text); {
		found := token.FindString(text[at:])
		if strings.ContainsRune(found, 0) {
			return nil, errors.New("the statement holds a NUL character")
		}
		if !isBlank(found) {
			if err := p.take(found, at); err != nil {
				return nil, err
			}
		}
		at += len(found)
	}
	switch {
	case p.verb == "":
		return nil, errors.New("the statement must be a SELECT, INSERT, UPDATE or DELETE")
	case p.depth != 0:
		return nil, errUnbalanced
	}
	// Without its semicolon and last comment, the statement can be built upon.
	p.pieces = append(p.pieces, text[p.pieceStart:p.end])
	return &p.Statement, nil
}

// MustParse is [Parse] for a fixed text. It panics on an error.
func MustParse(text string) *Statement {
	st, err := Parse(text)
	if err != nil {
		panic("sqldb: " + err.Error())
	}
	return st
}

var errUnbalanced = errors.New("the statement's parentheses do not match")

func isBlank(token string) bool {
	return strings.TrimSpace(token) == "" || strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") && token != "/*"
}

type parser struct {
	Statement
	depth           int
	pieceStart, end int
	finished        bool
}

func (p *parser) take(token string, at int) error {
	word := strings.ToUpper(token)
	switch {
	case token == ";":
		p.finished = true
		return nil
	case p.finished:
		return errors.New("there is more than one statement")
	case p.end == 0 && word != "WITH" && !slices.Contains(verbs, word):
		return fmt.Errorf("the statement must be a SELECT, INSERT, UPDATE or DELETE, not %s", token)
	case slices.Contains([]string{"'", `"`, "`", "[", "/*"}, token):
		return fmt.Errorf("the statement opens %s and never closes it", token)
	case slices.Contains([]string{"?", "@", "$", ":"}, token):
		return fmt.Errorf("the statement holds a bare %s; write a parameter as :name", token)
	case token == "(":
		p.depth++
	case token == ")":
		if p.depth--; p.depth < 0 {
			return errUnbalanced
		}
	case token[0] == ':' && token != "::":
		p.pieces, p.slots = append(p.pieces, p.text[p.pieceStart:at]), append(p.slots, token[1:])
		p.pieceStart = at + len(token)
	case p.depth > 0:
	case p.verb == "" && slices.Contains(verbs, word):
		p.verb = word
	case word == "ORDER":
		p.ordered = true
	case word == "LIMIT":
		p.limited = true
	}
	p.end = at + len(token)
	return nil
}

// String returns the statement as it was written.
func (s *Statement) String() string { return s.text }

// Writes reports whether the statement is an INSERT, UPDATE or DELETE.
func (s *Statement) Writes() bool { return s.verb != "SELECT" && s.verb != "VALUES" }

// Params returns the names of the parameters, each once, in order.
func (s *Statement) Params() []string {
	var names []string
	for _, name := range s.slots {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
