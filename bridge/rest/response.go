package rest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

type response struct {
	request *request
	status  int
	header  http.Header
	body    []byte
	parsed  func() (any, error)
}

func (r *response) mediaType() string {
	media, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	return media
}

func (r *response) empty() bool { return len(bytes.TrimSpace(r.body)) == 0 }

// json reads the body whatever its Content-Type says, which is often wrong.
func (r *response) json() (any, error) {
	if r.parsed == nil {
		r.parsed = sync.OnceValues(r.parse)
	}
	return r.parsed()
}

func (r *response) parse() (any, error) {
	body := r.body
	if !utf8.Valid(body) { // valid UTF-8 is often labelled as something else
		_, params, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
		if charset, err := htmlindex.Get(params["charset"]); err == nil {
			body, _ = charset.NewDecoder().Bytes(body) // what is left fails as JSON
		}
	}
	dec := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	dec.UseNumber()
	var value any
	if err := dec.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the value")
	}
	return value, nil
}

func (r *response) result() (any, error) {
	route := r.request.route
	switch {
	case route.Answer == AnswerFile && r.status != http.StatusNoContent && (route.safe() || !r.empty()):
		return r.document(), nil
	case r.status == http.StatusAccepted && route.safe() && r.empty():
		return nil, errNotReady
	case r.empty():
		return nil, nil
	case route.Answer == AnswerNames && !r.isPageInPlaceOfAnswer():
		return r.names(), nil
	}
	_, data, err := r.data()
	if err == nil {
		data, err = r.shape(data)
	}
	if err != nil && !route.safe() && !r.isPageInPlaceOfAnswer() {
		return nil, nil // the write is done, whatever its answer looks like
	}
	return data, err
}

var errNotReady = fault.New(CodeNotReady, "The API is still preparing this answer.").WithRecovery("Wait a few seconds, then make the same call again.")

// isPageInPlaceOfAnswer spots a login or proxy page, which comes as 200 although the API never saw the call.
func (r *response) isPageInPlaceOfAnswer() bool {
	return r.status == http.StatusOK && r.mediaType() == "text/html" && !json.Valid(r.body) &&
		strings.HasPrefix(http.DetectContentType(r.body), "text/html")
}

// data returns the parsed body, and what the route unwraps from it.
func (r *response) data() (envelope, data any, err error) {
	if envelope, err = r.json(); err != nil {
		return nil, nil, unexpected("%d bytes of %s, not with JSON", len(r.body), fault.Quote(r.mediaType()))
	}
	data, found := lookup(envelope, r.request.route.Unwrap)
	if !found {
		return envelope, nil, unexpected("%s, without %q", outline(envelope), r.request.route.Unwrap)
	}
	return envelope, data, nil
}

// shape makes a record, or a list of them, of the data of a route that is no list.
func (r *response) shape(data any) (any, error) {
	if _, isList := data.([]any); r.request.route.Answer == AnswerValue && !isList {
		return model.Record{"value": data}, nil
	}
	switch data := data.(type) {
	case nil, model.Record:
		return data, nil
	case []any:
		if next, _ := nextLink(r.header); next == "" {
			return r.request.route.wrapItems(data), nil
		}
		return nil, unexpected("the first page of a list, where one object is declared")
	}
	return nil, unexpected("%s, not with an object", outline(data))
}

func (r *Route) wrapItems(items []any) []any {
	if r.Answer == AnswerValue {
		for i, item := range items {
			items[i] = model.Record{"value": item}
		}
	}
	return items
}

func unexpected(format string, args ...any) *fault.Error {
	return fault.New(CodeUnexpected, "The API answered with "+format+".", args...).WithApplied(fault.AppliedUnknown).
		WithRecovery("Tell the user: the connector's URL or its declaration of this tool may be wrong.")
}

// lookup returns the value at a dotted path, in which a number picks an item. The empty path is the value itself.
func lookup(value any, path string) (any, bool) {
	if path == "" {
		return value, true
	}
	step, rest, _ := strings.Cut(path, ".")
	switch value := value.(type) {
	case model.Record:
		if inner, ok := value[path]; ok { // a name with dots, such as @odata.nextLink
			return inner, true
		}
		if inner, ok := value[step]; ok {
			return lookup(inner, rest)
		}
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(value) {
			return lookup(value[i], rest)
		}
	}
	return nil, false
}
