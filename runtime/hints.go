package runtime

import (
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/turnout-edge/turnout/rules"
)

// hints records which signs of a misconfigured proxy have been logged. Each is logged once.
type hints struct{ proxy, hostHeader, forwardedFor atomic.Bool }

// hintAtProxy logs if an untrusted peer on the local network looks like a proxy.
func (s *Server) hintAtProxy(x *exchange, peer netip.Addr) {
	local := peer.IsPrivate() || peer.IsLoopback()
	if !local || s.hinted.proxy.Load() {
		return
	}
	sent := func(name string) bool { return name != "" && x.headers.Get(name) != "" }
	usual := [...]string{forwardedFor, forwardedHost, forwarded, realIP, s.host.HostHeader}
	looksLikeProxy := slices.ContainsFunc(usual[:], sent) || slices.ContainsFunc(s.host.proxyHeaders, sent)
	if looksLikeProxy && !s.hinted.proxy.Swap(true) {
		network, _ := peer.Prefix(min(peer.BitLen()-8, 48))
		s.host.Log.Warn(
			"ignoring the forwarding headers of a private peer; if it is your proxy, add --trusted-proxy " + network.String(),
		)
	}
}

// hintAtHostHeader logs if a trusted proxy seems to have replaced the visitor's host with its own.
// A proxy does that to every request, so only a connection's first is looked at.
func (s *Server) hintAtHostHeader(x *exchange) {
	if !x.firstOnConnection || s.hinted.hostHeader.Load() {
		return
	}
	original := x.headers.peek(forwardedHost)
	if original == "" || original == x.host || rules.CanonicalHost(original) == rules.CanonicalHost(x.host) {
		return
	}
	if !s.hinted.hostHeader.Swap(true) {
		s.host.Log.Warn("ignoring an X-Forwarded-Host that differs from Host, so links with a domain may not be found; " +
			"have your proxy pass Host on or, if it sets that header itself, add --host-header X-Forwarded-Host")
	}
}

// hintAtForwardedFor logs if a trusted proxy names the visitor only in a header that is not read.
func (s *Server) hintAtForwardedFor(x *exchange) {
	if s.hinted.forwardedFor.Load() {
		return
	}
	for _, name := range [...]string{forwarded, realIP} {
		if x.headers.peek(name) != "" && !s.hinted.forwardedFor.Swap(true) {
			s.host.Log.Warn("every visitor seems to have the proxy's address; have your proxy send X-Forwarded-For",
				"ignored", name)
		}
	}
}
