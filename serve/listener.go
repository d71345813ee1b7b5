package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

// ErrAddress marks an address that cannot be served: it is malformed, or not loopback.
var ErrAddress = errors.New("cannot serve HTTP there")

// Listen opens a loopback address such as "127.0.0.1:8080", "localhost:8080" or ":8080".
// An empty host means 127.0.0.1, and port 0 picks a free port.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%w: %q is not HOST:PORT, such as 127.0.0.1:8080", ErrAddress, address)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("%w: %s is not loopback, and the server has no authentication; use 127.0.0.1:%s", ErrAddress, host, port)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
}

// ServeListener serves the path /mcp until ctx ends. Then it closes the server and the listener.
func (s *Server) ServeListener(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.Handle("/mcp", s)
	mux.Handle("/mcp/{$}", s)
	web := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	s.log.Info("serving MCP", "url", "http://"+listener.Addr().String()+"/mcp")
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	case <-s.stopping.Done():
	}
	err = errors.Join(err, s.Close())

	// All answers are written; this lets their last bytes leave.
	flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
	defer cancel()
	if web.Shutdown(flush) != nil {
		err = errors.Join(err, web.Close())
	}
	return err
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
