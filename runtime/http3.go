package runtime

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

// serveHTTP3 opens the UDP port that has the number of the HTTPS port.
func (s *Server) serveHTTP3(ctx context.Context, limit *socket.Limit) error {
	resetKey, err := s.certs.ResetKey()
	if err != nil {
		return err
	}
	s.quic, err = socket.ListenQUIC(ctx, s.secure.Addr().String(), socket.QUICOptions{
		Shared:         s.host.SharePort,
		TLS:            s.tickets.Seal(s.certs.TLS()),
		ResetKey:       resetKey,
		Limit:          limit,
		Handler:        s.serveHTTP,
		MaxHeaderBytes: maxHeaderBytes,
		RequestTimeout: requestTimeout,
		IdleTimeout:    cmp.Or(s.host.IdleTimeout, DefaultIdleTimeout),
	})
	if err != nil {
		return err
	}
	s.altSvc = newAltSvc(portOf(s.secure))
	go func() {
		if err := s.quic.Serve(); err != nil {
			s.host.Log.Error("the port of HTTP/3 failed; HTTPS still serves", "error", err)
		}
	}()
	return nil
}

// altSvc tells browsers where HTTP/3 is. That is the port to which they came for HTTPS,
// which is not ours if the ports are mapped, as in a container.
type altSvc struct{ port, atPort, atUsualPort string }

func altSvcAt(port string) string { return `h3=":` + port + `"; ma=2592000` } // for 30 days

func newAltSvc(port string) altSvc {
	a := altSvc{port: port, atPort: altSvcAt(port), atUsualPort: altSvcAt("443")}
	if port != "443" {
		a.atUsualPort += ", " + a.atPort // for a client that was told where to connect, and names no port
	}
	return a
}

func (a altSvc) forHost(host string) string {
	colon := strings.LastIndexAny(host, ":]")
	if colon < 0 || host[colon] == ']' {
		return a.atUsualPort
	}
	port := host[colon+1:]
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || port == a.port {
		return a.atPort
	}
	return altSvcAt(port)
}

func (s *Server) offerHTTP3(x *exchange) {
	if x.encrypted && s.quic != nil {
		x.response.set("Alt-Svc", s.altSvc.forHost(x.host))
	}
}

// awaitHandshake holds back an answer that a replay of early data must not get, or set off.
// It returns false, and has answered, if the handshake fails.
func (s *Server) awaitHandshake(x *exchange, d *rules.Decision) bool {
	if x.handshake == nil {
		return true
	}
	onlyReads := x.method == http.MethodGet || x.method == http.MethodHead
	if onlyReads && !d.NeedsPassword() && d.MaxVisits() == 0 && !s.host.otherGates {
		return true
	}
	if !x.handshake.Await() {
		x.response.status = http.StatusTooEarly // nobody is there to read it
		return false
	}
	x.handshake = nil
	return true
}
