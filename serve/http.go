package serve

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	methodHeader  = "Mcp-Method"
	nameHeader    = "Mcp-Name"

	bodyTimeout = time.Minute
	// Most clients read no answer until they have sent the whole body, so one that is too large is skipped.
	maxSkippedBytes = 256 << 20
)

// legacyMethods are the requests of the earlier protocol versions. The SDK
// answers any other with a bare 400, which some clients take for a broken session.
var legacyMethods = []string{
	"initialize", "ping", "tools/list", "tools/call", "prompts/list", "prompts/get", "completion/complete", "logging/setLevel",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
}

// sdkHandler makes one half of the endpoint. Modern clients need the stateless
// one; legacy clients need sessions for confirmation, cancellation and change notices.
func (s *Server) sdkHandler(stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, &mcp.StreamableHTTPOptions{
		Stateless:                    stateless,
		MaxRequestBodyBytes:          maxMessageBytes,
		PropagateRequestCancellation: true,
	})
}

// ServeHTTP answers Streamable HTTP on whatever path it is mounted. It refuses a
// request whose peer, Host or Origin is not the local machine. Call [Server.Close] when done.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if reason := whyForeign(r); reason != "" {
		refuse(w, http.StatusForbidden, nil, invalidRequest("%s", reason))
		return
	}
	r = r.Clone(r.Context())
	m := &message{}
	if r.Method == http.MethodPost {
		if m = admit(w, r); m == nil {
			return
		}
		if !s.exchanges.enter() {
			refuse(w, http.StatusServiceUnavailable, m.ID, errShuttingDown)
			return
		}
		defer s.exchanges.leave()
	}

	stream := newEventStream(w)
	defer stream.finish()
	switch id := r.Header.Get(sessionHeader); {
	case m.Method == "initialize" && id == "" && !carriesVersion(m):
		// Some legacy clients already name the newest version they know in the header.
		r.Header.Del(versionHeader)
		s.stateful.ServeHTTP(stream, r)
	case r.Header.Get(versionHeader) >= firstModernVersion || carriesVersion(m):
		s.stateless.ServeHTTP(stream, r)
	case id == "" && r.Method == http.MethodPost:
		refuse(w, http.StatusBadRequest, m.ID, invalidRequest("The request has no %s header. Send initialize first, or use protocol %s.", sessionHeader, firstModernVersion))
	case id == "":
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, nil, invalidRequest("This is an MCP endpoint. Send it JSON-RPC by POST."))
	default:
		s.serveSession(stream, r, id, m)
	}
}

func (s *Server) serveSession(w *eventStream, r *http.Request, id string, m *message) {
	session, release := s.sessions.use(id)
	if session == nil {
		// With a JSON-RPC body, clients would take this for the failure of one request.
		http.Error(w, "The session has ended. Send initialize again.", http.StatusNotFound)
		return
	}
	defer release()
	switch {
	case r.Method == http.MethodDelete:
		s.sessions.end(id)
		w.WriteHeader(http.StatusNoContent)
		return
	case m.isCall() && !slices.Contains(legacyMethods, m.Method):
		refuse(w, http.StatusOK, m.ID, methodNotFound(m.Method))
		return
	case m.isCall():
		if _, taken := session.streams.LoadOrStore(string(m.ID), w); !taken {
			defer session.streams.Delete(string(m.ID))
		}
	case m.Method == cancelledMethod:
		// The SDK cancels the call, but would still answer it.
		running, _ := session.streams.Load(m.cancelledID())
		if stream, ok := running.(*eventStream); ok {
			stream.finish()
		}
	}
	s.stateful.ServeHTTP(w, r)
}

// whyForeign keeps out other machines, and web pages that reach
// for a local port directly (Origin) or through DNS rebinding (Host).
func whyForeign(r *http.Request) string {
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err == nil && !peer.Addr().IsLoopback() {
		return "This server answers the local machine only."
	}
	if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return "The Host header must name localhost or a loopback address."
	}
	for _, origin := range r.Header.Values("Origin") {
		if page, err := url.Parse(origin); err != nil || !isLoopback(page.Hostname()) {
			return "Requests from this Origin are not allowed."
		}
	}
	return ""
}

// admit checks a POST and readies it for the SDK. If it returns nil, it has answered.
func admit(w http.ResponseWriter, r *http.Request) *message {
	deadlines := http.NewResponseController(w)
	_ = deadlines.SetReadDeadline(time.Now().Add(bodyTimeout)) // not every writer has deadlines
	var shape outline
	measured := io.TeeReader(r.Body, &shape)
	body, err := io.ReadAll(io.LimitReader(measured, maxMessageBytes))
	if err == nil {
		_, err = io.Copy(io.Discard, io.LimitReader(measured, maxSkippedBytes))
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, nil, invalidRequest("The body could not be read."))
		return nil
	}
	body = bytes.TrimPrefix(body, byteOrderMark)

	m, refusal := parseMessage(body, &shape)
	if refusal == nil {
		refusal = checkExactID(m.ID)
	}
	if refusal == nil {
		refusal = checkMirroredHeaders(r.Header, m)
	}
	if refusal != nil {
		status := http.StatusBadRequest
		if shape.size > maxMessageBytes {
			status = http.StatusRequestEntityTooLarge
		}
		refuse(w, status, shape.id(), refusal)
		return nil
	}
	_ = deadlines.SetReadDeadline(time.Time{}) // or it would cancel a long call
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Set(requestIDHeader, string(m.ID))
	return m
}

// checkExactID refuses the numbers that the SDK would answer under another ID.
func checkExactID(id jsontext.Value) *jsonrpc.Error {
	if id.Kind() != '0' {
		return nil
	}
	const exact = 1 << 53
	if n, err := strconv.ParseInt(string(id), 10, 64); err != nil || n > exact || n < -exact {
		return invalidRequest(`Over HTTP, a numeric "id" must be an integer within ±2^53. Send it as a string.`)
	}
	return nil
}

// checkMirroredHeaders keeps a proxy that routes by header from being misled.
// The SDK compares them for modern requests only, and does not decode the name.
func checkMirroredHeaders(header http.Header, m *message) *jsonrpc.Error {
	mismatch := func(name string) *jsonrpc.Error {
		return &jsonrpc.Error{Code: mcp.CodeHeaderMismatch, Message: fmt.Sprintf("The %s header contradicts the body.", name)}
	}
	if method := header.Get(methodHeader); method != "" && m.Method != "" && method != m.Method {
		return mismatch(methodHeader)
	}
	key, named := map[string]string{"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}[m.Method]
	if !named || header.Get(nameHeader) == "" {
		return nil
	}
	var params map[string]jsontext.Value
	var inBody string
	inHeader, err := decodeHeader(header.Get(nameHeader))
	if errors.Join(err, json.Unmarshal(m.Params, &params, lenient), json.Unmarshal(params[key], &inBody, lenient)) != nil || inHeader != inBody {
		return mismatch(nameHeader)
	}
	header.Set(nameHeader, inHeader)
	return nil
}

func decodeHeader(value string) (string, error) {
	rest, opens := strings.CutPrefix(value, "=?base64?")
	encoded, closes := strings.CutSuffix(rest, "?=")
	if !opens || !closes {
		return value, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err
}

func carriesVersion(m *message) bool {
	var params struct {
		Meta struct {
			Version string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	}
	return json.Unmarshal(m.Params, &params, lenient) == nil && params.Meta.Version >= firstModernVersion
}

func refuse(w http.ResponseWriter, status int, id jsontext.Value, refusal *jsonrpc.Error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encodeError(id, refusal)) // the client may be gone
}
