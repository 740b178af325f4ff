package runtime

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// handle is the whole life of a request, whichever transport has carried it.
func (s *Server) handle(x *exchange) {
	defer s.recoverPanic(x)
	s.classify(x)
	s.offerHTTP3(x)
	if s.answerPreflight(x) || s.answerChallenge(x) {
		s.metrics.count(x.response.status)
		return
	}
	decision, tier := s.links.Decide(x.evaluator, &x.request)
	if !s.host.passwords && decision.NeedsPassword() {
		decision.Err = errNoPasswordGate
	}
	kind := decision.Kind()
	isClick := s.isClick(x, kind)
	switch {
	case !s.awaitHandshake(x, &decision): // the request was a replay
	case kind.Guarded() && !s.passGates(x, &decision): // a gate has answered
	case isClick && visitor.IsPreload(x.headers.peek):
		declinePreload(x)
	default:
		s.write(x, &decision, kind)
		if isClick {
			s.click(x, &decision)
		}
	}
	s.noteMissing(&x.request, &decision)
	x.response.close = s.stopping.Load()
	s.metrics.observe(x.response.status, tier, time.Since(x.received))
}

// recoverPanic makes a panic cost one request. The state that it may have left broken is not reused.
func (s *Server) recoverPanic(x *exchange) {
	cause := recover()
	if cause == nil {
		return
	}
	s.metrics.panics.Inc()
	s.logFailure.Do(func() {
		s.host.Log.Error("a request panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	})
	x.evaluator = s.host.Compiler.NewEvaluator()
	x.encoder = clicks.NewEncoder(s.host.Compiler)
	s.refuseOutright(&x.response, http.StatusServiceUnavailable)
}

// refuseOutright answers a request that cannot go through handle, or not to its end.
func (s *Server) refuseOutright(r *response, status int) {
	s.metrics.count(status)
	r.reset()
	r.refuse(status)
}
