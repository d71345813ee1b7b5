package rest_test

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/rest"
	"github.com/lotse-mcp/lotse/model"
)

func TestEveryStyleIsWrittenAsOpenAPIDefinesIt(t *testing.T) {
	values := []any{"a b", []string{"x", "y,z"}, model.Record{"k": 1, "m": "n"}}
	for _, c := range []struct {
		in      rest.Location
		style   rest.Style
		explode bool
		want    [3]string // for a string, a list and an object
	}{
		{rest.InPath, "", false, [3]string{"a%20b", "x,y%2Cz", "k,1,m,n"}},
		{rest.InPath, rest.StyleSimple, true, [3]string{"a%20b", "x,y%2Cz", "k=1,m=n"}},
		{rest.InPath, rest.StyleLabel, false, [3]string{".a%20b", ".x,y%2Cz", ".k,1,m,n"}},
		{rest.InPath, rest.StyleLabel, true, [3]string{".a%20b", ".x.y%2Cz", ".k=1.m=n"}},
		{rest.InPath, rest.StyleMatrix, false, [3]string{";p=a%20b", ";p=x,y%2Cz", ";p=k,1,m,n"}},
		{rest.InPath, rest.StyleMatrix, true, [3]string{";p=a%20b", ";p=x;p=y%2Cz", ";k=1;m=n"}},
		{rest.InQuery, "", true, [3]string{"p=a%20b", "p=x&p=y%2Cz", "k=1&m=n"}},
		{rest.InQuery, rest.StyleForm, false, [3]string{"p=a%20b", "p=x,y%2Cz", "p=k,1,m,n"}},
		{rest.InQuery, rest.StyleSpace, false, [3]string{"p=a%20b", "p=x%20y%2Cz", "p=k%201%20m%20n"}},
		{rest.InQuery, rest.StylePipe, false, [3]string{"p=a%20b", "p=x%7Cy%2Cz", "p=k%7C1%7Cm%7Cn"}},
		{rest.InQuery, rest.StyleTab, false, [3]string{"p=a%20b", "p=x%09y%2Cz", "p=k%091%09m%09n"}},
		{rest.InQuery, rest.StyleDeep, true, [3]string{"p=a%20b", "p%5B0%5D=x&p%5B1%5D=y%2Cz", "p%5Bk%5D=1&p%5Bm%5D=n"}},
		{rest.InQuery, rest.StyleJSON, false, [3]string{"p=%22a%20b%22", "p=%5B%22x%22%2C%22y%2Cz%22%5D", "p=%7B%22k%22%3A1%2C%22m%22%3A%22n%22%7D"}},
		{rest.InHeader, "", false, [3]string{"a b", "x,y,z", "k,1,m,n"}},
		{rest.InHeader, "", true, [3]string{"a b", "x,y,z", "k=1,m=n"}},
		{rest.InCookie, "", false, [3]string{"p=a%20b", "p=x,y%2Cz", "p=k,1,m,n"}},
		{rest.InCookie, "", true, [3]string{"p=a%20b", "p=x; p=y%2Cz", "k=1; m=n"}},
	} {
		route := &rest.Route{Method: "GET", Path: "/", Params: []rest.Param{{Arg: "v", Name: "p", In: c.in, Style: c.style, Explode: &c.explode}}}
		if c.in == rest.InPath {
			route.Path = "/{p}"
		}
		for i, value := range values {
			r := sent(t, route, model.Args{"v": value})
			got := strings.TrimPrefix(r.RequestURI, "/v1/") + r.Header.Get("p") + r.Header.Get("Cookie")
			if got = strings.TrimPrefix(got, "?"); got != c.want[i] {
				t.Errorf("%s %s explode=%v: got %s, want %s", c.in, c.style, c.explode, got, c.want[i])
			}
		}
	}
}

func TestArgumentsFindTheirPlaceAndKeepTheirDigits(t *testing.T) {
	const large = int64(9007199254740993)
	route := &rest.Route{Method: "PATCH", Path: "/orders/{id}?beta=true", Params: []rest.Param{
		{Arg: "new_id", Name: "id", In: rest.InBody}, {Arg: "dry", In: rest.InQuery},
	}}
	r := sent(t, route, model.Args{"id": large, "new_id": large + 2, "dry": true, "note": nil, "text": "<a>"})
	equal(t, r.RequestURI, "/v1/orders/9007199254740993?beta=true&dry=true")
	equal(t, r.body, `{"id":9007199254740995,"note":null,"text":"<a>"}`)
	equal(t, r.Header.Get("Content-Type"), "application/json")
	equal(t, sent(t, &rest.Route{Method: "DELETE", Path: "/x"}, model.Args{"force": 1}).RequestURI, "/v1/x?force=1")
}

func TestAPathValueIsOneSegment(t *testing.T) {
	route := &rest.Route{Method: "GET", Path: "/users/{name}/keys"}
	equal(t, sent(t, route, model.Args{"name": "a/b?c#d;e%2F é"}).RequestURI, "/v1/users/a%2Fb%3Fc%23d%3Be%252F%20%C3%A9/keys")
	equal(t, sent(t, &rest.Route{Method: "GET", Path: "/raw/{+path}"}, model.Args{"path": "a b/c?.go"}).RequestURI, "/v1/raw/a%20b/c%3F.go")
}

