package runtime

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
)

// worker is the reusable state of one request in flight.
type worker struct {
	evaluator *rules.Evaluator
	encoder   *clicks.Encoder
	request   rules.Request
	headers   headers
	visit     Visit
	// postedForm is set if the request is the password form.
	postedForm bool
}

func newWorker(host *Host) *worker {
	w := &worker{evaluator: host.Compiler.NewEvaluator(), encoder: clicks.NewEncoder(host.Compiler)}
	w.request = rules.Request{POP: host.POP, Headers: &w.headers}
	return w
}

// handle is the whole life of a request: read it, decide, answer, click.
func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	defer s.recoverPanic(ctx)
	if s.allowOrigin(ctx) {
		s.metrics.count(http.StatusNoContent)
		return
	}
	w := s.workers.Get().(*worker)
	w.postedForm = readForm(ctx)
	s.read(ctx, w)
	if s.answerChallenge(ctx, &w.request) {
		s.workers.Put(w)
		s.metrics.count(http.StatusOK)
		return
	}
	decision, tier := s.links.Decide(w.evaluator, &w.request)
	if s.answer(ctx, w, &decision) {
		s.click(ctx, w, &decision)
	}
	s.noteMissing(&w.request, &decision)
	s.workers.Put(w)
	if s.stopping.Load() {
		ctx.SetConnectionClose()
	}
	s.metrics.observe(ctx.Response.StatusCode(), tier, time.Since(ctx.Time()))
}

func (s *Server) noteFailure(d *rules.Decision) {
	if d.Link == nil {
		if _, uncompiled := errors.AsType[rules.Problems](d.Err); uncompiled {
			s.metrics.failed.Inc()
		}
		s.logFailure.Do(func() { s.host.Log.Error("a link cannot be looked up", "error", d.Err) })
		return
	}
	s.metrics.failed.Inc()
	link, cause := d.Link, d.Err
	s.logFailure.Do(func() {
		message := cause.Error()
		if run, ok := errors.AsType[condition.RunError](cause); ok {
			message = run.Redacted()
		}
		s.host.Log.Error("a link cannot be evaluated", "link", link.String(), "error", message)
	})
}

// recoverPanic makes a panic cost one request. Its worker is not reused.
func (s *Server) recoverPanic(ctx *fasthttp.RequestCtx) {
	cause := recover()
	if cause == nil {
		return
	}
	s.metrics.panics.Inc()
	s.metrics.count(http.StatusServiceUnavailable)
	s.logFailure.Do(func() {
		s.host.Log.Error("a request panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	})
	ctx.Response.Reset()
	refuse(ctx, http.StatusServiceUnavailable)
}
