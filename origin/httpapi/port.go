package service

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

// Serve serves both protocols on a listener until ctx ends, and then drains.
// With a nil config it speaks HTTP/1 and HTTP/2 in the clear.
func (s *Service) Serve(ctx context.Context, listener net.Listener, config *tls.Config) error {
	server := &http.Server{
		Handler: s, TLSConfig: config, Protocols: &http.Protocols{},
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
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
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if slow := server.Shutdown(draining); slow != nil {
		err = errors.Join(err, fmt.Errorf("some requests did not finish: %w", slow), server.Close())
	}
	s.close(draining)
	return err
}

// Degraded says what needs an operator's attention, or returns "".
func (s *Service) Degraded() string {
	if err := s.Store.Intact(); err != nil {
		return err.Error()
	}
	return s.Tokens.Degraded()
}

// Readiness reports whether the database answers. POPs can still read from a degraded origin.
func (s *Service) Readiness() (string, bool) {
	ctx, cancel := context.WithTimeout(s.life, 2*time.Second)
	defer cancel()
	revision, err := s.Store.Head(ctx)
	if err != nil {
		return "the database is unavailable", false
	}
	if fault := s.Degraded(); fault != "" {
		return "degraded: " + fault, true
	}
	return fmt.Sprintf("ready at revision %d", revision), true
}
