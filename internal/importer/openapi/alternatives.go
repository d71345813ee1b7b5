package openapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// Hosts refuse oneOf, so the alternatives of an object are merged into one set
// of fields. This file says in words what that loses.

const mostAlternatives = 8

// alternatives says which fields go together, under the names that the agent knows them by.
func (d *description) alternatives(s *schema, argument func(field string) string) string {
	if tag := d.tagOf(s); tag != "" {
		return d.describeCases(s, tag, argument)
	}
	sets := requiredSets(s, argument)
	if sets == nil {
		return ""
	}
	texts := make([]string, min(len(sets), mostAlternatives))
	for i := range texts {
		texts[i] = strings.Join(sets[i], " and ")
	}
	if others := len(sets) - len(texts); others > 0 {
		return fmt.Sprintf("Give %s. There are %d more ways.", strings.Join(texts, ", or "), others)
	}
	return "Give " + strings.Join(texts, ", or ") + "."
}

func ownName(field string) string { return field }

// requiredSets returns what each alternative of an object needs beyond what all
// do. It is nil if one of them needs nothing more.
func requiredSets(s *schema, argument func(field string) string) [][]string {
	variants := s.variants
	if variants == nil && s.needsAField && s.required == nil {
		for _, p := range s.properties {
			variants = append(variants, &schema{required: []string{p.name}})
		}
	}
	var sets [][]string
	for _, v := range variants {
		switch set, possible := extraNeeds(s, v, argument); {
		case possible && set == nil:
			return nil
		case possible && !slices.ContainsFunc(sets, func(known []string) bool { return slices.Equal(known, set) }):
			sets = append(sets, set)
		}
	}
	return sets
}

// extraNeeds reports false for an alternative that needs a field which the agent is not offered.
func extraNeeds(s, variant *schema, argument func(field string) string) (set []string, possible bool) {
	for _, name := range variant.required {
		switch {
		case slices.Contains(s.required, name):
		case s.property(name) == nil:
			return nil, false
		case argument(name) != "": // without one, it is read-only
			set = append(set, argument(name))
		}
	}
	return set, true
}

// tagOf returns the field whose value picks the alternative, or "".
func (d *description) tagOf(s *schema) string {
	for _, p := range s.properties {
		values := map[string]bool{}
		for _, v := range s.variants {
			enum := d.of(v.property(p.name)).enum
			if enum == nil {
				clear(values)
				break
			}
			values[strings.Join(enum, " ")] = true
		}
		if len(values) > 1 && len(values)*2 > len(s.variants) {
			return p.name
		}
	}
	return ""
}

func (d *description) describeCases(s *schema, tag string, argument func(field string) string) string {
	var needs, seen []string
	values := map[string][]string{}
	for _, v := range s.variants {
		set, _ := extraNeeds(s, v, argument)
		need := strings.Join(slices.DeleteFunc(set, func(name string) bool { return name == argument(tag) }), " and ")
		for _, value := range d.of(v.property(tag)).enum {
			if !slices.Contains(seen, value) && need != "" {
				needs, values[need] = union(needs, need), append(values[need], value)
			}
			seen = append(seen, value)
		}
	}
	var cases []string
	for _, need := range needs[:min(len(needs), mostAlternatives)] {
		cases = append(cases, fmt.Sprintf("If %s is %s, give %s.", argument(tag), strings.ReplaceAll(spell.List(values[need], mostAlternatives), ", ", " or "), need))
	}
	if len(needs) > mostAlternatives {
		cases = append(cases, "Its other values need other fields.")
	}
	return strings.Join(cases, " ")
}
