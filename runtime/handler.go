package runtime

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/rules"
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
	s.answer(x, &decision)
	s.noteMissing(&x.request, &decision)
	x.response.close = s.stopping.Load()
	s.metrics.observe(x.response.status, tier, time.Since(x.received))
}

// answer takes a decision through whatever may stand before it, and then gives it. Each step that returns false has answered.
func (s *Server) answer(x *exchange, d *rules.Decision) {
	if !s.awaitHandshake(x, d) {
		return
	}
	limited := d.MaxVisits() > 0
	if limited {
		s.checkVisitsLeft(x, d)
	}
	if !s.host.passwords && d.NeedsPassword() {
		d.Err = errNoPasswordGate
	}
	if d.Kind().Guarded() && !s.passGates(x, d) {
		return
	}
	if limited && d.SpendsVisit() && !s.spendVisit(x, d) {
		return
	}
	kind := d.Kind()
	isClick := s.isClick(x, kind)
	if isClick && visitor.IsPreload(x.headers.peek) {
		declinePreload(x)
		return
	}
	s.write(x, d, kind)
	if isClick {
		s.click(x, d)
	}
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
