package runtime

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

// The headers of proxies, in their canonical spelling.
const (
	forwardedFor  = "X-Forwarded-For"
	forwardedHost = "X-Forwarded-Host"
	forwarded     = "Forwarded"
	realIP        = "X-Real-Ip"
)

// classify works out the request that rules see: who is asking, for what, and when.
func (s *Server) classify(x *exchange) {
	r := &x.request
	r.Host = x.host
	r.Path = x.path
	r.Query = x.query
	r.Headers = x.headers
	r.Now = x.received
	if s.host.ownClock {
		r.Now = s.host.Now()
	}
	r.IP, r.Proxied = s.visitorAddr(x)
	if r.Proxied {
		r.Host = s.proxiedHost(x)
	}
	x.postedForm = x.method == http.MethodPost && readForm(x)
}

// readForm reports whether the body is one of our forms. Rules then see the
// referrer with which the visitor came to the form.
func readForm(x *exchange) bool {
	referrer, isForm := page.ReadForm(x.body)
	if isForm && referrer != "" {
		x.request.Headers = withReferrer{x.headers, referrer}
	}
	return isForm
}

type withReferrer struct {
	rules.Headers
	referrer string
}

func (h withReferrer) Get(name string) string {
	if strings.EqualFold(name, "Referer") {
		return h.referrer
	}
	return h.Headers.Get(name)
}

// proxiedHost returns the host that a trusted proxy's visitor asked for. Of several
// it takes the last, which is the proxy's own word: the visitor may have sent the others.
func (s *Server) proxiedHost(x *exchange) string {
	if s.host.HostHeader == "" {
		s.hintAtHostHeader(x)
		return x.host
	}
	lines := x.linesOf(s.host.HostHeader)
	if len(lines) == 0 {
		return x.host
	}
	line := lines[len(lines)-1]
	last := line[strings.LastIndexByte(line, ',')+1:]
	return cmp.Or(strings.TrimSpace(last), x.host)
}

// visitorAddr returns the rightmost hop that is not a trusted proxy, and whether the
// peer is one.
func (s *Server) visitorAddr(x *exchange) (addr netip.Addr, proxied bool) {
	addr = x.peer.Unmap()
	trusted := visitor.Proxies(s.host.TrustedProxies)
	if !trusted.Has(addr) {
		s.hintAtProxy(x, addr)
		return addr, false
	}
	lines := x.linesOf(forwardedFor)
	if len(lines) == 0 {
		s.hintAtForwardedFor(x)
	}
	for _, line := range slices.Backward(lines) {
		var found bool
		addr, found = trusted.Visitor(addr, line)
		if found {
			break
		}
	}
	return addr, true
}

// withoutConsoleCookies keeps a sign-in from rules and plugins. Browsers send a cookie to every port of its
// host, so a link could otherwise hand its visitor's session to the link's author.
func withoutConsoleCookies(line string) string {
	if !strings.Contains(line, origin.ConsoleCookiePrefix) {
		return line
	}
	others := slices.DeleteFunc(strings.Split(line, ";"), func(cookie string) bool {
		return strings.Contains(cookie, origin.ConsoleCookiePrefix)
	})
	return strings.TrimSpace(strings.Join(others, ";"))
}
