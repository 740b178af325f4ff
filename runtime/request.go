package runtime

import (
	"bytes"
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules/visitor/proxy"
)

// The headers of proxies, in fasthttp's canonical case.
const (
	forwardedFor  = "X-Forwarded-For"
	forwardedHost = "X-Forwarded-Host"
	forwarded     = "Forwarded"
	realIP        = "X-Real-Ip"
)

// headers reads fasthttp's buffers in place.
type headers struct{ *fasthttp.RequestHeader }

func (h *headers) Get(name string) string {
	switch name {
	case "User-Agent":
		return nocopy.String(h.UserAgent())
	case "Accept-Language", "Referer", "Sec-Ch-Ua", "Sec-Ch-Ua-Mobile", "Sec-Ch-Ua-Platform", "Sec-Ch-Ua-Form-Factors":
		// Every click reads these, and Peek would copy and recase each name.
		return nocopy.String(h.PeekCanonical(nocopy.Bytes(name)))
	case "Cookie":
		if lines := h.PeekAll(name); len(lines) > 1 {
			return string(bytes.Join(lines, []byte("; ")))
		}
	}
	return nocopy.String(h.Peek(name))
}

// read fills in the worker's request. The path and query stay as they were
// sent: fasthttp's own Path decodes and collapses them.
func (s *Server) read(ctx *fasthttp.RequestCtx, w *worker) {
	r := &w.request
	w.headers.RequestHeader = &ctx.Request.Header
	if target := nocopy.String(ctx.Request.Header.RequestURI()); strings.HasPrefix(target, "/") {
		target, _, _ = strings.Cut(target, "#")
		r.Host = nocopy.String(ctx.Request.Header.Host())
		r.Path, r.Query, _ = strings.Cut(target, "?")
	} else {
		uri := ctx.URI()
		r.Host = nocopy.String(uri.Host())
		r.Path = nocopy.String(uri.PathOriginal())
		r.Query = nocopy.String(uri.QueryString())
	}
	r.Now = ctx.Time()
	if s.host.ownClock {
		r.Now = s.host.Now()
	}
	r.IP, r.Proxied = s.visitor(ctx)
	if r.Proxied {
		r.Host = s.proxiedHost(ctx, r.Host)
	}
}

// proxiedHost returns the host that a trusted proxy's visitor asked for. Of several
// it takes the last, which is the proxy's own word: the visitor may have sent the others.
func (s *Server) proxiedHost(ctx *fasthttp.RequestCtx, host string) string {
	if s.host.HostHeader == "" {
		s.hintAtHostHeader(ctx, host)
		return host
	}
	lines := ctx.Request.Header.PeekAll(s.host.HostHeader)
	if len(lines) == 0 {
		return host
	}
	line := nocopy.String(lines[len(lines)-1])
	last := line[strings.LastIndexByte(line, ',')+1:]
	return cmp.Or(strings.TrimSpace(last), host)
}

// visitor returns the rightmost hop that is not a trusted proxy, and whether the
// peer is one.
func (s *Server) visitor(ctx *fasthttp.RequestCtx) (addr netip.Addr, proxied bool) {
	if peer, ok := ctx.RemoteAddr().(*net.TCPAddr); ok {
		addr, _ = netip.AddrFromSlice(peer.IP)
		addr = addr.Unmap()
	}
	trusted := proxy.Trusted(s.host.TrustedProxies)
	if !trusted.Has(addr) {
		s.hintAtProxy(ctx, addr)
		return addr, false
	}
	lines := ctx.Request.Header.PeekAll(forwardedFor)
	if len(lines) == 0 {
		s.hintAtForwardedFor(ctx)
	}
	for _, line := range slices.Backward(lines) {
		var found bool
		addr, found = trusted.Visitor(addr, nocopy.String(line))
		if found {
			break
		}
	}
	return addr, true
}
