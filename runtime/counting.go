package runtime

import (
	"net/http"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// isClick reports whether an answer of some kind to this request is to be recorded.
func (s *Server) isClick(x *exchange, kind rules.Kind) bool {
	counts := kind != rules.BodyPage && kind != rules.NotFound && kind != rules.Failure
	return counts && len(s.queues) > 0 && x.method != http.MethodHead && !isSiteFile(&x.request)
}

func isSiteFile(r *rules.Request) bool { return visitor.IsSiteFile(strings.TrimPrefix(r.Path, "/")) }

func (s *Server) click(x *exchange, d *rules.Decision) {
	click := x.encoder.Encode(x.evaluator, &x.request, d)
	if x.handshake == nil {
		s.record(click)
		return
	}
	// Anyone on the path can replay early data, but only the visitor can complete the handshake.
	kept := slices.Clone(click)
	x.handshake.Then(func() { s.record(kept) })
}

func (s *Server) record(click clicks.Batch) {
	for _, queue := range s.queues {
		queue.Add(click)
	}
}

// declinePreload holds the answer back. A browser that had it would use it for
// the real visit, which the server would then never see. Any error makes it ask
// again; a 503 would look like an outage to a load balancer.
func declinePreload(x *exchange) { x.response.refuse(http.StatusPreconditionFailed) }
