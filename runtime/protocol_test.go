//go:build unix

package runtime_test

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/runtime"
)

const echoLink = "links: {a: /to}"

// transport is one way for bytes to reach the server.
type transport struct{ standard, secure bool }

// forEachTransport runs a test on our sockets and on Go's, each with and without TLS.
func forEachTransport(t *testing.T, options runtime.Options, test func(t *testing.T, s site, dial func() *wire)) {
	t.Parallel()
	for _, how := range []transport{{false, false}, {false, true}, {true, false}, {true, true}} {
		t.Run(fmt.Sprintf("%+v", how), func(t *testing.T) {
			t.Parallel()
			certificate := servers.NewCertificate(t)
			options := options
			options.StandardSockets = how.standard
			options.HTTPS = runtime.HTTPS{Listen: "127.0.0.1:0", CertFile: certificate.CertFile, KeyFile: certificate.KeyFile}
			s := startSite(t, linkFile(t, echoLink), options)
			test(t, s, func() *wire {
				addr := s.Addr()
				if how.secure {
					addr = s.HTTPSAddr()
				}
				c, err := net.Dial("tcp", addr)
				must(t, err)
				t.Cleanup(func() { _ = c.Close() })
				must(t, c.SetDeadline(time.Now().Add(time.Minute)))
				if how.secure {
					c = tls.Client(c, &tls.Config{ServerName: "127.0.0.1", RootCAs: certificate.Roots})
				}
				return &wire{c, bufio.NewReader(c), t}
			})
		})
	}
}

// wire is a client that controls its own bytes.
type wire struct {
	net.Conn
	answers *bufio.Reader
	t       *testing.T
}

func numbered(n int) string { return fmt.Sprintf("GET /a?n=%d HTTP/1.1\r\nHost: h\r\n\r\n", n) }

func (w *wire) send(text string) {
	w.t.Helper()
	_, err := io.WriteString(w, text)
	must(w.t, err)
}

// receive returns an answer whose body it has read and closed.
func (w *wire) receive() http.Response {
	w.t.Helper()
	answer, err := http.ReadResponse(w.answers, nil)
	must(w.t, err)
	_, err = io.Copy(io.Discard, answer.Body)
	must(w.t, errors.Join(err, answer.Body.Close()))
	return *answer
}

func (w *wire) expect(n int) {
	w.t.Helper()
	if got := w.receive().Header.Get("Location"); got != fmt.Sprint("/to?n=", n) {
		w.t.Fatalf("request %d got %q", n, got)
	}
}

// ask sends requests one after another. From the fifth, the server treats the connection as busy.
func (w *wire) ask(requests int) *wire {
	w.t.Helper()
	for n := range requests {
		w.send(numbered(n))
		w.expect(n)
	}
	return w
}

func (w *wire) expectEnd() {
	w.t.Helper()
	if rest, err := io.ReadAll(w.answers); len(rest) > 0 || err != nil {
		w.t.Fatalf("got %q, %v; want the end", rest, err)
	}
}

func (s site) awaitConnections(t *testing.T, want float64) {
	t.Helper()
	servers.Eventually(t, fmt.Sprint(want, " open connections"),
		func() bool { return servers.Metric(s.AdminAddr(), "turnout_connections") == want })
}

func TestRequestsAreAnsweredHoweverTheyAreCut(t *testing.T) {
	forEachTransport(t, runtime.Options{}, func(_ *testing.T, _ site, dial func() *wire) {
		const requests = 200
		var all strings.Builder
		for n := range requests {
			all.WriteString(numbered(n))
		}
		for _, size := range []int{1, 7, len(numbered(0)), len(numbered(0)) + 1, 4096, all.Len()} {
			w := dial()
			for rest := all.String(); rest != ""; rest = rest[min(size, len(rest)):] {
				w.send(rest[:min(size, len(rest))])
			}
			for n := range requests {
				w.expect(n)
			}
			w.ask(10)
		}
	})
}

func TestLimitsHoldOnNewParkedAndBusyConnections(t *testing.T) {
	forEachTransport(t, runtime.Options{}, func(t *testing.T, _ site, dial func() *wire) {
		const start = "POST /a HTTP/1.1\r\nHost: h\r\n"
		for _, earlier := range []int{0, 1, 8} {
			for request, want := range map[string]int{
				start + "Cookie: " + strings.Repeat("c", 31<<10) + "\r\n\r\n":        http.StatusMethodNotAllowed,
				start + "Content-Length: 60000\r\n\r\n" + strings.Repeat("b", 60000): http.StatusMethodNotAllowed,
				start + "Transfer-Encoding: chunked\r\n\r\n1\r\nb\r\n0\r\n\r\n":      http.StatusMethodNotAllowed,
				start + "Cookie: " + strings.Repeat("c", 32<<10):                     http.StatusRequestHeaderFieldsTooLarge,
				start + "Content-Length: 70000\r\n\r\n":                              http.StatusRequestEntityTooLarge,
				"nonsense\r\n\r\n":                                                   http.StatusBadRequest,
			} {
				w := dial().ask(earlier)
				w.send(request)
				if got := w.receive().StatusCode; got != want {
					t.Fatalf("after %d requests, %.60q got %d, want %d", earlier, request, got, want)
				}
				if want == http.StatusMethodNotAllowed {
					w.ask(1)
				}
			}
		}
	})
}

