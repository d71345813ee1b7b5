// Package sensitive tells from a field's name whether it holds a credential or
// personal data. It errs towards concealing, since a manifest is easier to
// loosen than a leak is to take back.
package sensitive

import "github.com/lotse-mcp/lotse/internal/spell"

// Class is what a field holds.
type Class int

// The classes.
const (
	Harmless Class = iota
	Personal
	Credential
)

// Shape is the kind of value in a field.
type Shape int

// The shapes. A list has the shape of its items, except for a list of objects.
const (
	Text Shape = iota
	Number
	Flag // a boolean or an enum
	Object
	Objects
)

// Field is a field, a column or a parameter.
type Field struct {
	Name string
	// Owner is the name of the model or table, or of the field that holds this one.
	Owner  string
	Format string // such as password or email
	Shape  Shape
}

// questions begin the name of a flag, which a database may keep as a number.
var questions = spell.Set("is has can use require requires allow send show hide")

// Classify judges a field.
func Classify(f Field) Class {
	name, owner := phraseOf(f.Name), phraseOf(f.Owner)
	switch {
	case len(name) == 0, f.Shape == Flag, f.Shape == Number && questions[name[0]]:
		return Harmless
	case f.Shape == Objects: // each is judged by its own fields
		return Harmless
	case f.Format == "password" || isCredential(name, owner, f.Shape):
		return Credential
	case f.Format == "email" || f.Format == "idn-email" || isPersonal(name, owner, f.Shape):
		return Personal
	}
	return Harmless
}
