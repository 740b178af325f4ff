package runtime

import (
	"net/netip"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

// exchange is one request and its response. A transport takes it from the pool, fills
// in what arrived, calls handle, sends the response, and puts it back.
type exchange struct {
	arrival
	response response

	request rules.Request
	visit   Visit
	// postedForm is set if the request is the password form, or the button of a limited link.
	postedForm bool

	evaluator *rules.Evaluator
	encoder   *clicks.Encoder
	// lines is room for the lines of one header.
	lines []string
}

// arrival is a request as it was sent. Its strings may point into the transport's buffers.
type arrival struct {
	method, host string
	// path and query are still percent-encoded.
	path, query string
	headers     headers
	body        []byte
	// peer is the other end of the connection, which may be a proxy.
	peer     netip.Addr
	received time.Time
	// encrypted reports whether the connection has TLS.
	encrypted         bool
	firstOnConnection bool
	// handshake is nil unless the request came as early data, before the end of that handshake.
	handshake socket.Handshake
}

// headers is those of a request, in a transport's own form.
type headers interface {
	rules.Headers
	// peek is a cheaper Get, for a name in its canonical spelling that HTTP itself does not interpret.
	peek(name string) string
	// appendLines appends each line of a header that may be repeated.
	appendLines(lines []string, name string) []string
}

func newExchange(host *Host) *exchange {
	return &exchange{
		request:   rules.Request{POP: host.POP},
		evaluator: host.Compiler.NewEvaluator(),
		encoder:   clicks.NewEncoder(host.Compiler),
	}
}

func (s *Server) takeExchange() *exchange {
	x := s.exchanges.Get().(*exchange)
	x.response.reset()
	return x
}

// linesOf returns a header's lines, which are valid until the next call.
func (x *exchange) linesOf(name string) []string {
	x.lines = x.headers.appendLines(x.lines[:0], name)
	return x.lines
}
