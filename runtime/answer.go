package runtime

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

// answer writes the response to a decision of any kind, and reports whether it
// counts as a click.
func (s *Server) answer(ctx *fasthttp.RequestCtx, w *worker, d *rules.Decision) (clicked bool) {
	if !s.host.passwords && d.NeedsPassword() {
		d.Err = errNoPasswordGate
	}
	kind := d.Kind()
	if kind.Guarded() && !s.admit(ctx, w, d) {
		return false
	}
	if text, contentType := d.Body(); contentType != "" && kind != rules.Failure {
		sendBody(ctx, d.Status, text, contentType)
		return kind == rules.Refusal
	}
	switch kind {
	case rules.Redirect:
		s.redirect(ctx, d)
	case rules.CardPage:
		sendPage(ctx, d.Status, cardOf(d, &w.request))
	case rules.OpenPage:
		setHeader(ctx, "Referrer-Policy", "no-referrer")
		sendPage(ctx, d.Status, page.Open(d.Open, d.Location))
	case rules.JSONAnswer:
		body, _ := json.Marshal(map[string]string{"to": d.Location}) // text always marshals
		sendText(ctx, d.Status, body, "application/json", sandbox)
	case rules.Refusal:
		refuse(ctx, d.Status)
	case rules.NotFound:
		if d.NotStarted() {
			sendPage(ctx, d.Status, notStarted)
		} else {
			refuse(ctx, d.Status)
		}
		return false
	default:
		s.noteFailure(d)
		refuse(ctx, http.StatusServiceUnavailable)
		return false
	}
	return true
}

// sandbox is the policy of what authors wrote: it runs no script on the link's domain.
const sandbox = "sandbox"

func cardOf(d *rules.Decision, r *rules.Request) []byte {
	card, _ := d.Link.Card()
	shortURL := strings.TrimSuffix("https://"+r.Host+r.Path+"?"+r.Query, "?")
	if d.NeedsPassword() {
		return page.Card(card, shortURL, "")
	}
	return page.Card(card, shortURL, d.Location)
}

// admit takes the visitor through the gates, and checks the request's method.
// If it returns false, it has written the response.
func (s *Server) admit(ctx *fasthttp.RequestCtx, w *worker, d *rules.Decision) bool {
	if s.sendToHTTPS(ctx, &w.request, d) {
		return false
	}
	w.visit = Visit{Method: nocopy.String(ctx.Method()), Request: &w.request, Decision: *d, Body: ctx.Request.Body()}
	for _, gate := range s.host.gates {
		if answer := gate.Check(&w.visit); answer != nil {
			send(ctx, answer)
			return false
		}
	}
	switch method := w.visit.Method; {
	// The form is also posted to a link whose password was removed while it was open.
	case w.visit.seeOther || w.postedForm:
		if d.Kind() == rules.Redirect {
			d.Status = http.StatusSeeOther
		}
	case method == http.MethodGet || method == http.MethodHead:
	case d.Status == http.StatusTemporaryRedirect || d.Status == http.StatusPermanentRedirect: // these keep any method
	case method == http.MethodOptions:
		ctx.SetStatusCode(http.StatusNoContent)
		setHeader(ctx, "Allow", allowedMethods+", OPTIONS")
		return false
	default:
		refuse(ctx, http.StatusMethodNotAllowed)
		return false
	}
	return true
}

// readForm reports whether the request is the password form, posted. Rules then
// see the referrer with which the visitor came to the form.
func readForm(ctx *fasthttp.RequestCtx) bool {
	if !ctx.IsPost() {
		return false
	}
	referrer, isForm := page.ReadForm(ctx.Request.Body())
	if isForm && referrer != "" {
		ctx.Request.Header.Set("Referer", referrer)
	}
	return isForm
}
