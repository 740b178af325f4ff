// Package httpapi is the origin's HTTP API, as openapi.yaml describes it. It decodes a request, calls
// one of the service's operations, and encodes the answer. Its port also carries the POPs' protocol.
package httpapi

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// drainTimeout is how long a stopping origin waits for requests, and then for Redis.
const drainTimeout = 10 * time.Second

// Serve serves both protocols on a listener until ctx ends. It then drains, and closes the service.
// With a nil config it speaks HTTP/1 and HTTP/2 in the clear.
func (h *Handler) Serve(ctx context.Context, listener net.Listener, config *tls.Config) error {
	handler := func(w http.ResponseWriter, r *http.Request) {
		// Busy clients leave now. Shutdown would close their connections just as they send a request.
		if ctx.Err() != nil && r.ProtoMajor == 1 {
			w.Header().Set("Connection", "close")
		}
		h.ServeHTTP(w, r)
	}
	server := &http.Server{
		Handler: http.HandlerFunc(handler), TLSConfig: config, Protocols: &http.Protocols{},
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(h.origin.Log.Handler(), slog.LevelWarn),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	failed := make(chan error, 1)
	go func() {
		if config == nil {
			failed <- server.Serve(listener)
		} else {
			failed <- server.ServeTLS(listener, "", "")
		}
	}()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		// A port that is shared takes a moment to close, in which the last connections are still served.
		err = listener.Close()
		_ = <-failed //nolint:staticcheck // it only says that the port was closed
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if slow := server.Shutdown(draining); slow != nil {
		err = errors.Join(err, fmt.Errorf("some requests did not finish: %w", slow), server.Close())
	}
	h.origin.Close(draining)
	return err
}
