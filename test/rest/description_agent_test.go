package rest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// offeredSchema is an input schema of the portable profile. Anything beyond that does not decode into it.
type offeredSchema struct {
	Type, Description, Format, Pattern string
	Enum                               []any
	Default                            any
	Minimum, Maximum                   json.Number
	MinLength, MaxLength               int
	MinItems, MaxItems                 int
	Items                              *offeredSchema
	Properties                         map[string]*offeredSchema
	AdditionalProperties               *offeredValues
	Required                           []string
}

// offeredValues is the one place where `true` may stand for a schema.
type offeredValues struct{ schema *offeredSchema }

func (v *offeredValues) UnmarshalJSON(text []byte) (err error) {
	if string(text) != "true" {
		v.schema, err = readOffered(text)
	}
	return err
}

func readOffered(text []byte) (*offeredSchema, error) {
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	var s offeredSchema
	return &s, decoder.Decode(&s)
}

const longestDescription = 2048

var portableProperty = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// unportable returns the first breach of the profile that decoding does not catch.
func (s *offeredSchema) unportable(path string) error {
	switch {
	case s == nil || !slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object"}, s.Type):
		return fmt.Errorf("%s has no type", path)
	case len([]rune(s.Description)) > longestDescription:
		return fmt.Errorf("%s has too long a description", path)
	case s.Type == "array":
		return s.Items.unportable(path + "[]")
	case s.Type == "object" && s.Properties == nil:
		return fmt.Errorf("%s has no properties", path)
	case s.AdditionalProperties != nil && s.AdditionalProperties.schema != nil:
		return s.AdditionalProperties.schema.unportable(path + ".*")
	}
	for name, inner := range s.Properties {
		if !portableProperty.MatchString(name) {
			return fmt.Errorf("%s has a property named %q", path, name)
		}
		if err := inner.unportable(path + "." + name); err != nil {
			return err
		}
	}
	return nil
}

// literalAgent makes up arguments from a tool's definition alone.
type literalAgent struct {
	givesAll bool
	nth      int // of the items in a list, which must often differ
}

var (
	statedChoice   = regexp.MustCompile(`(?:^|[.!?:…] )Give ((?:[\w.-]+(?: and |, or ))*[\w.-]+)\.(?: |$)`)
	statedCase     = regexp.MustCompile(`If ([\w.-]+) is ([^,]+), give ((?:[\w.-]+ and )*[\w.-]+)\.(?: |$)`)
	statedConstant = regexp.MustCompile(`Must be (true|false)\.`)
	statedKinds    = regexp.MustCompile(`One of: ([^;,]+?)(?:[;,]|\.(?: |$))`)

	textsByFormat = map[string]string{
		"date": "2026-01-31", "date-time": "2026-01-31T09:30:00Z", "byte": "dGV4dA==", "uri": "https://example.com/a",
		"email": "ada@example.com", "uuid": "123e4567-e89b-42d3-a456-426614174000",
	}
)

func (a literalAgent) arguments(description string, s *offeredSchema) map[string]any {
	s = &offeredSchema{Description: description, Properties: maps.Clone(s.Properties), Required: s.Required}
	// These take their values from an earlier answer, or undo other arguments.
	maps.DeleteFunc(s.Properties, func(name string, _ *offeredSchema) bool {
		return slices.Contains([]string{"cursor", "fields", "repeat", "clear"}, name) && !slices.Contains(s.Required, name)
	})
	return a.object(s)
}

// object gives the first of several alternatives, and none of the others.
func (a literalAgent) object(s *offeredSchema) map[string]any {
	var chosen, others []string
	if choice := statedChoice.FindStringSubmatch(s.Description); choice != nil {
		sets := strings.Split(choice[1], ", or ")
		chosen, others = strings.Split(sets[0], " and "), strings.Split(strings.Join(sets[1:], " and "), " and ")
	}
	for _, rule := range statedCase.FindAllStringSubmatch(s.Description, -1) {
		if tag := s.Properties[rule[1]]; tag != nil && slices.Contains(strings.Split(rule[2], " or "), fmt.Sprint(a.value(tag))) {
			chosen = slices.Concat(chosen, rule[1:2], strings.Split(rule[3], " and "))
		} else {
			others = append(others, strings.Split(rule[3], " and ")...)
		}
	}
	object := map[string]any{}
	for name, inner := range s.Properties {
		needed := slices.Contains(s.Required, name) || slices.Contains(chosen, name) || strings.Contains(inner.Description, "Give it, or name it in clear.")
		if needed || a.givesAll && !slices.Contains(others, name) {
			object[name] = a.value(inner)
		}
	}
	if values := s.AdditionalProperties; values != nil && values.schema != nil {
		object["key"] = a.value(values.schema)
	}
	return object
}

func (a literalAgent) value(s *offeredSchema) any {
	if at := strings.LastIndex(s.Description, "Example: "); at >= 0 && (s.Type == "object" || strings.HasSuffix(s.Description, "as JSON text.")) {
		var example json.RawMessage
		if json.NewDecoder(strings.NewReader(s.Description[at+len("Example: "):])).Decode(&example) == nil {
			if s.Type == "string" {
				return string(example)
			}
			return example
		}
	}
	switch {
	case s.Default != nil:
		return s.Default
	case s.Enum != nil:
		return s.Enum[0]
	case s.Type == "object":
		return a.object(s)
	case s.Type == "array":
		items := make([]any, max(s.MinItems, 1))
		for a.nth = range items {
			items[a.nth] = a.value(s.Items)
		}
		return items
	case s.Type == "boolean":
		return !strings.Contains(statedConstant.FindString(s.Description), "false")
	case s.Type == "string":
		return a.text(s)
	}
	if low, _ := s.Minimum.Float64(); low > 1 {
		return s.Minimum
	}
	if high, err := s.Maximum.Float64(); err == nil && high < 1 {
		return s.Maximum
	}
	return 1
}

func (a literalAgent) text(s *offeredSchema) string {
	if kinds := statedKinds.FindStringSubmatch(s.Description); kinds != nil && s.Pattern == "" {
		kind, _, _ := strings.Cut(kinds[1], " (")
		return cmp.Or(map[string]string{"string": "text", "integer": "1", "number": "1", "boolean": "true", "an object": "{}", "array of string": `["text"]`}[kind], textsByFormat[kind], kind)
	}
	if pattern, err := syntax.Parse(s.Pattern, syntax.Perl); err == nil && s.Pattern != "" {
		for repeats := 1 + a.nth; repeats <= max(s.MinLength, 1)+a.nth; repeats++ {
			if text := textMatching(pattern, repeats); len(text) >= max(s.MinLength, 1) {
				return text
			}
		}
	}
	return cmp.Or(textsByFormat[s.Format], strings.Repeat(string(rune('a'+a.nth)), max(s.MinLength, min(3, cmp.Or(s.MaxLength, 3)))))
}

// textMatching takes the last alternative, and repeats what may repeat so many times.
func textMatching(re *syntax.Regexp, repeats int) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		return string(min(re.Rune[len(re.Rune)-1], max('z', re.Rune[len(re.Rune)-2])))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpStar, syntax.OpPlus:
		return strings.Repeat(textMatching(re.Sub[0], repeats), repeats)
	case syntax.OpRepeat:
		return strings.Repeat(textMatching(re.Sub[0], repeats), max(re.Min, 1))
	case syntax.OpAlternate:
		return textMatching(re.Sub[len(re.Sub)-1], repeats)
	default:
		var text strings.Builder
		for _, part := range re.Sub {
			text.WriteString(textMatching(part, repeats))
		}
		return text.String()
	}
}
