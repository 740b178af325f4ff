package console

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// IsLoopback reports whether a host, without its port, can only be this machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || err == nil && addr.IsLoopback()
}

// guard keeps other sites from using the pages through the user's browser. They may only lead to the open paths.
func guard(next http.Handler, open ...string) http.Handler {
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set(
			"Content-Security-Policy",
			"default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'",
		)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if !slices.Contains(open, r.URL.Path) && isFromAnotherSite(r) {
			http.Error(w, "this answers only its own pages", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}))
}

// isFromAnotherSite also judges reads, which CrossOriginProtection lets pass.
func isFromAnotherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	return origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host
}

// onlyLoopback is for pages without a sign-in. Any site can point its own name at 127.0.0.1.
func onlyLoopback(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !IsLoopback(rules.CanonicalHost(r.Host)) {
			http.Error(w, "the playground answers only as localhost or a loopback address", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
