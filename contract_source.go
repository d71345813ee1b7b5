package lotse

import "slices"

// Fact is something that decides what a handler reaches or exposes, and that
// Lotse cannot see for itself: a route, a statement, a program. It is written
// to the lock, so it must be the same on every machine and hold no secret.
type Fact struct {
	Name, Value string
	Role        Role
}

// Role says how the lock judges a change of a [Fact].
type Role string

// The roles. Without one, a fact says what is reached, and any change of it widens exposure.
const (
	RoleGuard   Role = "guard"   // it restricts: removing or changing it widens exposure
	RoleGrant   Role = "grant"   // it allows: adding or changing it widens exposure
	RoleSetting Role = "setting" // a change is risky, but exposes nothing more
	RoleWording Role = "wording" // a change is cosmetic
)

// Reaches states facts about what the tool's handler does, for the lock.
//
//	lotse.Reaches(lotse.Fact{Name: "request", Value: "POST /invoices/{id}/void"})
func Reaches(facts ...Fact) Option {
	return func(s *settings) { s.facts = slices.Concat(s.facts, facts) }
}

// Source describes a piece of software behind the tools, for the lock.
type Source struct {
	Name string
	Kind string // such as rest, sql or command
	// Facts say where it is and how it is entered, with ${NAME} in place of a variable's value.
	Facts     []Fact
	Variables []Variable
	// Place is where it was declared, for error messages.
	Place string
}

// Variable is an environment variable that a [Source] reads.
type Variable struct {
	Name     string
	Optional bool
}

// Source states a source in the [Contract]. It sets nothing up.
func (a *App) Source(s Source) {
	a.mustBeOpen()
	if s.Place == "" {
		s.Place = callerPlace(2)
	}
	a.sources = append(a.sources, s)
}

func (f *freezer) checkSources() {
	taken := map[string]bool{"": true}
	for _, s := range f.app.sources {
		if taken[s.Name] {
			f.mistakef(s.Place, "the source %q needs a name of its own", s.Name)
		}
		taken[s.Name] = true
	}
}
