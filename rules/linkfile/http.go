package linkfile

import (
	"net/http"
	"net/netip"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// DecideHTTP answers a request of net/http for the present time, with its host,
// path, query, headers and address. As in turnout serve, X-Forwarded-For counts
// only from a proxy on the same machine.
//
// If the Decision's NeedsPassword is true, ask for one and call its Unlock. To have
// passwords, clicks and other proxies handled for you, use runtime.NewHandler.
func (s *Set) DecideHTTP(r *http.Request) rules.Decision {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the address stays unknown on a Unix socket
	request := rules.Request{
		Host: r.Host, Path: r.URL.EscapedPath(), Query: r.URL.RawQuery, Headers: r.Header, IP: peer.Addr().Unmap(),
	}
	request.Proxied = visitor.LocalProxies.Has(request.IP)
	if request.Proxied {
		request.IP, _ = visitor.LocalProxies.Visitor(request.IP, strings.Join(r.Header.Values("X-Forwarded-For"), ","))
	}
	return s.Decide(request)
}
