package openapi_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

const rows = "{type: array, items: {properties: {id: {type: string}}}}"

// query declares parameters, each a name and its type.
func query(params ...string) string {
	for i, p := range params {
		name, kind, _ := strings.Cut(p, " ")
		params[i] = "{in: query, name: '" + name + "', schema: {type: " + kind + "}}"
	}
	return "parameters: [" + strings.Join(params, ", ") + "]"
}

// The mock has seven rows and sends at most three, whatever is asked.
func TestPagingYieldsEachItemOnce(t *testing.T) {
	const total, most = 7, 3
	for name, c := range map[string]struct {
		params, schema string
		// at is the parameter that says where a page begins: at a row or, with first, at a page.
		at, first string
		// body is the mock's answer, with ROWS, MORE and NEXT, which is next filled in or null. ?
		body, next string
	}{
		"page":             {query("page integer", "per_page integer"), rows, "page", "1", "ROWS", ""},
		"page from zero":   {query("page integer, default: 0", "size integer"), rows, "page", "0", "ROWS", ""},
		"page in brackets": {query("page[number] integer", "page[size] integer"), "{properties: {data: " + rows + "}}", "page[number]", "1", `{"data":ROWS}`, ""},
		"a page object": {query("page integer, minimum: 0"), "{properties: {content: " + rows + ", totalElements: {type: integer}, totalPages: {type: integer}, number: {type: integer}, pageable: {}}}",
			"page", "0", `{"content":ROWS,"totalElements":7}`, ""},
		"a Spring page": {query("page integer"), "{properties: {content: " + rows + ", totalElements: {type: integer}, totalPages: {type: integer}, number: {type: integer}}}",
			"page", "0", `{"content":ROWS,"totalElements":7}`, ""},
		"offset": {query("offset integer", "limit integer"), "{properties: {rows: " + rows + ", total: {type: integer}}}", "offset", "", `{"rows":ROWS,"total":7}`, ""},
		"offset by its description": {"parameters: [{in: query, name: s, description: Number of rows to skip., schema: {type: integer}}, " +
			"{in: query, name: n, description: Number of rows to return., schema: {type: integer}}]", rows, "s", "", "ROWS", ""},
		"cursor":                    {query("pageToken string"), "{properties: {rows: " + rows + ", nextPageToken: {type: string}}}", "pageToken", "", `{"rows":ROWS,"nextPageToken":NEXT}`, "%d"},
		"cursor under its own name": {query("cursor string"), "{properties: {rows: " + rows + ", cursor: {type: string}}}", "cursor", "", `{"rows":ROWS,"cursor":NEXT}`, "%d"},
		"a cursor named offset":     {query("offset string"), "{properties: {records: " + rows + ", offset: {type: string}}}", "offset", "", `{"records":ROWS,"offset":NEXT}`, "%d"},
		"a nested cursor": {query("after string"), "{properties: {results: " + rows + ", paging: {properties: {next: {properties: {after: {type: string}}}}}}}",
			"after", "", `{"results":ROWS,"paging":{"next":{"after":NEXT}}}`, "%d"},
		"has_more": {query("starting_after string", "ending_before string", "limit integer"), "{properties: {data: " + rows + ", has_more: {type: boolean}}}",
			"starting_after", "", `{"data":ROWS,"has_more":MORE}`, ""},
		"next URL": {query("cursor string"), "{properties: {results: " + rows + ", next: {type: string, format: uri}, previous: {type: string}, count: {type: integer}}}",
			"cursor", "", `{"results":ROWS,"count":7,"next":NEXT}`, "/a?cursor=%d"},
		"next URL in links": {query(), "{properties: {items: " + rows + ", _links: {properties: {next: {properties: {href: {type: string}}}}}}}",
			"p", "", `{"items":ROWS,"_links":{"next":{"href":NEXT}}}`, "/a?p=%d"},
		"an undeclared Link header": {query(), rows, "p", "", "ROWS", "</a?p=%d>; rel=next"},
	} {
		t.Run(name, func(t *testing.T) {
			api := connect(t, only(v3, "GET /a", c.params+", "+answering(c.schema)))
			api.handle(func(w http.ResponseWriter, r *http.Request) {
				from, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get(c.at), c.first))
				if first, err := strconv.Atoi(c.first); err == nil {
					from = (from - first) * most
				}
				items, end, next := []map[string]string{}, min(from+most, total), "null"
				for i := from; i < end; i++ {
					items = append(items, map[string]string{"id": strconv.Itoa(i + 1)})
				}
				if end < total && strings.HasPrefix(c.next, "<") {
					w.Header().Set("Link", fmt.Sprintf(c.next, end))
				} else if end < total && c.next != "" {
					next = strconv.Quote(fmt.Sprintf(c.next, end))
				}
				_, _ = io.WriteString(w, strings.NewReplacer("ROWS", asJSON(items), "NEXT", next, "MORE", strconv.FormatBool(end < total)).Replace(c.body))
			})
			data, _ := api.Whole(api.call(t, "op", ""))
			expectEqual(t, asJSON(data), `[{"id":"1"},{"id":"2"},{"id":"3"},{"id":"4"},{"id":"5"},{"id":"6"},{"id":"7"}]`)
			expectEqual(t, fmt.Sprint(api.report.Warnings), "[]")
		})
	}
}

