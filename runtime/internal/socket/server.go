package socket

import (
	"container/list"
	"context"
	"crypto/tls"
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
	http           *fasthttp.Server
	idleTimeout    time.Duration
	maxConnections int64

	open, refused atomic.Int64
	stopping      atomic.Bool

	mu sync.Mutex
	// parked holds *connection, the longest idle first. silent has those that have yet to begin a request.
	parked, silent list.List
	// waiters are the goroutines of step 3, which may have gone on to step 4.
	waiters sync.WaitGroup
}

// NewServer takes over a server whose ReadTimeout and IdleTimeout are set.
func NewServer(http *fasthttp.Server, maxConnections int) *Server {
	s := &Server{http: http, idleTimeout: http.IdleTimeout, maxConnections: int64(maxConnections)}
	http.IdleTimeout = min(http.IdleTimeout, parkAfter)
	http.Concurrency = maxConnections + fasthttp.DefaultConcurrency // never reached: admit refuses first
	http.ConnState = func(c net.Conn, state fasthttp.ConnState) { c.(*connection).enter(state) }
	return s
}

// Serve serves a listener until it is closed, with TLS unless config is nil.
func (s *Server) Serve(listener net.Listener, config *tls.Config) error {
	return s.http.Serve(&admitter{Listener: listener, server: s, config: config})
}

// Open returns the number of open connections.
func (s *Server) Open() int64 { return s.open.Load() }

// Refused returns how many connections were closed at once, for lack of room.
func (s *Server) Refused() int64 { return s.refused.Load() }

// Shutdown closes the listeners and the idle connections, and waits for the others.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.stopping.Store(true)
	s.mu.Unlock()
	for more := true; more; {
		more = s.closeOldest(&s.parked)
	}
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

// admit counts a new connection, if there is room or an idle one can make way.
func (s *Server) admit() bool {
	if s.open.Add(1) <= s.maxConnections || s.closeOldest(&s.parked) || s.closeOldest(&s.silent) {
		return true
	}
	s.open.Add(-1)
	s.refused.Add(1)
	return false
}

// closeOldest reports whether the list had a connection to close.
func (s *Server) closeOldest(idle *list.List) bool {
	s.mu.Lock()
	oldest := idle.Front()
	if oldest == nil {
		s.mu.Unlock()
		return false
	}
	c := idle.Remove(oldest).(*connection)
	c.place = nil
	s.mu.Unlock()
	_ = c.socket.Close() // whoever is reading it wakes, and does the rest
	return true
}

// park starts a connection's waiter, unless the server is stopping.
func (s *Server) park(c *connection) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Load() {
		return false
	}
	c.place = s.parked.PushBack(c)
	s.waiters.Add(1)
	go c.awaitRequest()
	return true
}

// awaitFirstRequest lets a new connection make way for others until it begins a request.
func (s *Server) awaitFirstRequest(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.place = s.silent.PushBack(c)
}

// takeFrom reports whether the connection was still in the list, and not closed to make way.
func (s *Server) takeFrom(idle *list.List, c *connection) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.place == nil {
		return false
	}
	idle.Remove(c.place)
	c.place = nil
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
		if !a.server.admit() {
			_ = socket.Close()
			continue
		}
		c := &connection{Conn: socket, socket: socket, server: a.server}
		if a.config != nil {
			// The handshake is part of the first read, for which fasthttp sets only a read deadline.
			_ = socket.SetWriteDeadline(time.Now().Add(a.server.http.ReadTimeout))
			c.Conn = tls.Server(socket, a.config)
		}
		a.server.awaitFirstRequest(c)
		return c, nil
	}
}
