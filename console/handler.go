package console

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules"
)

const (
	maxVisit = 64 << 10
	// patience is how long ClickHouse and the origin have to answer.
	patience = 20 * time.Second
)

//go:embed page
var page embed.FS

// IsLoopback reports whether a host, without its port, can only be this machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || err == nil && addr.IsLoopback()
}

// Handler serves the page and what it asks for.
func (p *Playground) Handler() http.Handler {
	files, _ := fs.Sub(page, "page") // it fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /api/state", p.serveState)
	mux.HandleFunc("GET /api/inputs", func(w http.ResponseWriter, _ *http.Request) { reply(w, p.inputs()) })
	mux.HandleFunc("GET /api/links", p.serveLinks)
	mux.HandleFunc("POST /api/visit", p.serveVisit)
	if p.Traffic != nil {
		mux.HandleFunc("GET /api/traffic", func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), patience)
			defer cancel()
			found, err := p.shares(ctx, r.FormValue("link"))
			replyOrFail(w, found, err)
		})
	}
	if p.origin != nil {
		mux.HandleFunc("GET /api/history", func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), patience)
			defer cancel()
			found, err := p.history(ctx, r.FormValue("link"))
			replyOrFail(w, found, err)
		})
	}
	return guard(mux)
}

// guard keeps other sites from reading the links through the user's browser.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy",
			"default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case !IsLoopback(rules.CanonicalHost(r.Host)):
			// Any site can point its own name at 127.0.0.1.
			http.Error(w, "the playground answers only as localhost or a loopback address", http.StatusForbidden)
		case r.URL.Path != "/" && isFromAnotherSite(r):
			// The page itself holds no links, and a shared URL may be followed from anywhere.
			http.Error(w, "the playground answers only its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isFromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	origin := r.Header.Get("Origin")
	return site == "cross-site" || site == "same-site" || origin != "" && origin != "http://"+r.Host
}

func (p *Playground) serveState(w http.ResponseWriter, _ *http.Request) {
	reply(w, struct {
		*snapshot
		HasTraffic bool `json:"hasTraffic"`
		HasHistory bool `json:"hasHistory"`
	}{p.current.Load(), p.Traffic != nil, p.origin != nil})
}

func (p *Playground) serveLinks(w http.ResponseWriter, r *http.Request) {
	reply(w, p.current.Load().list(strings.TrimSpace(r.FormValue("q")), r.FormValue("chosen")))
}

func (p *Playground) serveVisit(w http.ResponseWriter, r *http.Request) {
	var v visit
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxVisit)).Decode(&v) != nil {
		const message = "this visitor cannot be read; with the pasted headers, one takes at most 64 KiB"
		http.Error(w, message, http.StatusBadRequest)
		return
	}
	result, err := p.try(v)
	if err != nil {
		result = answer{Problem: err.Error(), Shared: v.withoutHeaders()}
	}
	reply(w, result)
}

func reply[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the page has gone
}

func replyOrFail[T any](w http.ResponseWriter, value T, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	reply(w, value)
}
