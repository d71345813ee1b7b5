package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

// Style is one of OpenAPI's ways to write a value.
type Style string

// The styles. The default is StyleSimple in a path or header, and StyleForm elsewhere.
const (
	StyleSimple Style = "simple"         // a,b
	StyleLabel  Style = "label"          // .a.b
	StyleMatrix Style = "matrix"         // ;name=a;name=b
	StyleForm   Style = "form"           // name=a&name=b
	StyleSpace  Style = "spaceDelimited" // name=a%20b
	StylePipe   Style = "pipeDelimited"  // name=a%7Cb
	StyleTab    Style = "tabDelimited"   // name=a%09b, from Swagger 2.0
	StyleDeep   Style = "deepObject"     // name[key]=a
	StyleJSON   Style = "json"           // the value as JSON text
)

// Styles lists every [Style].
var Styles = []Style{StyleSimple, StyleLabel, StyleMatrix, StyleForm, StyleSpace, StylePipe, StyleTab, StyleDeep, StyleJSON}

var (
	fieldStyles = []Style{StyleForm, StyleSpace, StylePipe, StyleTab, StyleDeep, StyleJSON}
	stylesIn    = map[Location][]Style{
		InPath:   {StyleSimple, StyleLabel, StyleMatrix, StyleSpace, StylePipe, StyleTab, StyleJSON},
		InHeader: {StyleSimple, StyleSpace, StylePipe, StyleTab, StyleJSON},
		InCookie: {StyleForm, StyleJSON},
		InQuery:  fieldStyles,
		InBody:   fieldStyles,
	}
	delimiters = map[Style]string{StyleSpace: " ", StylePipe: "|", StyleTab: "\t"}
)

// Allows reports whether a style can be used in this part of a request.
func (l Location) Allows(style Style) bool { return slices.Contains(stylesIn[l], style) }

// escaper writes text so that it cannot be read as syntax in one part of a request.
type escaper func(string) string

// escapeURL leaves only unreserved characters, which every server reads alike.
func escapeURL(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func verbatim(text string) string { return text }

// pair is a name and a value, both escaped.
type pair struct{ name, value string }

func (p Param) explodes() bool {
	if p.Explode != nil {
		return *p.Explode
	}
	return p.In != InPath && p.In != InHeader && cmp.Or(p.Style, StyleForm) == StyleForm
}

func (p Param) delimiter(escape escaper) string {
	if delimiter, ok := delimiters[p.Style]; ok {
		return escape(delimiter)
	}
	return ","
}

// pairs writes a value for a query, a cookie or a form.
func (p Param) pairs(value any, escape escaper) []pair {
	name := escape(p.Name)
	switch {
	case p.Style == StyleDeep:
		return deepPairs(p.Name, value, escape)
	case p.Style == StyleJSON, p.Style == "" && p.In == InBody && holdsObjects(value):
		return []pair{{name, escape(jsonText(value))}}
	case !p.explodes():
		return []pair{{name, strings.Join(flatten(value, p.delimiter(escape), escape), p.delimiter(escape))}}
	}
	var pairs []pair
	if record, ok := value.(model.Record); ok {
		for _, key := range slices.Sorted(maps.Keys(record)) {
			pairs = append(pairs, pair{escape(key), escape(text(record[key]))})
		}
		return pairs
	}
	for _, item := range flatten(value, "", escape) {
		pairs = append(pairs, pair{name, item})
	}
	return pairs
}

// joined writes a value for a path or a header.
func (p Param) joined(value any, escape escaper) string {
	if p.Style == StyleJSON {
		return escape(jsonText(value))
	}
	lead, between, within := "", p.delimiter(escape), p.delimiter(escape)
	if p.explodes() {
		within = "="
	}
	_, isObject := value.(model.Record)
	switch {
	case p.Style == StyleLabel:
		lead = "."
	case p.Style == StyleMatrix && isObject && p.explodes():
		lead = ";"
	case p.Style == StyleMatrix:
		lead = ";" + escape(p.Name) + "="
	}
	if lead != "" && p.explodes() {
		between = lead
	}
	return lead + strings.Join(flatten(value, within, escape), between)
}

// flatten gives the items of a list, or the keys and values of an object joined by within.
func flatten(value any, within string, escape escaper) []string {
	var items []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			items = append(items, escape(text(item)))
		}
	case model.Record:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, escape(key)+within+escape(text(value[key])))
		}
	default:
		items = []string{escape(text(value))}
	}
	return items
}

// deepPairs goes on below the one level that OpenAPI defines, as Rails, PHP and Stripe read it.
func deepPairs(name string, value any, escape escaper) []pair {
	var pairs []pair
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			pairs = append(pairs, deepPairs(name+"["+strconv.Itoa(i)+"]", item, escape)...)
		}
	case model.Record:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			pairs = append(pairs, deepPairs(name+"["+key+"]", value[key], escape)...)
		}
	default:
		pairs = []pair{{escape(name), escape(text(value))}}
	}
	return pairs
}

func holdsObjects(value any) bool {
	if items, ok := value.([]any); ok {
		return slices.ContainsFunc(items, holdsObjects)
	}
	_, isObject := value.(model.Record)
	return isObject
}

func joinPairs(pairs []pair, separator string) string {
	texts := make([]string, len(pairs))
	for i, p := range pairs {
		texts[i] = p.name + "=" + p.value
	}
	return strings.Join(texts, separator)
}

// text gives a scalar as it is, null as nothing, and anything else as JSON.
func text(value any) string {
	switch value.(type) {
	case nil:
		return ""
	case []any, model.Record:
		return jsonText(value)
	}
	return fmt.Sprint(value)
}

// jsonText keeps every number a number, however large.
func jsonText(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // arguments are plain JSON values
	return strings.TrimSuffix(b.String(), "\n")
}
