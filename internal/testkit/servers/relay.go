//go:build unix

package servers

import (
	"errors"
	"net"
	"slices"
	"sync"
	"testing"
)

// Relay stands between one client and a UDP server. It passes packets in one direction
// at a time, so that a test can count round trips without a clock.
type Relay struct {
	Addr string

	mu       sync.Mutex
	toServer bool
	held     [][]byte // those of the other direction
	sent     [][]byte // all that have reached the server
	front    net.PacketConn
	back     net.Conn
	client   net.Addr
}

// NewRelay begins by passing the client's packets.
func NewRelay(t testing.TB, server string) *Relay {
	t.Helper()
	front, frontErr := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	back, backErr := new(net.Dialer).DialContext(t.Context(), "udp", server)
	if err := errors.Join(frontErr, backErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(front.Close(), back.Close()) })
	r := &Relay{Addr: front.LocalAddr().String(), toServer: true, front: front, back: back}
	go r.pump(front, true)
	go r.pump(back.(net.PacketConn), false)
	return r
}

func (r *Relay) pump(from net.PacketConn, toServer bool) {
	for {
		packet := make([]byte, 2048)
		n, sender, err := from.ReadFrom(packet)
		if err != nil {
			return
		}
		r.mu.Lock()
		if toServer {
			r.client = sender
		}
		if toServer == r.toServer {
			r.pass(packet[:n])
		} else {
			r.held = append(r.held, packet[:n])
		}
		r.mu.Unlock()
	}
}

func (r *Relay) pass(packet []byte) {
	if r.toServer {
		r.sent = append(r.sent, packet)
		_, _ = r.back.Write(packet)
	} else {
		_, _ = r.front.WriteTo(packet, r.client)
	}
}

// Held returns the bytes that are waiting for the next Turn.
func (r *Relay) Held() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(slices.Concat(r.held...))
}

// Sent returns the packets that the server has been given.
func (r *Relay) Sent() [][]byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.sent)
}

// Turn changes the direction. Two turns are a round trip.
func (r *Relay) Turn() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.toServer = !r.toServer
	for _, packet := range r.held {
		r.pass(packet)
	}
	r.held = nil
}
