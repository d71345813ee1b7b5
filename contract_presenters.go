package lotse

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/lotse-mcp/lotse/present"
)

// PresenterContract is a presenter that some tool uses.
type PresenterContract struct {
	// Name is unique in the contract. Where different presenters have one name,
	// as those of one Go type do by default, each gets that of a tool added: Invoice@list_invoices.
	Name   string
	Model  string
	Fields []FieldContract
	// Hidden holds the paths of the model's hidden fields.
	Hidden      []string
	Limit       int
	Rules       []string
	Suggestions []present.Suggestion
	Charts      []present.Chart
	// NextFuncs and DrawFuncs count the callbacks, whose results only a call shows.
	NextFuncs, DrawFuncs int
	Place                string
}

func presenterContract(p *present.Presenter) PresenterContract {
	spec := p.Spec()
	return PresenterContract{
		Name: spec.Name, Model: spec.Model.Name, Fields: shownContracts(p), Hidden: hiddenPaths(spec.Model),
		Limit: spec.Limit, Rules: spec.Rules, Suggestions: spec.Suggestions, Charts: spec.Charts,
		NextFuncs: len(spec.Next), DrawFuncs: len(spec.Draw), Place: spec.Place,
	}
}

// presenterSet states each presenter once, under a name of its own.
type presenterSet struct {
	contracts []PresenterContract
	names     map[*present.Presenter]string
}

func newPresenterSet(tools []*tool) presenterSet {
	set := presenterSet{names: map[*present.Presenter]string{}}
	index := map[*present.Presenter]int{}
	namesakes := map[string][]int{}
	var firstUser []string
	// By name, so that the order of declaration does not decide what a presenter is called.
	for _, t := range slices.SortedFunc(slices.Values(tools), func(a, b *tool) int { return cmp.Compare(a.Name, b.Name) }) {
		for _, p := range t.presenters {
			if _, known := index[p]; known {
				continue
			}
			c := presenterContract(p)
			if twin := slices.IndexFunc(namesakes[c.Name], func(i int) bool { return set.contracts[i].equal(c) }); twin >= 0 {
				index[p] = namesakes[c.Name][twin]
				continue
			}
			index[p], namesakes[c.Name] = len(set.contracts), append(namesakes[c.Name], len(set.contracts))
			set.contracts, firstUser = append(set.contracts, c), append(firstUser, t.Name)
		}
	}
	taken := map[string]bool{}
	for i := range set.contracts {
		c := &set.contracts[i]
		if len(namesakes[c.Name]) > 1 || c.Name == "" {
			c.Name += "@" + firstUser[i]
		}
		for taken[c.Name] {
			c.Name += "+"
		}
		taken[c.Name] = true
	}
	for p, i := range index {
		set.names[p] = set.contracts[i].Name
	}
	return set
}

func (p PresenterContract) equal(other PresenterContract) bool {
	p.Place = other.Place
	return reflect.DeepEqual(p, other)
}
