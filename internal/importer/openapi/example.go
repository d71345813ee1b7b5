package openapi

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/lotse-mcp/lotse/model"
)

// exampleNote shows the smallest valid value of a schema that the agent's schema only outlines.
func (d *description) exampleNote(s *schema) string {
	const longest = 240
	budget := 40
	text, err := json.Marshal(d.example(s, &budget))
	if err != nil || budget < 0 || len(text) > longest || string(text) == "{}" {
		return ""
	}
	return "Example: " + string(text)
}

var formatExamples = map[string]string{
	"date": "2026-01-31", "date-time": "2026-01-31T09:30:00Z", "uri": "https://example.com", "email": "name@example.com",
	"uuid": "123e4567-e89b-42d3-a456-426614174000", "snowflake": "1",
}

// example spends one of the budget for each value, which ends it within schemas that require themselves.
func (d *description) example(s *schema, budget *int) any {
	if *budget--; *budget < 0 {
		return nil
	}
	if s.variants != nil && (!s.isScalar() || s.enum == nil) {
		first := both(s.variants[0], &schema{kind: s.kind, required: s.required})
		for _, p := range s.properties {
			if first.property(p.name) == nil && slices.Contains(first.required, p.name) {
				first.properties = append(slices.Clip(first.properties), p)
			}
		}
		return d.example(first, budget)
	}
	switch s.kind {
	case objectKind:
		record := model.Record{}
		for _, p := range s.properties {
			if slices.Contains(s.required, p.name) && !d.of(p.node).readOnly || s.needsAField && s.required == nil && len(record) == 0 {
				record[p.name] = d.example(d.of(p.node), budget)
			}
		}
		return record
	case arrayKind:
		least, _ := strconv.Atoi(string(s.min))
		var items []any
		for len(items) < max(least, 1) && *budget >= 0 {
			items = append(items, d.example(d.of(s.items), budget))
		}
		return items
	case integerKind, numberKind:
		return json.Number(cmp.Or(append(s.validEnum(), string(s.min), "1")...))
	case booleanKind:
		return !slices.Equal(s.enum, []string{"false"})
	}
	return cmp.Or(append(slices.Clip(s.enum), formatExamples[s.format], "text")...)
}
