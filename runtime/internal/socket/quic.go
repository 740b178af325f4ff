package socket

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"golang.org/x/time/rate"
)

const (
	// Anyone can forge the sender of a QUIC packet. Past this many new connections a second,
	// or at the limit on connections, a client must first prove its address, which takes a round trip.
	unprovenPerSecond = 2000
	// A connection may have this many requests at once, and this many bytes that have not been read.
	requestsAtOnce = 32
	unreadBytes    = 256 << 10
	// linger lets the last answers arrive, and be sent again if they were lost, before their connections close.
	linger = 500 * time.Millisecond
)

// QUICOptions say how to serve HTTP/3.
type QUICOptions struct {
	Shared bool
	TLS    *tls.Config
	// ResetKey lets a process end the connections of another that had the same.
	ResetKey [32]byte
	Limit    *Limit
	// Handler gets each request. Its Handshake is nil unless the request came as early data.
	Handler func(http.ResponseWriter, *http.Request, Handshake)

	MaxHeaderBytes              int
	RequestTimeout, IdleTimeout time.Duration
}

// Handshake is one that is still under way. Until it ends, its connection's requests may be a replay.
type Handshake interface {
	// Await waits for the end, and reports whether the handshake was completed.
	Await() bool
	// Then calls job, in the background, if the handshake is completed.
	Then(job func())
}

// QUICServer serves HTTP/3 on one UDP port.
type QUICServer struct {
	options   QUICOptions
	socket    net.PacketConn
	transport *quic.Transport
	listener  *quic.EarlyListener

	// Once draining has ended, each connection is asked to leave after a request. Once
	// stopping has, all are asked at once, and once closing has, they are closed.
	draining, stopping, closing context.Context
	drain, stop, close          context.CancelFunc
	// requests counts those that are being answered. connections has the work of each connection.
	requests    atomic.Int64
	connections sync.WaitGroup
	accepting   chan struct{}
}

// ListenQUIC opens a UDP port. Serve must follow.
func ListenQUIC(ctx context.Context, addr string, options QUICOptions) (*QUICServer, error) {
	// The library would print this around the log. It only matters for large transfers.
	_ = os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true") // the name is valid
	socket, err := listenConfig(options.Shared).ListenPacket(ctx, "udp", addr)
	if err != nil {
		return nil, err
	}
	s := &QUICServer{options: options, socket: socket, accepting: make(chan struct{})}
	s.closing, s.close = context.WithCancel(context.Background())
	s.stopping, s.stop = context.WithCancel(s.closing)
	s.draining, s.drain = context.WithCancel(s.stopping)
	unproven := rate.NewLimiter(unprovenPerSecond, unprovenPerSecond)
	s.transport = &quic.Transport{
		Conn:                socket,
		StatelessResetKey:   (*quic.StatelessResetKey)(&options.ResetKey),
		VerifySourceAddress: func(net.Addr) bool { return options.Limit.isReached() || !unproven.Allow() },
		ConnContext:         s.admit,
	}
	s.listener, err = s.transport.ListenEarly(http3.ConfigureTLSConfig(options.TLS), &quic.Config{
		Allow0RTT:                      true,
		HandshakeIdleTimeout:           options.RequestTimeout / 2, // the whole handshake may take twice this
		MaxIdleTimeout:                 options.IdleTimeout + options.RequestTimeout,
		MaxIncomingStreams:             requestsAtOnce,
		MaxIncomingUniStreams:          requestsAtOnce,
		InitialStreamReceiveWindow:     unreadBytes / 2,
		MaxStreamReceiveWindow:         unreadBytes / 2,
		InitialConnectionReceiveWindow: unreadBytes,
		MaxConnectionReceiveWindow:     unreadBytes,
		DisablePathMTUDiscovery:        true, // a redirect fits in the smallest packet
	})
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return s, nil
}

func (s *QUICServer) admit(ctx context.Context, _ *quic.ClientInfo) (context.Context, error) {
	if !s.options.Limit.admit() {
		return nil, errors.New("too many connections")
	}
	context.AfterFunc(ctx, s.options.Limit.release)
	return ctx, nil
}

// Serve returns after Shutdown, or with the error that ended the port.
func (s *QUICServer) Serve() error {
	defer close(s.accepting)
	for {
		conn, err := s.listener.Accept(context.Background())
		if errors.Is(err, quic.ErrServerClosed) {
			return nil
		} else if err != nil {
			return err
		}
		s.connections.Go(newQUICConnection(s, conn).serve)
	}
}

// Drain asks each client to reconnect once it has its answer. New connections are still served.
func (s *QUICServer) Drain() { s.drain() }

// Shutdown refuses new connections, finishes requests for as long as ctx allows, and closes the port.
func (s *QUICServer) Shutdown(ctx context.Context) error {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		_ = s.listener.Close() // it waits for handshakes, which may be waiting for a certificate
		<-s.accepting
		s.connections.Wait()
	}()
	s.stop()
	err := s.awaitRequests(ctx, finished)
	s.close()
	select {
	case <-finished:
	case <-time.After(linger):
	}
	return errors.Join(err, s.socket.Close())
}

// awaitRequests returns once the clients have left, or have had no request under way for a while.
func (s *QUICServer) awaitRequests(ctx context.Context, finished <-chan struct{}) error {
	for busyAt := time.Now(); time.Since(busyAt) < linger; {
		select {
		case <-finished:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(linger / 20):
		}
		if s.requests.Load() > 0 {
			busyAt = time.Now()
		}
	}
	return nil
}
