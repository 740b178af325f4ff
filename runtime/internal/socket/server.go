package socket

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// parkAfter is how long a busy connection may be silent before it is parked.
const parkAfter = 2 * time.Second

// Server runs a fasthttp.Server on any number of listeners.
//
// fasthttp gives each connection a goroutine, whose stack grows to 8 KB for a request
// and to far more for a TLS handshake. Most visitors then leave their connection open
// and never use it again. So Server parks an idle connection:
//
//  1. fasthttp waits for the next request, and is told that the stream has ended.
//  2. Its Close is ignored, and its goroutine goes on to the next visitor.
//  3. A new goroutine, with the smallest stack, waits for one byte.
//  4. If that byte comes, the goroutine gives the connection to fasthttp as a new one.
type Server struct {
	http        *fasthttp.Server
	idleTimeout time.Duration
	limit       *Limit
	stopping    atomic.Bool

	// mu keeps a connection from being parked once the server is stopping.
	mu sync.Mutex
	// waiters are the goroutines of step 3, which may have gone on to step 4.
	waiters sync.WaitGroup
}

// NewServer takes over a server whose ReadTimeout and IdleTimeout are set.
func NewServer(http *fasthttp.Server, limit *Limit) *Server {
	s := &Server{http: http, idleTimeout: http.IdleTimeout, limit: limit}
	http.IdleTimeout = min(http.IdleTimeout, parkAfter)
	http.Concurrency = int(limit.most) + fasthttp.DefaultConcurrency // never reached: admit refuses first
	http.ConnState = func(c net.Conn, state fasthttp.ConnState) { c.(*connection).enter(state) }
	return s
}

// Serve serves a listener until it is closed, with TLS unless config is nil.
func (s *Server) Serve(listener net.Listener, config *tls.Config) error {
	return s.http.Serve(&admitter{Listener: listener, server: s, config: config})
}

// Shutdown closes the listeners and the idle connections, and waits for the others.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.stopping.Store(true)
	s.mu.Unlock()
	s.limit.closeIdle(func(socket io.Closer) bool {
		_, isTCP := socket.(net.Conn)
		return isTCP
	})
	if err := s.http.ShutdownWithContext(ctx); err != nil {
		return err
	}
	finished := make(chan struct{})
	go func() {
		s.waiters.Wait()
		close(finished)
	}()
	select {
	case <-finished:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// park starts a connection's waiter, unless the server is stopping.
func (s *Server) park(c *connection) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Load() {
		return false
	}
	s.limit.markIdle(&c.seat)
	s.waiters.Add(1)
	go c.awaitRequest()
	return true
}

// admitter is the listener that fasthttp sees.
type admitter struct {
	net.Listener
	server *Server
	config *tls.Config
}

func (a *admitter) Accept() (net.Conn, error) {
	for {
		socket, err := a.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if !a.server.limit.admit() {
			_ = socket.Close()
			continue
		}
		c := &connection{Conn: socket, socket: socket, server: a.server, seat: seat{socket: socket}}
		if a.config != nil {
			// The handshake is part of the first read, for which fasthttp sets only a read deadline.
			_ = socket.SetWriteDeadline(time.Now().Add(a.server.http.ReadTimeout))
			c.Conn = tls.Server(socket, a.config)
		}
		a.server.limit.markSilent(&c.seat)
		return c, nil
	}
}
