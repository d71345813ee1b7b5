package rest_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/rest"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

// mock is an API on loopback that remembers what it was sent.
type mock struct {
	*httptest.Server
	mu       sync.Mutex
	requests []received
}

type received struct {
	*http.Request
	body string
}

func newMock(t *testing.T, answer http.HandlerFunc) *mock {
	t.Helper()
	m := &mock{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.requests = append(m.requests, received{r.Clone(t.Context()), string(body)})
		m.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) received() []received {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

// client is for the mock, under the base path /v1.
func (m *mock) client(t *testing.T, config rest.Config) *rest.Client {
	t.Helper()
	config.URL = m.URL + "/v1/"
	client, err := rest.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// answering takes headers as pairs of name and value.
func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// sent returns the request that a call makes.
func sent(t *testing.T, route *rest.Route, args model.Args) received {
	t.Helper()
	m := newMock(t, answering(http.StatusNoContent, ""))
	if _, err := m.client(t, rest.Config{}).Do(t.Context(), route, args); err != nil {
		t.Fatal(err)
	}
	return m.received()[0]
}

func faultOf(t *testing.T, err error) *fault.Error {
	t.Helper()
	known, ok := errors.AsType[*fault.Error](err)
	if !ok {
		t.Fatalf("%v is no fault", err)
	}
	return known
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}
