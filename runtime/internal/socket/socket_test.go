package socket

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// fasthttp's goroutines for its clock and its pool outlive a server.
	goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("time.Sleep"),
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"))
}

// kind is a way in which a connection can read.
type kind struct{ standard, busy bool }

func forEachKind(t *testing.T, test func(*testing.T, kind)) {
	for name, k := range map[string]kind{"standard": {standard: true}, "quiet": {}, "busy": {busy: true}} {
		t.Run(name, func(t *testing.T) { test(t, k) })
	}
}

func (k kind) pair(t *testing.T) (server net.Conn, client *net.TCPConn) {
	t.Helper()
	l, err := Listen(t.Context(), "127.0.0.1:0", Options{Standard: k.standard})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	client, dialErr := net.DialTCP("tcp", nil, l.Addr().(*net.TCPAddr))
	server, err = l.Accept()
	if err := errors.Join(dialErr, err, server.SetDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Close(), client.Close() })
	if socket, ok := server.(tunable); ok && k.busy {
		socket.expectRequests()
	}
	return server, client
}

// A client that never waits for answers sends while the server is not waiting,
// which is when an arrival could be missed. It also fills the server's send buffer.
func TestAnEchoLosesNothing(t *testing.T) {
	forEachKind(t, func(t *testing.T, k kind) {
		server, client := k.pair(t)
		random := rand.New(rand.NewPCG(1, 2))
		sent := make([]byte, 12<<20)
		for i := range sent {
			sent[i] = byte(i % 251)
		}
		go func() {
			for rest := sent; len(rest) > 0; {
				n, _ := client.Write(rest[:min(len(rest), 1+random.IntN(2000))])
				rest = rest[max(n, 1):]
			}
			_ = client.CloseWrite()
		}()
		go func() {
			_, _ = io.CopyN(struct{ io.Writer }{server}, server, int64(len(sent)))
			_ = server.Close()
		}()
		if got, err := io.ReadAll(client); err != nil || !bytes.Equal(got, sent) {
			t.Fatalf("got %d of %d bytes back: %v", len(got), len(sent), err)
		}
	})
}

func TestAnEndThatArrivesWithDataIsSeen(t *testing.T) {
	for _, k := range []kind{{standard: true}, {}} {
		for range 100 {
			server, client := k.pair(t)
			go func() {
				_, _ = client.Write([]byte("last"))
				_ = client.CloseWrite()
			}()
			if got, err := io.ReadAll(struct{ io.Reader }{server}); string(got) != "last" || err != nil {
				t.Fatalf("%+v: got %q, %v", k, got, err)
			}
		}
	}
}

func TestAddresses(t *testing.T) {
	for _, listen := range []string{"127.0.0.1:0", "[::1]:0"} {
		l, err := Listen(t.Context(), listen, Options{})
		if err != nil && listen == "[::1]:0" {
			continue // no IPv6 here
		} else if err != nil {
			t.Fatal(err)
		}
		client, dialErr := net.Dial("tcp", l.Addr().String())
		server, err := l.Accept()
		if err := errors.Join(dialErr, err); err != nil {
			t.Fatal(err)
		}
		if server.RemoteAddr().String() != client.LocalAddr().String() {
			t.Errorf("the peer %s is taken for %s", client.LocalAddr(), server.RemoteAddr())
		}
		if err := errors.Join(client.Close(), server.Close(), l.Close()); err != nil {
			t.Fatal(err)
		}
		if _, err := l.Accept(); !errors.Is(err, net.ErrClosed) {
			t.Errorf("a closed listener gave %v", err)
		}
	}
}

func TestOnlyTheLatestDeadlineCounts(t *testing.T) {
	forEachKind(t, func(t *testing.T, k kind) {
		server, client := k.pair(t)
		read := func(within time.Duration) error {
			_ = server.SetReadDeadline(time.Now().Add(within))
			_, err := server.Read(make([]byte, 8))
			return err
		}
		for range 2 {
			if err := read(time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("a short deadline after a long one gave %v", err)
			}
			time.AfterFunc(20*time.Millisecond, func() { _, _ = client.Write([]byte("x")) })
			if err := read(time.Minute); err != nil {
				t.Fatalf("a long deadline after a short one gave %v", err)
			}
		}
		_ = server.SetWriteDeadline(time.Now().Add(20 * time.Millisecond))
		if _, err := server.Write(make([]byte, 64<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("writing to a client that never reads gave %v", err)
		}
	})
}

func TestCloseEndsARead(t *testing.T) {
	forEachKind(t, func(t *testing.T, k kind) {
		for i := range 200 {
			server, _ := k.pair(t)
			time.AfterFunc(time.Duration(i)*time.Microsecond, func() { _ = server.Close() })
			if _, err := server.Read(make([]byte, 8)); !errors.Is(err, net.ErrClosed) {
				t.Fatalf("got %v", err)
			}
		}
	})
}
