package runtime

import (
	"bytes"
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

// fastServer is the transport of the public ports: HTTP/1.1, without an allocation.
func (s *Server) fastServer() *fasthttp.Server {
	return &fasthttp.Server{
		Handler: s.serveFast, ErrorHandler: s.refuseUnreadable, Logger: connectionLog{s},
		ReadBufferSize: maxHeaderBytes, MaxRequestBodySize: maxBodyBytes,
		ReadTimeout: requestTimeout, WriteTimeout: requestTimeout,
		IdleTimeout:           cmp.Or(s.host.IdleTimeout, DefaultIdleTimeout),
		NoDefaultServerHeader: true, NoDefaultContentType: true, DisablePreParseMultipartForm: true,
		SecureErrorLogMessage: true, CloseOnShutdown: true,
	}
}

func (s *Server) serveFast(ctx *fasthttp.RequestCtx) {
	x := s.takeExchange()
	readFast(ctx, x)
	s.handle(x)
	sendFast(ctx, &x.response)
	s.exchanges.Put(x)
}

// readFast leaves the path and query as they were sent: fasthttp's own Path decodes and collapses them.
func readFast(ctx *fasthttp.RequestCtx, x *exchange) {
	header := &ctx.Request.Header
	x.headers = fastHeaders{header}
	x.method = nocopy.String(header.Method())
	if target := nocopy.String(header.RequestURI()); strings.HasPrefix(target, "/") {
		target, _, _ = strings.Cut(target, "#")
		x.host = nocopy.String(header.Host())
		x.path, x.query, _ = strings.Cut(target, "?")
	} else {
		uri := ctx.URI()
		x.host = nocopy.String(uri.Host())
		x.path = nocopy.String(uri.PathOriginal())
		x.query = nocopy.String(uri.QueryString())
	}
	x.body = ctx.Request.Body()
	x.peer = netip.Addr{}
	if peer, ok := ctx.RemoteAddr().(*net.TCPAddr); ok {
		x.peer, _ = netip.AddrFromSlice(peer.IP)
	}
	x.received = ctx.Time()
	x.encrypted = socket.IsTLS(ctx.Conn())
	x.firstOnConnection = ctx.ConnRequestNum() <= 1
	x.handshake = nil
}

func sendFast(ctx *fasthttp.RequestCtx, r *response) {
	header := &ctx.Response.Header
	header.SetStatusCode(r.status)
	for i := range r.header {
		if line := &r.header[i]; line.added {
			header.Add(line.name, line.value)
		} else {
			header.SetCanonical(nocopy.Bytes(line.name), nocopy.Bytes(line.value))
		}
	}
	if r.body != nil {
		ctx.Response.SetBodyRaw(r.body)
	}
	if r.close {
		ctx.SetConnectionClose()
	}
}

// refuseUnreadable answers what fasthttp could not parse, or would not hold.
func (s *Server) refuseUnreadable(ctx *fasthttp.RequestCtx, err error) {
	status := http.StatusBadRequest
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		status = http.StatusRequestHeaderFieldsTooLarge
	} else if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		status = http.StatusRequestTimeout
	} else if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		status = http.StatusRequestEntityTooLarge
	}
	var r response
	s.refuseOutright(&r, status)
	sendFast(ctx, &r)
}

// fastHeaders reads fasthttp's buffers in place. As one pointer, it fits an interface without an allocation.
type fastHeaders struct{ *fasthttp.RequestHeader }

func (h fastHeaders) Get(name string) string {
	switch name {
	case "User-Agent":
		return nocopy.String(h.UserAgent())
	case "Accept-Language", "Referer", "Sec-Ch-Ua", "Sec-Ch-Ua-Mobile", "Sec-Ch-Ua-Platform", "Sec-Ch-Ua-Form-Factors":
		return h.peek(name) // every click reads these, and Peek would copy and recase each name
	}
	if strings.EqualFold(name, "Cookie") {
		if lines := h.PeekAll("Cookie"); len(lines) > 1 {
			return withoutConsoleCookies(string(bytes.Join(lines, []byte("; "))))
		}
		return withoutConsoleCookies(nocopy.String(h.Peek("Cookie")))
	}
	return nocopy.String(h.Peek(name))
}

func (h fastHeaders) peek(name string) string {
	return nocopy.String(h.PeekCanonical(nocopy.Bytes(name)))
}

func (h fastHeaders) appendLines(lines []string, name string) []string {
	for _, line := range h.PeekAll(name) {
		lines = append(lines, nocopy.String(line))
	}
	return lines
}

// connectionLog drops fasthttp's arguments, which hold visitors' addresses.
type connectionLog struct{ *Server }

func (l connectionLog) Printf(format string, _ ...any) {
	if !strings.HasPrefix(format, "error when serving connection") {
		l.logConnection.Do(func() { l.host.Log.Warn("HTTP server", "message", format) })
	}
}
