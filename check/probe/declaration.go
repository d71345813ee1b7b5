package probe

import (
	"strings"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/present"
)

// How a field is concealed.
const (
	hidden = "hidden"
	masked = "masked"
)

// declaration is what a connector's contract adds to a tool's listing. Fields go by their dotted paths.
type declaration struct {
	// kinds has the ID kind of each shown field that has one.
	kinds map[string]string
	// key is the ID that identifies an item.
	key       string
	concealed map[string]string
	// sameAs leads from a field to the one under which its own fields are listed.
	sameAs      map[string]string
	needsTenant bool
	// peopleSupply has the kinds of ID that the tool may get from outside: in a human form, or as an API's names.
	peopleSupply map[string]bool
}

func declare(contract lotse.Contract, t lotse.ToolContract) *declaration {
	d := &declaration{kinds: map[string]string{}, concealed: map[string]string{}, sameAs: map[string]string{}, needsTenant: t.NeedsTenant}
	d.peopleSupply = map[string]bool{}
	for _, param := range t.Params {
		d.peopleSupply[param.Leaf().ID] = t.CallsAPI()
	}
	for _, kind := range contract.IDKinds {
		d.peopleSupply[kind.Name] = true
	}
	for _, name := range t.Presenters() {
		presenter := contract.Presenter(name)
		for _, field := range presenter.Fields {
			if kind := field.Leaf().ID; kind != "" {
				if d.kinds[field.Path] = kind; d.key == "" && field.Depth == 0 && field.Items == nil {
					d.key = field.Path
				}
			}
			if field.SameAs != "" {
				d.sameAs[field.Path] = field.SameAs
			}
		}
		// A summary's raw data also holds the masked fields that only the detail shows.
		for _, other := range contract.Presenters {
			if other.Name == name || other.Model == presenter.Model && other.Model != "" {
				d.conceal(other)
			}
		}
	}
	return d
}

func (d *declaration) conceal(p lotse.PresenterContract) {
	for _, path := range p.Hidden {
		d.concealed[path] = hidden
	}
	for _, field := range p.Fields {
		if field.Mask != "" || field.Leaf().Mask != "" {
			d.concealed[field.Path] = masked
		}
	}
}

// listed returns the path under which the contract lists a field.
func (d *declaration) listed(path string) string {
	if len(d.sameAs) == 0 {
		return path
	}
	listed := ""
	for name := range strings.SplitSeq(path, ".") {
		if other, ok := d.sameAs[listed]; other == present.Itself {
			listed = ""
		} else if ok {
			listed = other
		}
		listed = join(listed, name)
	}
	return listed
}
