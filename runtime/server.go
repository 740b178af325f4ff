package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/runtime/admin"
	"github.com/turnout-edge/turnout/runtime/certs"
	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

const (
	maxHeaderBytes = 32 << 10
	maxBodyBytes   = 64 << 10
	requestTimeout = 10 * time.Second
)

// DefaultIdleTimeout outlasts that of common proxies, so that they close first and
// never send into a connection that is closing.
const DefaultIdleTimeout = 150 * time.Second

// DefaultMaxConnections is how many connections the public ports keep open, together.
const DefaultMaxConnections = 100_000

// Server is a running redirect server.
type Server struct {
	host      *Host
	links     origin.Links
	queues    []*clicks.Queue
	metrics   *metrics
	exchanges sync.Pool
	missing   missingPaths
	// permanent is the Cache-Control of a permanent redirect. It is private, or a
	// shared cache would give one visitor's answer to the next, past rules and gates.
	permanent string

	public *socket.Server
	// plain and secure are the public ports. secure, certs and tickets are nil without HTTPS.
	plain, secure net.Listener
	certs         certs.Source
	tickets       *certs.Tickets
	// quic is nil without HTTP/3.
	quic     *socket.QUICServer
	altSvc   altSvc
	serving  sync.WaitGroup
	served   chan struct{}
	admin    *admin.Server
	stopping atomic.Bool

	hinted                    hints
	logFailure, logConnection rate.Sometimes
}

// Start starts the plugins, opens the links and the sinks, and begins to serve.
func Start(ctx context.Context, plugins []Plugin, options Options) (*Server, error) {
	s, err := prepare(ctx, plugins, options)
	if err != nil {
		return nil, err
	}
	if err := s.listen(ctx); err != nil {
		return nil, errors.Join(err, s.release(ctx))
	}
	return s, nil
}

func prepare(ctx context.Context, plugins []Plugin, options Options) (*Server, error) {
	if err := checkServing(options); err != nil {
		return nil, err
	}
	host, err := Open(ctx, plugins, options)
	if err != nil {
		return nil, err
	}
	s := &Server{host: host, metrics: newMetrics(host)}
	s.logFailure.Interval, s.logConnection.Interval = 10*time.Second, time.Minute
	s.permanent = fmt.Sprintf("private, max-age=%.0f", max(cmp.Or(host.MaxAge, 24*time.Hour), 0).Seconds())
	s.exchanges.New = func() any { return newExchange(host) }
	if err = s.openLinks(ctx); err == nil {
		err = s.openSinks(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.release(ctx))
	}
	return s, nil
}

// ErrUsage marks options that can never work, as opposed to a failure to start.
var ErrUsage = errors.New("wrong usage")

func checkServing(o Options) error {
	if err := o.HTTPS.check(); err != nil {
		return err
	}
	switch {
	case o.MaxConnections < 0:
		return fmt.Errorf("%w: --max-connections is above zero", ErrUsage)
	case o.IdleTimeout < 0:
		return fmt.Errorf("%w: --idle-timeout is above zero", ErrUsage)
	case o.HostHeader == "":
		return nil
	case !httpguts.ValidHeaderFieldName(o.HostHeader) || strings.EqualFold(o.HostHeader, forwarded):
		return fmt.Errorf("%w: --host-header is the name of a header that holds only a host, such as %s; got %q",
			ErrUsage, forwardedHost, o.HostHeader)
	case len(o.TrustedProxies) == 0:
		return fmt.Errorf("%w: --host-header is believed only from a proxy; name yours with --trusted-proxy", ErrUsage)
	}
	return nil
}

func (s *Server) openLinks(ctx context.Context) error {
	for _, plugin := range s.host.plugins {
		if plugin.Origin == nil {
			continue
		}
		switch links, err := plugin.Origin(ctx, s.host); {
		case err != nil:
			return err
		case links != nil && s.links != nil:
			return fmt.Errorf("%w: links come from one place; give either PATH or an origin", ErrUsage)
		case links != nil:
			s.links = links
		}
	}
	if s.links == nil {
		return fmt.Errorf("%w: nothing to serve; give a link file or folder, or an origin", ErrUsage)
	}
	return nil
}

// Addr returns the address of the public port for plain HTTP.
func (s *Server) Addr() string { return s.plain.Addr().String() }

// HTTPSAddr returns the address of the public port for HTTPS, or "".
func (s *Server) HTTPSAddr() string {
	if s.secure == nil {
		return ""
	}
	return s.secure.Addr().String()
}

// AdminAddr returns the address of the admin port, or "".
func (s *Server) AdminAddr() string {
	if s.admin == nil {
		return ""
	}
	return s.admin.Addr()
}

// Done is closed once a public port no longer accepts, after Stop or a failure.
func (s *Server) Done() <-chan struct{} { return s.served }

// Reload does what SIGHUP does: it rereads files and reopens logs.
func (s *Server) Reload() { s.host.Reload() }

// Drain fails readiness, and asks each client to reconnect, while the server
// goes on serving. Call it some seconds before Stop, so that traffic has moved.
func (s *Server) Drain() {
	s.stopping.Store(true)
	if s.quic != nil {
		s.quic.Drain()
	}
}

// Stop finishes requests and then clicks, for as long as ctx allows, and stops the plugins.
func (s *Server) Stop(ctx context.Context) error {
	s.Drain()
	if s.host.SharePort {
		s.leaveSharedPorts()
	}
	// A slow client must not use up the time that clicks need.
	requests, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var ports errgroup.Group
	ports.Go(func() error { return s.public.Shutdown(requests) })
	if s.quic != nil {
		ports.Go(func() error { return s.quic.Shutdown(requests) })
	}
	if err := ports.Wait(); err != nil {
		s.host.Log.Warn("some connections did not finish", "error", err)
	}
	s.closePorts()
	s.serving.Wait()
	return s.release(ctx)
}

func (s *Server) release(ctx context.Context) error {
	errs := make([]error, len(s.queues))
	var closing sync.WaitGroup
	for i, queue := range s.queues {
		closing.Go(func() { errs[i] = queue.Close(ctx) })
	}
	if s.certs != nil {
		closing.Go(s.certs.Close)
	}
	if s.tickets != nil {
		closing.Go(s.tickets.Close)
	}
	closing.Wait()
	errs = append(errs, s.host.Close(ctx))
	if s.admin != nil {
		errs = append(errs, s.admin.Close())
	}
	return errors.Join(errs...)
}
