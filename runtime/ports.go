package runtime

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"

	"github.com/turnout-edge/turnout/runtime/admin"
	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

// listen opens the ports and begins to serve them. If it fails, none is left open.
func (s *Server) listen(ctx context.Context) error {
	if err := s.openPorts(ctx); err != nil {
		s.closePorts()
		return err
	}
	limit := socket.NewLimit(s.maxConnections())
	countConnections(s.host, limit)
	s.public = socket.NewServer(s.fastServer(), limit)
	if s.secure != nil && !s.host.HTTPS.NoHTTP3 {
		if err := s.serveHTTP3(ctx, limit); err != nil {
			s.host.Log.Warn("HTTP/3 is off, and HTTPS serves over TCP alone", "error", err)
		}
	}
	s.served = make(chan struct{})
	markServed := sync.OnceFunc(func() { close(s.served) })
	serve := func(listener net.Listener, config *tls.Config) {
		defer markServed()
		if err := s.public.Serve(listener, config); err != nil {
			s.host.Log.Error("a public port failed", "address", listener.Addr(), "error", err)
		}
	}
	s.serving.Go(func() { serve(s.plain, nil) })
	if s.secure != nil {
		s.serving.Go(func() { serve(s.secure, s.tickets.Seal(s.certs.TLS())) })
	}
	return nil
}

func (s *Server) maxConnections() int {
	wanted := cmp.Or(s.host.MaxConnections, DefaultMaxConnections)
	room := socket.Room()
	if room < wanted {
		level := slog.LevelWarn
		if wanted == DefaultMaxConnections {
			level = slog.LevelInfo
		}
		s.host.Log.Log(context.Background(), level,
			"--max-connections is lowered to fit the limit on open files (ulimit -Hn, or LimitNOFILE)", "to", room)
	}
	return min(wanted, room)
}

func (s *Server) openPorts(ctx context.Context) (err error) {
	options := socket.Options{Shared: s.host.SharePort, Standard: s.host.StandardSockets}
	if s.plain, err = socket.Listen(ctx, s.host.Listen, options); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if s.host.HTTPS.Listen != "" {
		if s.secure, err = socket.Listen(ctx, s.host.HTTPS.Listen, options); err != nil {
			return fmt.Errorf("--https: %w", err)
		}
		if err := s.openCertificates(); err != nil {
			return err
		}
	}
	if s.host.Admin != "" {
		s.admin, err = admin.Listen(ctx, s.host.Admin, s.adminRoutes())
	}
	return err
}

// publicPorts returns those that are open.
func (s *Server) publicPorts() []net.Listener {
	var ports []net.Listener
	for _, listener := range []net.Listener{s.plain, s.secure} {
		if listener != nil {
			ports = append(ports, listener)
		}
	}
	return ports
}

func (s *Server) closePorts() {
	for _, listener := range s.publicPorts() {
		_ = listener.Close() // closed already, if it was being served
	}
}

// leaveSharedPorts sends new connections to the other process that has the ports.
func (s *Server) leaveSharedPorts() {
	var errs []error
	for _, listener := range s.publicPorts() {
		errs = append(errs, socket.Leave(listener))
	}
	if err := errors.Join(errs...); err != nil {
		s.host.Log.Warn("connections that are waiting may be reset; the sysctl net.ipv4.tcp_migrate_req=1 prevents that",
			"error", err)
	}
}

// ListenPrivate opens a further TCP port. With SharePort it is shared as the public ones are, and closing it fails nobody.
func (h *Host) ListenPrivate(ctx context.Context, addr string) (net.Listener, error) {
	if !h.SharePort {
		return new(net.ListenConfig).Listen(ctx, "tcp", addr)
	}
	listener, err := socket.Listen(ctx, addr, socket.Options{Shared: true, Standard: true})
	if err != nil {
		return nil, err
	}
	return leavingListener{listener, sync.OnceValue(func() error {
		_ = socket.Leave(listener) // its failure has been logged for the public ports
		return listener.Close()
	})}, nil
}

type leavingListener struct {
	net.Listener
	close func() error
}

func (l leavingListener) Close() error { return l.close() }
