package lock

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/present"
)

// Diff lists all differences between two locks, the gravest first.
func Diff(before, after *Lock) []Change {
	d := &differ{before: before.root, after: after.root, judge: judgeOwn, users: usersOfPresenters(after.root)}
	if d.foreign = before.foreign() || after.foreign(); d.foreign {
		d.judge = judgeForeign
	}
	d.compareChildren(&pair{before: before.root, after: after.root}, before.root.children, after.root.children)
	slices.SortStableFunc(d.changes, func(a, b Change) int { return a.Class.rank() - b.Class.rank() })
	return d.changes
}

// pair is one fact in both locks. One side is nil if it was added or removed.
type pair struct {
	key
	before, after *node
	parent        *pair // nil for the roots
	// path is its name, which for a field is the whole path.
	path string
}

func (p *pair) within(k key, before, after *node) *pair {
	return &pair{key: k, before: before, after: after, parent: p, path: k.pathWithin(p.prefix(p.path))}
}

func (p *pair) added() bool   { return p.before == nil }
func (p *pair) removed() bool { return p.after == nil }

func (p *pair) isSection() bool { return p.parent != nil && p.parent.parent == nil }

func (p *pair) section() *pair {
	for p.parent != nil && !p.isSection() {
		p = p.parent
	}
	return p
}

func (p *pair) labels() []string {
	if p.parent == nil {
		return nil
	}
	outer := p.parent
	for p.nests() && outer.nests() { // the path names them already
		outer = outer.parent
	}
	return append(outer.labels(), label(p.kind, p.path))
}

type differ struct {
	before, after *node
	foreign       bool
	judge         func(*pair) verdict
	users         map[string][]string // the tools of each presenter
	// followed holds the pairs of fields whose insides were compared by way of same_as.
	followed map[[2]*node]bool
	changes  []Change
}

func usersOfPresenters(root *node) map[string][]string {
	users := map[string][]string{}
	for _, tool := range root.children {
		for _, fact := range tool.children {
			if fact.kind == kindReturns || fact.kind == kindView {
				users[fact.name+fact.value] = append(users[fact.name+fact.value], tool.name)
			}
		}
	}
	return users
}

func (d *differ) report(p *pair, edit Edit, v verdict) {
	change := Change{Class: v.class, Widens: v.widens, Path: p.labels(), Edit: edit}
	if edit != Reordered {
		change.Before, change.After = p.before.text(), p.after.text()
	}
	if section := p.section(); section.kind == kindPresenter && section != p {
		change.Tools = d.users[section.name]
	}
	if change.Path == nil {
		change.Path = []string{"lock"}
	}
	d.changes = append(d.changes, change)
}

func (d *differ) compare(p *pair) {
	switch {
	case p.kind == kindItems && !d.foreign:
		p.before, p.after = orEmpty(p.before), orEmpty(p.after) // it only groups other facts
	case p.added():
		d.reportAdded(p)
		return
	case p.removed():
		d.report(p, Removed, d.judge(p))
		return
	}
	if p.before.value != p.after.value {
		d.report(p, Changed, d.judge(p))
		if p.kind == kindReturns && !d.foreign {
			d.comparePresenters(p)
		}
	}
	if p.isSection() {
		d.followed = nil
	}
	before, after := p.before.children, p.after.children
	if p.nests() && p.before.child(kindSameAs, "").text() != p.after.child(kindSameAs, "").text() {
		before, after = d.follow(p)
	}
	d.compareChildren(p, before, after)
}

func orEmpty(n *node) *node {
	if n == nil {
		return &node{}
	}
	return n
}

// reportAdded names each path of a new output field, since each is something that leaves.
func (d *differ) reportAdded(p *pair) {
	d.report(p, Added, d.judge(p))
	for _, c := range p.after.children {
		if c.kind == kindField && p.kind == kindField {
			d.reportAdded(p.within(c.key, nil, c))
		}
	}
}

func (d *differ) compareChildren(p *pair, before, after []*node) {
	position := make(map[key]int, len(before))
	for i, c := range before {
		position[c.key] = i
	}
	var order []int
	for _, c := range after {
		if i, kept := position[c.key]; kept {
			delete(position, c.key)
			order = append(order, i)
			d.compare(p.within(c.key, before[i], c))
		} else {
			d.compare(p.within(c.key, nil, c))
		}
	}
	for _, c := range before {
		if _, gone := position[c.key]; gone {
			d.compare(p.within(c.key, c, nil))
		}
	}
	if !slices.IsSorted(order) {
		d.report(p, Reordered, cosmetic)
	}
}

// comparePresenters says what it means for a tool that it answers through another presenter.
func (d *differ) comparePresenters(returns *pair) {
	before, after := d.before.child(kindPresenter, returns.before.value), d.after.child(kindPresenter, returns.after.value)
	if before == nil || after == nil {
		d.report(returns, Changed, widening)
		return
	}
	d.followed = nil
	d.compareChildren(returns.parent.within(key{kindPresenter, after.name}, before, after), before.children, after.children)
}

// follow returns the facts of a field with the inner fields that same_as stands
// for, so that it is no change of exposure where these happen to be listed.
func (d *differ) follow(p *pair) (before, after []*node) {
	top := p
	for top.nests() {
		top = top.parent
	}
	holders := [2]*node{holderOf(p.before, top.before), holderOf(p.after, top.after)}
	before, after = selectFields(p.before, false), selectFields(p.after, false)
	if d.followed[holders] {
		return before, after
	}
	if d.followed == nil {
		d.followed = map[[2]*node]bool{}
	}
	d.followed[holders] = true
	return append(before, selectFields(holders[0], true)...), append(after, selectFields(holders[1], true)...)
}

// selectFields returns either the fields within a node, or its other facts.
func selectFields(n *node, fields bool) []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(c *node) bool { return c.nests() != fields })
}

// holderOf returns the node under which a field's inner fields are listed.
func holderOf(field, top *node) *node {
	switch path := field.child(kindSameAs, "").text(); path {
	case "":
		return field
	case present.Itself:
		return top
	default:
		return orEmpty(findField(top, path))
	}
}

// findField tries each field that the path begins with, as a name may hold dots.
func findField(n *node, path string) *node {
	for _, c := range n.children {
		if !c.nests() {
			continue
		}
		if c.name == path {
			return c
		}
		if rest, within := strings.CutPrefix(path, c.name+"."); within {
			if found := findField(c, rest); found != nil {
				return found
			}
		}
	}
	return nil
}
