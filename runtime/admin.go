package runtime

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime/admin"
)

func (s *Server) adminRoutes() http.Handler {
	mux := admin.NewMux(s.host.Metrics, s.readiness)
	mux.HandleFunc("GET /ask", s.ask)
	mux.HandleFunc("GET /missing", s.listMissing)
	return mux
}

// readiness fails only while the server is starting or stopping. An outage of Redis or the origin hits
// every POP at once, and taking them all out would turn it into a total one.
func (s *Server) readiness() (string, bool) {
	if s.stopping.Load() {
		return "stopping", false
	}
	for _, loading := range s.host.loading {
		if loading() {
			return "loading links", false
		}
	}
	var degraded []string
	for _, state := range s.host.states {
		if text := state(); text != "" {
			degraded = append(degraded, text)
		}
	}
	if degraded != nil {
		return "degraded: " + strings.Join(degraded, "; "), true
	}
	return "ready", true
}

// ask tells Caddy's on-demand TLS whether to get a certificate. Links without a
// domain do not count, or anyone could point names at the POP and spend its quota.
func (s *Server) ask(w http.ResponseWriter, r *http.Request) {
	if !s.links.HasDomain(rules.CanonicalHost(r.URL.Query().Get("domain"))) {
		http.Error(w, "no link has this domain", http.StatusNotFound)
		return
	}
	fmt.Fprintln(w, "ok")
}
