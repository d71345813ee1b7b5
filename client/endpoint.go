package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Endpoint is a server reached over Streamable HTTP.
type Endpoint struct {
	URL string
	// Header goes with every request, but does not follow a redirect to another origin.
	Header http.Header
}

// endpointLink watches the SDK's HTTP traffic from below, as its round tripper.
type endpointLink struct {
	url    *url.URL
	header http.Header
	closed context.Context
	cancel context.CancelFunc
	// oddity describes the latest answer to a POST, if it did not look like MCP.
	oddity atomic.Value
}

func (e Endpoint) open() (link, error) {
	u, err := url.Parse(e.URL)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the server's address is not an http or https URL")
	}
	l := &endpointLink{url: u, header: e.Header.Clone()}
	l.closed, l.cancel = context.WithCancel(context.Background())
	return l, nil
}

func (l *endpointLink) Connect(ctx context.Context) (mcp.Connection, error) {
	transport := &mcp.StreamableClientTransport{
		Endpoint:     l.url.String(),
		HTTPClient:   &http.Client{Transport: l},
		MaxEventSize: maxMessageBytes,
	}
	conn, err := transport.Connect(ctx)
	if err == nil {
		context.AfterFunc(l.closed, func() { closeIfCloser(conn) })
	}
	return conn, err
}

func (l *endpointLink) close() { l.cancel() }

func (l *endpointLink) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme == l.url.Scheme && req.URL.Host == l.url.Host {
		req = req.Clone(req.Context())
		for name, values := range l.header {
			req.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	if req.Method == http.MethodPost {
		l.oddity.Store(oddityOf(resp, mediaType))
	}
	isStream := mediaType == "text/event-stream"
	if !isStream {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxMessageBytes)
	}
	if x := exchangeOf(req.Context()); x != nil {
		resp.Body = &tappedBody{ReadCloser: resp.Body, exchange: x, isStream: isStream}
	}
	return resp, nil
}

func oddityOf(resp *http.Response, mediaType string) string {
	switch {
	case resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden:
		return "refused access: HTTP " + resp.Status
	case resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusTooManyRequests:
		return "is failing: HTTP " + resp.Status
	case resp.StatusCode == http.StatusNotFound && resp.Request.Header.Get("Mcp-Session-Id") != "":
		return "has ended the session"
	case resp.StatusCode >= http.StatusBadRequest:
		return "does not answer as an MCP server: HTTP " + resp.Status
	case resp.StatusCode == http.StatusOK && mediaType != "application/json" && mediaType != "text/event-stream":
		return fmt.Sprintf("does not answer as an MCP server: it sends %q", mediaType)
	}
	return ""
}

func (l *endpointLink) explain(err error) error {
	// The query and the user may hold credentials.
	where := url.URL{Scheme: l.url.Scheme, Host: l.url.Host, Path: l.url.Path}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s: %w", &where, failed.Err)
	}
	if oddity, _ := l.oddity.Load().(string); oddity != "" {
		return fmt.Errorf("%s %s", &where, oddity)
	}
	return fmt.Errorf("%s gave no valid MCP answer: %w", &where, err)
}

// tappedBody shows an exchange each message of a response just before the SDK reads its end.
type tappedBody struct {
	io.ReadCloser
	exchange *exchange
	isStream bool
	line     []byte // the unfinished line of an event stream
	message  []byte
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.isStream {
		for piece := range bytes.Lines(p[:n]) {
			b.line = append(b.line, piece...)
			if bytes.HasSuffix(piece, []byte("\n")) {
				b.endLine()
			}
		}
	} else {
		b.message = append(b.message, p[:n]...)
	}
	if err != nil {
		b.endLine()
		b.endMessage()
	}
	return n, err
}

func (b *tappedBody) endLine() {
	if data, ok := bytes.CutPrefix(b.line, []byte("data:")); ok {
		b.message = append(b.message, data...)
	} else if len(bytes.TrimSpace(b.line)) == 0 {
		b.endMessage()
	}
	b.line = b.line[:0]
}

func (b *tappedBody) endMessage() {
	if msg, err := jsonrpc.DecodeMessage(b.message); err == nil {
		b.exchange.observe(msg)
	}
	b.message = nil
}
