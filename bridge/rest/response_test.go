package rest_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/rest"
	"github.com/lotse-mcp/lotse/model"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"result": {"asked": %q}}`, r.RequestURI)
	}))
	defer server.Close()

	api, err := rest.New(rest.Config{URL: server.URL, Credential: rest.Bearer("from the environment")})
	if err != nil {
		log.Print(err)
		return
	}
	route := &rest.Route{Method: "GET", Path: "/invoices/{id}", Unwrap: "result"}
	fmt.Println(api.Do(context.Background(), route, model.Args{"id": "2026/7", "lines": true}))
	// Output: map[asked:/invoices/2026%2F7?lines=true] <nil>
}

const png = "\x89PNG\r\n\x1a\n\x00\x00"

func TestAnAnswerIsReadAsItsRouteSays(t *testing.T) {
	get := func(answer rest.Answer) rest.Route { return rest.Route{Method: "GET", Answer: answer} }
	post := rest.Route{Method: "POST", Unwrap: "data"}
	for name, c := range map[string]struct {
		route  rest.Route
		answer http.HandlerFunc
		want   string // the data, or the error's code
	}{
		"exact numbers":           {get(""), answering(200, `{"id":9007199254740993}`), `{"id":9007199254740993}`},
		"a BOM and a wrong type":  {get(""), answering(200, "\uFEFF{\"a\":1}", "Content-Type", "text/html"), `{"a":1}`},
		"no content":              {get(""), answering(204, ""), `null`},
		"not ready":               {get(""), answering(202, ""), "NotReady"},
		"a list for an object":    {get(""), answering(200, `[{"a":1}]`), `[{"a":1}]`},
		"a paged list for one":    {get(""), answering(200, `[{}]`, "Link", `</x?page=2>; rel="next"`), "UnexpectedAnswer"},
		"a login page":            {get(""), answering(200, "<html>Log in"), "UnexpectedAnswer"},
		"a broken body":           {get(""), answering(200, `{"a":`), "UnexpectedAnswer"},
		"a value":                 {get(rest.AnswerValue), answering(200, `"ok"`), `{"value":"ok"}`},
		"values":                  {get(rest.AnswerValue), answering(200, `[1]`), `[{"value":1}]`},
		"text":                    {get(rest.AnswerFile), answering(200, "größe\r\n", "Content-Type", "application/octet-stream"), `{"text":"größe\r\n"}`},
		"an empty file":           {get(rest.AnswerFile), answering(200, ""), `{"text":""}`},
		"Latin-1":                 {get(rest.AnswerFile), answering(200, "gr\xf6\xdfe", "Content-Type", "text/plain; charset=iso-8859-1"), `{"text":"größe"}`},
		"UTF-16":                  {get(rest.AnswerFile), answering(200, "\xff\xfeh\x00i\x00"), `{"text":"hi"}`},
		"bytes that claim UTF-8":  {get(rest.AnswerFile), answering(200, "\xf6", "Content-Type", "text/plain; charset=utf-8"), `{"file":{"MediaType":"text/plain","Name":"","Data":"9g=="}}`},
		"an unlabelled image":     {get(rest.AnswerFile), answering(200, png, "Content-Type", "application/octet-stream"), `{"file":{"MediaType":"image/png","Name":"","Data":"iVBORw0KGgoAAA=="}}`},
		"an envelope":             {post, answering(200, `{"data":{"a":1},"errors":[]}`), `{"a":1}`},
		"an envelope's failure":   {post, answering(200, `{"ok":false}`), "UpstreamError"},
		"an envelope's errors":    {post, answering(200, `{"data":null,"errors":[{"code":1}]}`), "UpstreamError"},
		"an envelope's status":    {post, answering(200, `{"status":"error","message":"no"}`), "UpstreamError"},
		"a bare failure":          {rest.Route{Method: "POST"}, answering(200, `{"ok":false,"error":"no_channel"}`), "UpstreamError"},
		"an undescribed failure":  {rest.Route{Method: "POST", Answer: rest.AnswerNames}, answering(200, `{"success":false}`), "UpstreamError"},
		"a record of a failure":   {rest.Route{Method: "POST"}, answering(200, `{"id":1,"status":"failed"}`), `{"id":1,"status":"failed"}`},
		"a health check":          {get(""), answering(200, `{"ok":false}`), `{"ok":false}`},
		"JSON in Latin-1":         {get(""), answering(200, "{\"a\":\"\xfc\"}", "Content-Type", "application/json; charset=ISO-8859-1"), `{"a":"ü"}`},
		"a write's odd answer":    {post, answering(201, "Created"), `null`},
		"a write that sees other": {post, answering(303, "", "Location", "/v1/done"), `null`},
		"a write at a login page": {post, answering(200, "<html>Log in"), "UnexpectedAnswer"},
		"names alone": {
			get(rest.AnswerNames), answering(200, `[{"id":1,"passwordHash":"x"},{"a@b.example":1,"ghp_16C7e42F292c6912E7710c8":2}]`),
			`{"field_names":["id","passwordHash","(2 keys that may be data)"],"item_count":2,"status":200}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.route.Path = "/x"
			data, err := newMock(t, c.answer).client(t, rest.Config{}).Do(t.Context(), &c.route, nil)
			if err != nil {
				equal(t, faultOf(t, err).Code, c.want)
			} else {
				equal(t, asJSON(data), c.want)
			}
		})
	}
}

func TestAnAnswerDoesNotRepeatTheCredential(t *testing.T) {
	const token = "0123456789abcdef"
	api := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "p=2" {
			fmt.Fprint(w, `{"data":[{"id":2}]}`)
			return
		}
		fmt.Fprintf(w, `{"data":[{"url":"/f?t=%s"}],"next":"/v1/x?p=2&t=%[1]s"}`, token)
	})
	client := api.client(t, rest.Config{Credential: rest.Bearer(token)})
	route := &rest.Route{Method: "GET", Path: "/x", Unwrap: "data", Paging: rest.Paging{Next: "next"}}
	first, err := client.List(t.Context(), route, nil, "", 10)
	equal(t, []any{asJSON(first.Items), err}, []any{`[{"url":"/f?t=[redacted]"}]`, nil})
	second, err := client.List(t.Context(), route, nil, first.Next, 10)
	equal(t, []any{asJSON(second.Items), err}, []any{`[{"id":2}]`, nil})
}

func TestAnEndlessAnswerIsRefused(t *testing.T) {
	chunk := []byte(strings.Repeat("x", 1<<20))
	client := newMock(t, func(w http.ResponseWriter, _ *http.Request) {
		for range 1000 {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}).client(t, rest.Config{})
	_, err := client.Do(t.Context(), &rest.Route{Method: "GET", Path: "/x"}, nil)
	equal(t, faultOf(t, err).Code, "ResultTooLarge")
}
