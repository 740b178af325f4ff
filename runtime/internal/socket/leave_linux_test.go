package socket_test

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

// A real process accepts too quickly for an upgrade to be sure of catching a
// connection in its queue, so here the listener that leaves accepts nothing.
func TestALeavingListenerResetsNoConnection(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			probe, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
			if err != nil {
				t.Skip(err) // no IPv6 here
			}
			probe.Close()
			leaveWhileClientsConnect(t, net.JoinHostPort(host, servers.Port(servers.Addr(t))))
		})
	}
}

func leaveWhileClientsConnect(t *testing.T, addr string) {
	listen := func() net.Listener {
		listener, err := socket.Listen(t.Context(), addr, socket.Options{Shared: true})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		return listener
	}
	leaving, staying := listen(), listen()
	var accepted atomic.Int64
	go func() {
		for conn, err := staying.Accept(); err == nil; conn, err = staying.Accept() {
			accepted.Add(1)
			conn.Close()
		}
	}()
	servers.WithoutCapabilities(t, func() error { return socket.Leave(leaving) })

	var clients sync.WaitGroup
	defer clients.Wait()
	for range 100 {
		clients.Go(func() {
			conn, err := net.DialTimeout("tcp", addr, time.Minute)
			if err == nil {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(time.Minute))
				_, err = io.ReadAll(conn)
			}
			if err != nil {
				t.Errorf("a connection was lost: %v", err)
			}
		})
	}
	// The kernel sends about half of them to each listener.
	servers.Eventually(t, "connections to arrive", func() bool { return accepted.Load() >= 20 })
	leaving.Close()
}

func TestAHandshakeThatEndsAfterLeavingIsServed(t *testing.T) {
	t.Parallel()
	listener, err := socket.Listen(t.Context(), servers.Addr(t), socket.Options{Shared: true})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// This keeps the server's half of the handshake open until the client sends data.
	raw, err := listener.(syscall.Conn).SyscallConn()
	check(err)
	check(raw.Control(func(fd uintptr) {
		check(syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_DEFER_ACCEPT, 60))
	}))
	client, err := net.Dial("tcp", listener.Addr().String())
	check(err)
	defer client.Close()
	servers.WithoutCapabilities(t, func() error { return socket.Leave(listener) })

	for _, part := range []string{"first ", "second"} {
		_, err = io.WriteString(client, part)
		check(err)
	}
	server, err := listener.Accept()
	check(err)
	defer server.Close()
	check(server.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadFull(server, make([]byte, len("first second")))
	check(err)
}
