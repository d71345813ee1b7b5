package importer

import (
	"fmt"
	"strings"
)

// Changes tells the person who updates what the update did.
type Changes struct {
	// Added, Removed and Renamed list tools.
	Added, Removed, Renamed []string
	// TablesAdded and TablesRemoved list tables, and Unserved those added that have no path to the tenant.
	TablesAdded, TablesRemoved, Unserved []string
	// Unbound lists the tables that have lost their tenant column.
	Unbound []string
	// Undeclared lists the new columns of known tables, and Dropped those that are gone.
	Undeclared, Dropped []string
	// Shown lists the fields that go out now and did not before, by presenter.
	Shown []string
	// Kept lists the edits that won over a change in the description.
	Kept []string
	// LeftOut lists what the description offers and the user's edits keep out.
	LeftOut []string
	// SpelledOut lists the aliases that were replaced by their values.
	SpelledOut []string
	// Skipped, Warnings and Variables come from the import. Only new variables are listed.
	Skipped, Warnings []string
	Variables         []Variable
}

func (c Changes) String() string {
	var b strings.Builder
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "%s:\n  %s\n\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("Tools added", wrapped(c.Added))
	section("Tools removed", wrapped(c.Removed))
	section("Tools renamed", c.Renamed)
	section("Tables added", wrapped(c.TablesAdded))
	section(unservedTitle, wrapped(c.Unserved))
	section("Tables no longer bound by a tenant column", wrapped(c.Unbound))
	section("Tables removed", wrapped(c.TablesRemoved))
	section("New columns, left undeclared (to serve one, add it to its model's fields and its presenter's show)", c.Undeclared)
	section("Columns removed", wrapped(c.Dropped))
	section("Fields newly shown, by presenter", c.Shown)
	section("Your edits, kept over a conflict", c.Kept)
	section("Left out, to respect your edits", c.LeftOut)
	section("Aliases written out, as they no longer equal their anchors", c.SpelledOut)
	section("Skipped", c.Skipped)
	section("Warnings", c.Warnings)
	var variables []string
	for _, v := range c.Variables {
		variables = append(variables, v.Name+": "+v.Purpose)
	}
	section("New environment variables", variables)
	return b.String()
}