func TestAnEndRightBehindARequestIsSeen(t *testing.T) {
	forEachTransport(t, runtime.Options{}, func(t *testing.T, s site, dial func() *wire) {
		for _, earlier := range []int{0, 1, 8} {
			w := dial().ask(earlier)
			w.send(numbered(0))
			must(t, w.Conn.(interface{ CloseWrite() error }).CloseWrite())
			w.expect(0)
			w.expectEnd()
		}
		s.awaitConnections(t, 0)
	})
}

// With room for two connections, a third is admitted only once one of them is parked.
func TestASilentBusyConnectionIsParkedAndMakesWay(t *testing.T) {
	forEachTransport(t, runtime.Options{MaxConnections: 2}, func(t *testing.T, s site, dial func() *wire) {
		older, newer := dial().ask(8), dial().ask(8)
		servers.Eventually(t, "room for a third", func() bool {
			w := dial()
			_, _ = io.WriteString(w, numbered(0))
			_, err := w.answers.Peek(1)
			_ = w.Close()
			time.Sleep(100 * time.Millisecond) // between attempts
			return err == nil
		})
		s.awaitConnections(t, 1)
		alive := 0
		for _, w := range []*wire{older, newer} {
			_, _ = io.WriteString(w, numbered(0))
			if _, err := w.answers.Peek(1); err == nil {
				w.expect(0)
				w.ask(8)
				alive++
			}
		}
		if alive != 1 {
			t.Errorf("%d of the two idle connections still work, want 1", alive)
		}
	})
}

func TestAConnectionIsRefusedWhenNoneIsIdle(t *testing.T) {
	forEachTransport(t, runtime.Options{MaxConnections: 1}, func(t *testing.T, s site, dial func() *wire) {
		first := dial()
		first.send("GET")
		s.awaitConnections(t, 1)
		if _, err := dial().answers.Peek(1); err == nil {
			t.Error("a second connection was served")
		}
		if got := servers.Metric(s.AdminAddr(), "turnout_connections_refused_total"); got != 1 {
			t.Errorf("%v refusals were counted", got)
		}
		first.send(strings.TrimPrefix(numbered(0), "GET"))
		first.expect(0)
	})
}

func TestIdleConnectionsTimeOut(t *testing.T) {
	const timeout = 2500 * time.Millisecond // longer than a busy connection waits to be parked
	forEachTransport(t, runtime.Options{IdleTimeout: timeout}, func(t *testing.T, s site, dial func() *wire) {
		began := time.Now()
		for _, w := range []*wire{dial().ask(8), dial().ask(1)} {
			w.expectEnd()
			if took := time.Since(began); took < timeout {
				t.Errorf("closed after %v", took)
			}
		}
		s.awaitConnections(t, 0)
	})
}

func TestStopClosesIdleConnectionsAndKeepsTheirClicks(t *testing.T) {
	forEachTransport(t, runtime.Options{}, func(t *testing.T, s site, dial func() *wire) {
		parked := dial().ask(1)
		busy := dial().ask(8)
		told := dial().ask(1)
		s.Drain()
		told.send(numbered(0))
		if !told.receive().Close {
			t.Error("a draining server did not ask its client to reconnect")
		}
		must(t, s.stop())
		parked.expectEnd()
		busy.expectEnd()
		if clicks, late := s.count("clicks", "\n"), s.count("log", "did not finish"); clicks != 11 || late != 0 {
			t.Errorf("got %d clicks, and %d warnings of unfinished connections", clicks, late)
		}
	})
}

func TestConnectionsThatSendNothingMakeWay(t *testing.T) {
	s := startSite(t, linkFile(t, echoLink), runtime.Options{MaxConnections: 3})
	for range 3 {
		silent, err := net.Dial("tcp", s.Addr())
		if err != nil {
			t.Fatal(err)
		}
		defer silent.Close()
	}
	s.awaitConnections(t, 3)
	if got := servers.Get("http://" + s.Addr() + "/none"); got.Status != http.StatusNotFound {
		t.Errorf("a visitor got %d %s", got.Status, got.Body)
	}
}

func TestConnectionsStayWithinTheLimitOnFiles(t *testing.T) {
	binary := servers.BuildTurnout(t)
	public, admin := servers.Addr(t), servers.Addr(t)
	healthy := func() bool {
		return servers.Get("http://"+admin+"/healthz", "Connection: close").Status == http.StatusOK
	}
	servers.Run(t, func() *exec.Cmd {
		return exec.Command("sh", "-c", `ulimit -n 128 && exec "$@"`, "sh", binary, "serve", linkFile(t, echoLink),
			"--listen", public, "--admin", admin, "--clicks", "none")
	}, healthy)
	for range 200 {
		c, err := net.Dial("tcp", public)
		must(t, err)
		defer c.Close()
		_, _ = io.WriteString(c, "GET")
	}
	// The count includes a connection that is about to be refused, so it takes a moment to settle.
	servers.Eventually(t, "64 connections are open",
		func() bool { return servers.Metric(admin, "turnout_connections") == 64 })
	if !healthy() {
		t.Error("the admin port does not answer")
	}
}