func TestOffsetsThatCountFromOne(t *testing.T) {
	for _, operation := range []string{
		query("startIndex integer, default: 1") + ", " + answering("{properties: {Resources: "+rows+"}}"),
		query("startIndex integer") + ", " + answering("{properties: {Resources: "+rows+", totalResults: {type: integer}}}"),
	} {
		api := connect(t, only(v3, "GET /a", operation))
		api.reply(`{"Resources":[]}`).call(t, "op", "")
		expectEqual(t, api.sent(), "GET /a?startIndex=1")
	}
}

func TestUnrecognisedPagingDoesNotPassForTheWholeList(t *testing.T) {
	t.Run("an envelope stays, with its way on", func(t *testing.T) {
		api := connect(t, only(v3, "GET /a", query("bookmark string")+", "+answering("{properties: {data: "+rows+", meta: {properties: {resume: {type: string}}}}}")))
		result := api.reply(`{"data":[{"id":"1"}],"meta":{"resume":"b1"}}`).call(t, "op", `{"bookmark":"b0"}`)
		expectText(t, result.Text, `"resume":"b1"`, "!has_more")
		expectEqual(t, api.sent(), "GET /a?bookmark=b0")
	})
	t.Run("a bare list is marked", func(t *testing.T) {
		api := connect(t, only(v3, "GET /a", query("max_id string")+", "+answering(rows)))
		expectText(t, api.definition("op"), "may send only a part of the list", "max_id")
		expectText(t, api.report.String(), "GET /a seems to page by max_id")
		first := api.reply(`[{"id":"1"}]`).call(t, "op", "")
		expectText(t, first.Text, `"has_more":true`)
		expectText(t, api.Call("op", first.Page.Next.Arguments).Text, "CannotPage", "to go on after the last item")
		expectText(t, api.reply(`[]`).call(t, "op", `{"max_id":"1"}`).Text, `"has_more":false`)
	})
	t.Run("a full page is never the last", func(t *testing.T) {
		api := connect(t, only(v3, "GET /a", query("limit integer, maximum: 2", "max_id string")+", "+answering(rows)))
		expectText(t, api.reply(`[{"id":"1"},{"id":"2"}]`).call(t, "op", "").Text, `"has_more":true`)
	})
	t.Run("a size beside IDs to go on from", func(t *testing.T) {
		api := connect(t, only(v3, "GET /a", query("limit integer, maximum: 2", "before string", "after string")+", "+answering(rows)))
		expectText(t, api.definition("op"), "go on by before, after")
		first := api.reply(`[{"id":"9"},{"id":"8"}]`).call(t, "op", "")
		expectText(t, api.Call("op", first.Page.Next.Arguments).Text, "CannotPage", "to go on after the last item")
	})
	t.Run("a list within the payload keeps its cursor", func(t *testing.T) {
		api := connect(t, only(v3, "GET /a", query("cursor string")+", "+
			answering("{properties: {data: {properties: {users: "+rows+"}}, meta: {properties: {next_cursor: {type: string}}}}}")))
		expectText(t, api.reply(`{"data":{"users":[]},"meta":{"next_cursor":"c2"}}`).call(t, "op", "").Text, `"next_cursor":"c2"`)
	})
	t.Run("a span of time is no paging", func(t *testing.T) {
		api := connect(t, only(v3, "GET /a", query("from string, format: date")+", "+answering(rows)))
		expectText(t, api.definition("op"), "!only a part")
	})
}
