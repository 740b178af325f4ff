package runtime

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

// write makes the response to a decision of any kind.
func (s *Server) write(x *exchange, d *rules.Decision, kind rules.Kind) {
	r := &x.response
	if text, contentType := d.Body(); contentType != "" && kind != rules.Failure {
		writeBody(x, d, text, contentType)
		return
	}
	switch kind {
	case rules.Redirect:
		s.writeRedirect(r, d)
	case rules.CardPage:
		r.page(d.Status, cardOf(d, &x.request))
	case rules.OpenPage:
		r.set("Referrer-Policy", "no-referrer")
		r.page(d.Status, page.Open(d.Open, d.Location))
	case rules.JSONAnswer:
		body, _ := json.Marshal(map[string]string{"to": d.Location}) // text always marshals
		r.text(d.Status, body, "application/json", sandbox)
	case rules.Refusal:
		r.refuse(d.Status)
	case rules.NotFound:
		if d.NotStarted() {
			r.page(d.Status, notStarted)
		} else {
			r.refuse(d.Status)
		}
	default:
		s.noteFailure(d)
		r.refuse(http.StatusServiceUnavailable)
	}
}

func (s *Server) writeRedirect(r *response, d *rules.Decision) {
	r.status = d.Status
	r.set("Location", d.Location)
	if d.Status != http.StatusMovedPermanently && d.Status != http.StatusPermanentRedirect {
		r.set("Cache-Control", uncached)
		return
	}
	r.set("Cache-Control", s.permanent)
	if d.Link != nil && (d.Link.Plan().App || d.Link.Plan().Card != 0) {
		r.add("Vary", "Accept, User-Agent")
	}
}

// writeBody sends what a link's author wrote.
func writeBody(x *exchange, d *rules.Decision, text, contentType string) {
	status := d.Status
	toBrowser := strings.Contains(x.headers.peek("Accept"), "text/html")
	if toBrowser && status != http.StatusOK && strings.HasPrefix(contentType, "text/plain") {
		x.response.page(status, page.Message(wordings[status].title, text)) // a phone shows plain text tiny
		return
	}
	x.response.text(status, nocopy.Bytes(text), contentType, sandbox)
	// Back cannot post the password again, so it needs the browser's own copy. No other request gets that.
	if toBrowser && x.method == http.MethodPost && !isLimited(d) {
		x.response.set("Cache-Control", "private, no-cache")
	}
}

// sandbox is the policy of what authors wrote: it runs no script on the link's domain.
const sandbox = "sandbox"

func cardOf(d *rules.Decision, r *rules.Request) []byte {
	card, _ := d.Link.Card()
	shortURL := strings.TrimSuffix("https://"+r.Host+r.Path+"?"+r.Query, "?")
	if d.NeedsPassword() || d.MaxVisits() > 0 {
		return page.Card(card, shortURL, "")
	}
	return page.Card(card, shortURL, d.Location)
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
