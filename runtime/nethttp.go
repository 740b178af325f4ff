package runtime

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

// Handler answers requests inside a net/http server of your own, exactly as
// turnout serve does: with reloads, passwords, gates and clicks.
type Handler struct{ server *Server }

// NewHandler starts the plugins, and opens the links and the sinks. It listens on
// nothing, so the addresses in options are not used. Close the Handler after use.
func NewHandler(ctx context.Context, plugins []Plugin, options Options) (*Handler, error) {
	server, err := prepare(ctx, plugins, options)
	if err != nil {
		return nil, err
	}
	return &Handler{server}, nil
}

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.server.serveHTTP(w, r, nil) }

// Close delivers waiting clicks, for as long as ctx allows, and stops the plugins.
// No request may be running.
func (h *Handler) Close(ctx context.Context) error { return h.server.release(ctx) }

// serveHTTP is the transport for net/http, and for HTTP/3, which uses its types.
func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request, handshake socket.Handshake) {
	x := s.takeExchange()
	defer s.exchanges.Put(x)
	switch err := readHTTP(r, x); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		s.refuseOutright(&x.response, http.StatusRequestTimeout)
	case err != nil:
		s.refuseOutright(&x.response, http.StatusBadRequest)
	case len(x.body) > maxBodyBytes:
		s.refuseOutright(&x.response, http.StatusRequestEntityTooLarge)
	default:
		x.handshake = handshake
		s.handle(x)
	}
	sendHTTP(w, &x.response)
}

func readHTTP(r *http.Request, x *exchange) (err error) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the address stays unknown on a Unix socket
	x.arrival = arrival{
		method:            cmp.Or(r.Method, http.MethodGet),
		host:              r.Host,
		headers:           httpHeaders{r},
		peer:              peer.Addr().WithZone(""),
		received:          time.Now(),
		encrypted:         r.TLS != nil,
		firstOnConnection: true, // net/http does not say
	}
	x.path, x.query, _ = strings.Cut(r.URL.RequestURI(), "?")
	if r.Body != nil && r.Body != http.NoBody {
		x.body, err = io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	}
	return err
}

// sendHTTP copies each value, since the exchange's memory is reused before net/http is done with them.
func sendHTTP(w http.ResponseWriter, r *response) {
	header := http.Header{}
	for _, line := range r.header {
		if !line.added {
			header.Del(line.name)
		}
		header.Add(line.name, strings.Clone(line.value))
	}
	for name, values := range header {
		w.Header()[name] = append(w.Header()[name], values...) // the lines of the caller's middleware stay
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // fails only if the visitor has left
}

type httpHeaders struct{ request *http.Request }

func (h httpHeaders) Get(name string) string {
	switch http.CanonicalHeaderKey(name) {
	case "Host":
		return h.request.Host
	case "Cookie":
		return withoutConsoleCookies(strings.Join(h.request.Header.Values(name), "; "))
	}
	return h.peek(name)
}

func (h httpHeaders) peek(name string) string { return h.request.Header.Get(name) }

func (h httpHeaders) appendLines(lines []string, name string) []string {
	return append(lines, h.request.Header.Values(name)...)
}
