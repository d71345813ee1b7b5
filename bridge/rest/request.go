package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

// request is a route with its arguments in place, ready to be sent more than once.
type request struct {
	route  *Route
	path   string // escaped
	query  []pair
	header http.Header
	body   []byte
	// subjects are the path's values, which a 404 names.
	subjects []argument
}

type argument struct {
	Param
	value any
}

func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.CodeInvalidArguments, format, args...)
}

func (r *Route) request(given model.Args) (*request, error) {
	args, err := plainArgs(given)
	if err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	if err := r.checkOneOf(args); err != nil {
		return nil, err
	}
	placed := map[Location][]argument{}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		p := r.Param(name)
		placed[p.In] = append(placed[p.In], argument{p, args[name]})
	}
	req := &request{route: r, header: http.Header{"Accept": {cmp.Or(r.Accept, r.defaultAccept())}}}
	for _, place := range []func(map[Location][]argument) error{req.placePath, req.placeQuery, req.placeHeaders, req.placeBody} {
		if err := place(placed); err != nil {
			return nil, err
		}
	}
	return req, nil
}

// plainArgs turns whatever a Go caller passed, such as a []string or a time, into parsed JSON.
func plainArgs(args model.Args) (model.Record, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return nil, err
	}
	parsed, err := model.Parse(encoded)
	record, _ := parsed.(model.Record)
	return record, err
}

func (r *Route) defaultAccept() string {
	if r.Answer == AnswerFile {
		return "*/*"
	}
	return JSON + ", */*;q=0.1"
}

func (r *Route) checkOneOf(args model.Record) error {
	var sets []string
	for _, set := range r.OneOf {
		if !slices.ContainsFunc(set, func(name string) bool { _, given := args[name]; return !given }) {
			return nil
		}
		sets = append(sets, strings.Join(set, " and "))
	}
	if sets == nil {
		return nil
	}
	return refuse("Give %s.", strings.Join(sets, ", or "))
}

func (req *request) placeQuery(placed map[Location][]argument) error {
	_, fixed, _ := strings.Cut(req.route.Path, "?")
	req.query = parseQuery(fixed)
	for _, arg := range placed[InQuery] {
		for _, p := range arg.pairs(arg.value, escapeURL) {
			// An exploded object writes its keys as names, which must not stand in for other parameters.
			if _, isObject := arg.value.(model.Record); isObject && p.name != escapeURL(arg.Name) && req.ownsName(p.name, placed[InQuery]) {
				return refuse("%s cannot hold the key %s, which is another parameter.", arg.Arg, fault.Quote(p.name))
			}
			req.query = append(req.query, p)
		}
	}
	return nil
}

func (req *request) ownsName(name string, query []argument) bool {
	_, fixed, _ := strings.Cut(req.route.Path, "?")
	return slices.ContainsFunc(query, func(other argument) bool { return escapeURL(other.Name) == name }) ||
		slices.ContainsFunc(parseQuery(fixed), func(p pair) bool { return p.name == name })
}

// parseQuery splits a query and leaves it escaped.
func parseQuery(query string) []pair {
	var pairs []pair
	for part := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(part, "="); name != "" {
			pairs = append(pairs, pair{name, value})
		}
	}
	return pairs
}

func (req *request) placeHeaders(placed map[Location][]argument) error {
	for _, arg := range placed[InHeader] {
		value := arg.joined(arg.value, verbatim)
		if !isHeaderText(value) {
			return refuse("%s must not hold a line break or another control character.", arg.Arg)
		}
		req.header.Set(arg.Name, value)
	}
	var cookies []pair
	for _, arg := range placed[InCookie] {
		cookies = append(cookies, arg.pairs(arg.value, escapeURL)...)
	}
	if cookies != nil {
		req.header.Set("Cookie", joinPairs(cookies, "; "))
	}
	return nil
}

func isHeaderText(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\t' })
}
