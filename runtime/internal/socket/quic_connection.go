package socket

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
)

// quicConnection is a visitor's connection over QUIC.
type quicConnection struct {
	server *QUICServer
	conn   *quic.Conn
	// http serves this connection alone, since only a whole http3.Server can be asked to send GOAWAY.
	http    http3.Server
	leaving sync.Once

	// mu guards requests, the number under way, and keeps seat in step with it.
	mu       sync.Mutex
	requests int
	seat     seat
}

func newQUICConnection(s *QUICServer, conn *quic.Conn) *quicConnection {
	c := &quicConnection{server: s, conn: conn}
	c.seat.socket = c
	c.http.Handler = c
	c.http.MaxHeaderBytes = s.options.MaxHeaderBytes
	c.http.ReadHeaderTimeout = s.options.RequestTimeout
	c.http.IdleTimeout = s.options.IdleTimeout
	return c
}

// serve returns when the connection and its requests have ended.
func (c *quicConnection) serve() {
	limit := c.server.options.Limit
	limit.markSilent(&c.seat)
	defer limit.markBusy(&c.seat)
	defer context.AfterFunc(c.server.stopping, c.askToLeave)()
	_ = c.http.ServeQUICConn(c.conn) // its errors are those of one client
	_ = c.Close()
}

// Close does not wait, since the loop that reads the port may be calling it to make way.
func (c *quicConnection) Close() error {
	if c.conn.Context().Err() == nil {
		go c.conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "") //nolint:errcheck // it never fails
	}
	return nil
}

// askToLeave is the "Connection: close" of HTTP/3.
func (c *quicConnection) askToLeave() {
	c.leaving.Do(func() {
		go c.http.Shutdown(c.server.closing) //nolint:errcheck // it fails if the client stays, and is then cut off
	})
}

func (c *quicConnection) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.count(+1)
	defer c.count(-1)
	deadline := time.Now().Add(c.server.options.RequestTimeout)
	stream := http.NewResponseController(w)
	_ = errors.Join(stream.SetReadDeadline(deadline), stream.SetWriteDeadline(deadline)) // an open stream takes both
	var early Handshake
	if !c.isComplete() {
		early = c
	}
	c.server.options.Handler(w, r, early)
	if c.server.draining.Err() != nil {
		c.askToLeave()
	}
}

func (c *quicConnection) count(change int) {
	c.server.requests.Add(int64(change))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests += change
	if c.requests == 0 {
		c.server.options.Limit.markIdle(&c.seat)
	} else {
		c.server.options.Limit.markBusy(&c.seat)
	}
}

func (c *quicConnection) isComplete() bool {
	select {
	case <-c.conn.HandshakeComplete():
		return true
	default:
		return false
	}
}

// Await implements Handshake.
func (c *quicConnection) Await() bool {
	select {
	case <-c.conn.HandshakeComplete():
	case <-c.conn.Context().Done():
	}
	return c.isComplete()
}

// Then implements Handshake.
func (c *quicConnection) Then(job func()) {
	c.server.connections.Go(func() {
		if c.Await() {
			job()
		}
	})
}