func TestNoValueSelectsAnotherRouteOrForgesAHeader(t *testing.T) {
	m := newMock(t, answering(http.StatusOK, "{}"))
	client := m.client(t, rest.Config{})
	refused := func(route *rest.Route, args model.Args) {
		t.Helper()
		_, err := client.Do(t.Context(), route, args)
		equal(t, faultOf(t, err).Code, "InvalidArguments")
	}
	for _, name := range []string{"", ".", "..", "../admin", `a\..\b`, "x/..;/admin", "me", "ME"} {
		refused(&rest.Route{Method: "GET", Path: "/users/{name}", Avoid: []string{"/users/me"}}, model.Args{"name": name})
	}
	refused(&rest.Route{Method: "GET", Path: "/raw/{+path}"}, model.Args{"path": "/etc"})
	refused(&rest.Route{Method: "GET", Path: "/", Params: []rest.Param{{Arg: "X-Tag", In: rest.InHeader}}}, model.Args{"X-Tag": "a\r\nSudo: root"})
	refused(&rest.Route{Method: "GET", Path: "/"}, model.Args{"owner": "acme", "filter": model.Record{"owner": "other"}})
	refused(&rest.Route{Method: "POST", Path: "/", OneOf: [][]string{{"a", "b"}, {"c"}}}, model.Args{"a": 1})
	equal(t, len(m.received()), 0)
}

func TestBodiesHonourTheirMediaType(t *testing.T) {
	payload := []rest.Param{{Arg: "body", In: rest.InPayload}}
	for _, c := range []struct {
		route       rest.Route
		args        model.Args
		media, want string
	}{
		{rest.Route{}, nil, "", ""},
		{rest.Route{Body: rest.JSON}, nil, rest.JSON, "{}"},
		{rest.Route{Params: payload}, model.Args{"body": []int{1, 2}}, rest.JSON, "[1,2]"},
		{rest.Route{Body: rest.JSON, Params: payload}, nil, "", ""},
		{rest.Route{Body: "application/merge-patch+json"}, model.Args{"a": nil}, "application/merge-patch+json", `{"a":null}`},
		{rest.Route{Body: "text/plain", Params: payload}, model.Args{"body": "# Hi"}, "text/plain", "# Hi"},
		{
			rest.Route{Body: "image/png", Params: []rest.Param{{Arg: "body", In: rest.InPayload, File: true}}},
			model.Args{"body": model.Record{"content": "AP8=", "encoding": "base64"}}, "image/png", "\x00\xff",
		},
		{
			rest.Route{Body: rest.Form, Params: []rest.Param{{Arg: "items", Style: rest.StyleDeep}}},
			model.Args{"items": []any{model.Record{"price": "p&q"}}, "tags": []string{"a", "b"}, "meta": model.Record{"k": 1}, "gone": nil, "none": []any{}},
			rest.Form, "gone=&items%5B0%5D%5Bprice%5D=p%26q&meta=%7B%22k%22%3A1%7D&none=&tags=a&tags=b",
		},
	} {
		c.route.Method, c.route.Path = "POST", "/"
		r := sent(t, &c.route, c.args)
		equal(t, []string{r.Header.Get("Content-Type"), r.body}, []string{c.media, c.want})
	}
}

func TestAMultipartBodyHoldsFieldsAndFiles(t *testing.T) {
	r := sent(t, &rest.Route{Method: "POST", Path: "/", Body: rest.Multipart, Params: []rest.Param{{Arg: "files", File: true}}}, model.Args{
		"files": []any{model.Record{"name": `a".png`, "content": "AP8=", "encoding": "base64"}, model.Record{"name": "b", "content": "text"}},
		"meta":  model.Record{"k": 1},
		"title": "a & b",
	})
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	var got []string
	for reader := multipart.NewReader(strings.NewReader(r.body), params["boundary"]); ; {
		part, err := reader.NextPart()
		if err != nil {
			equal(t, err, io.EOF)
			break
		}
		content, _ := io.ReadAll(part)
		got = append(got, fmt.Sprintf("%s|%s|%s|%s", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), content))
	}
	equal(t, got, []string{"files|a\".png|image/png|\x00\xff", "files|b|application/octet-stream|text", `meta||application/json|{"k":1}`, "title|||a & b"})
}

func TestARouteIsCheckedAgainstItsArguments(t *testing.T) {
	route := rest.Route{
		Method: "get it", Path: "/a/{id}/{", Body: "text/plain", Answer: "xml", OneOf: [][]string{{"z"}}, Paging: rest.Paging{Cursor: "after"},
		Params: []rest.Param{{Arg: "h", In: rest.InHeader, Style: rest.StyleDeep}, {Arg: "p", In: rest.InPath}, {Arg: "c", Name: "b"}},
	}
	contains(t, errors.Join(route.Check([]string{"h", "p", "b", "c"})...).Error(), "no HTTP method", "must begin with /", "no kind of answer",
		`h cannot have the style "deepObject"`, "the path has no {p}", "no parameter supplies {id}", "two parameters are sent as b",
		"takes a payload, not fields", "one_of names z", "a cursor needs next or from_item")
	equal(t, (&rest.Route{Method: "GET", Path: "/a/{id}"}).Check([]string{"id", "q"}), nil)

	for _, address := range []string{"", "localhost:80", "ftp://host", "http://user:pw@host", "http://host?key=1"} {
		if _, err := rest.New(rest.Config{URL: address}); err == nil || strings.Contains(err.Error(), "pw") {
			t.Errorf("%q gave %v", address, err)
		}
	}
}
