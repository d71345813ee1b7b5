package serve

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"syscall"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStdio serves one client that sends a message a line, until in ends,
// out fails or ctx ends. Then it closes the server, which still answers the
// requests it has read. It closes neither stream, and a read may be left pending.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	conn := &stdioConn{
		id:        rand.Text(),
		exchanges: s.exchanges,
		out:       out,
		incoming:  make(chan jsonrpc.Message),
		ended:     make(chan error, 1),
		closed:    make(chan struct{}),
		calls:     map[jsonrpc.ID]*stdioCall{},
		byWireID:  map[string]jsonrpc.ID{},
	}
	// To the SDK the session is open from the start, which leaves both eras to dispatch.
	open := &mcp.ServerSessionOptions{State: &mcp.ServerSessionState{InitializeParams: &mcp.InitializeParams{ProtocolVersion: lastLegacyVersion}}}
	if _, err := s.sdk.Connect(context.WithoutCancel(ctx), conn, open); err != nil {
		return errors.Join(err, s.Close())
	}
	go conn.readLines(in)

	var err error
	select {
	case err = <-conn.ended:
	case <-ctx.Done():
	case <-s.stopping.Done():
	}
	return errors.Join(err, s.Close(), conn.Close())
}

// stdioConn stands in for the SDK's transport, which ends the session at the
// first bad line, drops the replies that are due at the end of input, and answers
// cancelled requests. The SDK also rounds IDs, so it only ever sees substitutes.
type stdioConn struct {
	id        string
	exchanges *tally
	incoming  chan jsonrpc.Message
	ended     chan error // why the client is gone; nil if it hung up
	closed    chan struct{}
	closeOnce sync.Once

	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex
	serial   int64
	calls    map[jsonrpc.ID]*stdioCall
	byWireID map[string]jsonrpc.ID
}

type stdioCall struct {
	wireID    jsontext.Value
	cancelled bool
}

func (c *stdioConn) readLines(in io.Reader) {
	lines := bufio.NewReaderSize(in, 64<<10)
	for !c.isClosed() {
		line, shape, err := readLine(lines)
		if len(line) > 0 || shape.size > maxMessageBytes {
			c.receive(line, shape)
		}
		if err != nil {
			c.end("reading", err)
			return
		}
	}
}

// readLine returns the next line without its padding. Of one that is too long, only the outline is kept.
func readLine(lines *bufio.Reader) ([]byte, *outline, error) {
	var line []byte
	shape := &outline{}
	for {
		piece, err := lines.ReadSlice('\n')
		shape.scan(bytes.TrimSuffix(piece, []byte("\n")))
		if shape.size <= maxMessageBytes {
			line = append(line, piece...)
		} else {
			line = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark)), shape, err
		}
	}
}

func (c *stdioConn) receive(line []byte, shape *outline) {
	m, refusal := parseMessage(line, shape)
	switch {
	case refusal != nil:
		c.writeLine(encodeError(shape.id(), refusal))
	case m.isCall():
		c.receiveCall(m)
	case m.Method == cancelledMethod:
		c.receiveCancellation(m)
	case m.Method != "":
		c.deliver(&jsonrpc.Request{Method: m.Method, Params: []byte(m.Params)})
	default:
		if response, err := jsonrpc.DecodeMessage(line); err == nil {
			c.deliver(response)
		}
	}
}

func (c *stdioConn) receiveCall(m *message) {
	if !c.exchanges.enter() {
		c.writeLine(encodeError(m.ID, errShuttingDown))
		return
	}
	c.mu.Lock()
	c.serial++
	substitute, _ := jsonrpc.MakeID(strconv.FormatInt(c.serial, 10)) // a string is always an ID
	c.calls[substitute] = &stdioCall{wireID: m.ID}
	c.byWireID[string(m.ID)] = substitute
	c.mu.Unlock()

	call := &jsonrpc.Request{ID: substitute, Method: m.Method, Params: []byte(m.Params)}
	if m.Method == "subscriptions/listen" {
		call.Extra = &mcp.RequestExtra{Header: http.Header{requestIDHeader: {string(m.ID)}}}
	}
	c.deliver(call)
}

func (c *stdioConn) receiveCancellation(m *message) {
	wireID := m.cancelledID()
	c.mu.Lock()
	substitute, running := c.byWireID[wireID]
	if running {
		c.calls[substitute].cancelled = true
	}
	c.mu.Unlock()
	if running {
		c.deliver(&jsonrpc.Request{Method: m.Method, Params: fmt.Appendf(nil, `{"requestId":%q}`, substitute.Raw())})
	}
}

func (c *stdioConn) deliver(msg jsonrpc.Message) {
	select {
	case c.incoming <- msg:
	case <-c.closed:
	}
}

// Write reports no failure of the stream, or the SDK would cancel writes that are halfway done.
func (c *stdioConn) Write(_ context.Context, msg jsonrpc.Message) error {
	if response, ok := msg.(*jsonrpc.Response); ok {
		c.respond(response)
		return nil
	}
	line, err := jsonrpc.EncodeMessage(msg)
	if err == nil {
		c.writeLine(append(line, '\n'))
	}
	return err
}

func (c *stdioConn) respond(response *jsonrpc.Response) {
	defer c.exchanges.leave()
	c.mu.Lock()
	call := c.calls[response.ID]
	delete(c.calls, response.ID)
	if c.byWireID[string(call.wireID)] == response.ID {
		delete(c.byWireID, string(call.wireID))
	}
	c.mu.Unlock()

	switch {
	case call.cancelled:
	case response.Error != nil:
		c.writeLine(encodeError(call.wireID, wireError(response.Error)))
	default:
		c.writeLine(encodeResult(call.wireID, response.Result))
	}
}

func wireError(err error) *jsonrpc.Error {
	// The SDK leaves the code out only when it cannot decode the parameters of initialize.
	refusal := jsonrpc.Error{Code: jsonrpc.CodeInvalidParams}
	if coded, ok := errors.AsType[*jsonrpc.Error](err); ok {
		refusal = *coded
	}
	// Its decoding errors quote all the parameters, and then give the reason.
	const keep = 1024
	refusal.Message = err.Error()
	if size := len(refusal.Message); size > 2*keep {
		refusal.Message = refusal.Message[:keep] + " … " + refusal.Message[size-keep:]
	}
	return &refusal
}

func (c *stdioConn) writeLine(line []byte) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.isClosed() {
		return
	}
	if _, err := c.out.Write(line); err != nil {
		c.end("writing", err)
	}
}

func (c *stdioConn) end(doing string, err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) || errors.Is(err, syscall.EPIPE) {
		err = nil
	} else {
		err = fmt.Errorf("%s a message: %w", doing, err)
	}
	select {
	case c.ended <- err:
	default:
	}
}

func (c *stdioConn) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

func (c *stdioConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdioConn) SessionID() string { return c.id }

func (c *stdioConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.incoming:
		return msg, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *stdioConn) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}
