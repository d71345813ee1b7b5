package lotse

import (
	"context"
	"regexp"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

// IDKind gives a kind of ID the forms in which people write it. Every parameter
// of that kind then accepts them. Kinds without such forms need no declaration.
type IDKind struct {
	Name string
	// Forms each hold {n} for a number, such as "#{n}". Letter case is ignored.
	Forms []string
	// Means is the ID that a form stands for, such as "INV-{n}". The default is "{n}".
	Means string
	// Resolve looks the ID up instead. [CallerOf] works on its context.
	Resolve func(ctx context.Context, n string) (string, error)
	// Place is where it was declared, for error messages.
	Place string
}

const numberSlot = "{n}"

// IDKind declares the human forms of a kind of ID.
func (a *App) IDKind(kind IDKind) {
	a.mustBeOpen()
	if kind.Place == "" {
		kind.Place = callerPlace(2)
	}
	a.idKinds = append(a.idKinds, kind)
}

type idKind struct {
	IDKind
	patterns []*regexp.Regexp
}

func (f *freezer) freezeIDKinds() {
	f.idKinds = map[string]*idKind{}
	for _, declared := range f.app.idKinds {
		kind := &idKind{IDKind: declared}
		if kind.Means == "" {
			kind.Means = numberSlot
		}
		if f.idKinds[kind.Name] != nil || len(kind.Forms) == 0 {
			f.mistakef(kind.Place, "the ID kind %q must be declared once, with at least one form", kind.Name)
			continue
		}
		for _, form := range append([]string{kind.Means}, kind.Forms...) {
			if strings.Count(form, numberSlot) != 1 {
				f.mistakef(kind.Place, "the ID kind %s has the form %q, which must hold %s once", kind.Name, form, numberSlot)
			}
		}
		for _, form := range kind.Forms {
			before, after, _ := strings.Cut(strings.ToValidUTF8(form, ""), numberSlot)
			kind.patterns = append(kind.patterns, regexp.MustCompile(`(?i)^`+regexp.QuoteMeta(before)+`([0-9]+)`+regexp.QuoteMeta(after)+`$`))
		}
		f.idKinds[kind.Name] = kind
	}
}

// describeID says in a parameter's description what it takes.
func (f *freezer) describeID(param *model.Field) {
	name := param.Leaf().ID
	if name == "" {
		return
	}
	if param.Description == "" {
		param.Description = "The " + strings.ReplaceAll(name, "_", " ") + " ID, from an earlier answer."
	}
	if kind := f.idKinds[name]; kind != nil {
		param.Description += " Also accepted: " + strings.ReplaceAll(strings.Join(kind.Forms, ", "), numberSlot, "42") + "."
	}
}

func (r *Registry) idReader(ctx context.Context) model.IDReader {
	if len(r.idKinds) == 0 {
		return nil
	}
	return func(name, text string) (string, error) {
		kind := r.idKinds[name]
		if kind == nil {
			return text, nil
		}
		for _, pattern := range kind.patterns {
			switch match := pattern.FindStringSubmatch(text); {
			case match == nil:
			case kind.Resolve != nil:
				return kind.Resolve(ctx, match[1])
			default:
				return strings.Replace(kind.Means, numberSlot, match[1], 1), nil
			}
		}
		return text, nil
	}
}
