package rank

import (
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// action is a set of the things that a tool does, or that a task may mean.
type action uint8

const (
	lists action = 1 << iota
	gets
	creates
	updates
	deletes
	// performs is any other write, such as merging or sending.
	performs

	reads  = lists | gets
	writes = creates | updates | deletes | performs
)

// declaredVerbs are those by which tools are named and described.
var declaredVerbs = map[action]map[string]bool{
	lists:             spell.Set("list search query scroll find"),
	gets:              spell.Set("get retrieve fetch count return"),
	creates:           spell.Set("create add insert upload register new generate"),
	updates:           spell.Set("update edit modify change rename patch"),
	creates | updates: spell.Set("set upsert replace"),
	deletes:           spell.Set("delete remove destroy clear"),
}

func declaredAction(word string) action {
	for meaning, words := range declaredVerbs {
		if words[word] || words[strings.TrimSuffix(word, "s")] || words[strings.TrimSuffix(word, "es")] {
			return meaning
		}
	}
	return 0
}

// actionOf trusts a tool's own words over its method, since many APIs POST everything.
func actionOf(t Tool, r route) action {
	summary, _ := splitDescription(t.Description)
	var said action
	opening := spell.Words(summary)
	if len(opening) > 0 {
		said = declaredAction(opening[0])
	}
	for _, word := range spell.Words(t.Name) {
		if said == 0 {
			said = declaredAction(word)
		}
	}
	if len(opening) > 2 && opening[1] == "or" {
		said |= declaredAction(opening[2])
	}
	statement, _, _ := strings.Cut(strings.ToLower(t.Target), " ")
	switch {
	case !t.Writes && (t.List || said == lists):
		return lists
	case !t.Writes:
		return gets
	case r.method == "DELETE":
		return deletes
	case said&reads != 0 && r.method != "POST" && r.method != "":
		return updates
	case said != 0:
		return said
	case r.method == "PUT":
		return creates | updates | performs
	case r.method == "PATCH", r.method == "POST" && r.single:
		return updates | performs
	case r.method == "POST" && len(r.fixed) > 0 && strings.HasSuffix(r.fixed[len(r.fixed)-1], "s"):
		return creates | performs
	case r.method == "" && declaredAction(statement)&writes != 0:
		return declaredAction(statement) | performs
	}
	return performs
}
