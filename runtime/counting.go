package runtime

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/preload"
	"github.com/turnout-edge/turnout/rules/visitor/sitefile"
	"github.com/turnout-edge/turnout/runtime/internal/missing"
)

// click records the visit that has just been answered, unless no person made it.
func (s *Server) click(ctx *fasthttp.RequestCtx, w *worker, d *rules.Decision) {
	if len(s.queues) == 0 || ctx.IsHead() || isSiteFile(&w.request) {
		return
	}
	if isPreload(&ctx.Request.Header) {
		s.declinePreload(ctx)
		return
	}
	click := w.encoder.Encode(w.evaluator, &w.request, d)
	for _, queue := range s.queues {
		queue.Add(click)
	}
}

func isSiteFile(r *rules.Request) bool { return sitefile.Is(strings.TrimPrefix(r.Path, "/")) }

func isPreload(header *fasthttp.RequestHeader) bool {
	return preload.Is(func(name string) string { return nocopy.String(header.PeekCanonical(nocopy.Bytes(name))) })
}

// declinePreload takes the answer back. A browser that had it would use it for
// the real visit, which the server would then never see. Any error makes it ask
// again; a 503 would look like an outage to a load balancer.
func (s *Server) declinePreload(ctx *fasthttp.RequestCtx) {
	ctx.Response.Header.Del("Location")
	refuse(ctx, http.StatusPreconditionFailed)
}

// noteMissing counts the request's path if no link but not_found has it.
func (s *Server) noteMissing(r *rules.Request, d *rules.Decision) {
	found := d.Link != nil && d.Link.Slug() != rules.NotFoundSlug
	if found || d.Err != nil || isSiteFile(r) {
		return
	}
	domain := rules.CanonicalHost(r.Host)
	if !s.links.HasDomain(domain) {
		domain = ""
	}
	s.missing.Add(domain, r.Path)
}

func (s *Server) listMissing(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	list := map[string][]missing.Row{"paths": s.missing.Rows()}
	_ = json.NewEncoder(w).Encode(list) // fails only if the client has left
}
