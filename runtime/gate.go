package runtime

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

// Gate stands between a decision and its answer.
type Gate interface {
	// Check returns the answer to give instead, or nil to let the visitor
	// through. It runs for every redirect and page, concurrently. An answer is no click.
	Check(v *Visit) *Answer
}

// PasswordGate is the Gate that guards links with a password_hash.
// A server without one refuses those links.
type PasswordGate interface {
	Gate
	GuardsPasswords()
}

// Visit is a request that is about to get a redirect or a page. It, and its strings, are
// valid only during Check.
type Visit struct {
	Method   string
	Request  *rules.Request
	Decision rules.Decision
	Body     []byte

	seeOther bool
}

// Form returns the fields of a posted, URL-encoded form.
func (v *Visit) Form() url.Values {
	fields, _ := url.ParseQuery(string(v.Body)) // the sound fields are still returned
	return fields
}

// SeeOther says that the gate has used the posted form. The redirect is then a
// 303, so that the browser neither posts the form on nor remembers the answer.
// A page is sent as the answer to the POST itself.
func (v *Visit) SeeOther() { v.seeOther = true }

// Answer is a gate's response. It is never cached, and is HTML unless Header
// says otherwise.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// passGates takes the visitor through the gates, and checks the request's method.
// If it returns false, it has written the response.
func (s *Server) passGates(x *exchange, d *rules.Decision) bool {
	if s.sendToHTTPS(x, d) {
		return false
	}
	x.visit = Visit{Method: x.method, Request: &x.request, Decision: *d, Body: x.body}
	for _, gate := range s.host.gates {
		if answer := gate.Check(&x.visit); answer != nil {
			answer.writeTo(&x.response)
			return false
		}
	}
	keepsMethod := d.Status == http.StatusTemporaryRedirect || d.Status == http.StatusPermanentRedirect
	switch method := x.visit.Method; {
	// The form is also posted to a link whose password was removed while it was open.
	case x.visit.seeOther || x.postedForm || method == http.MethodPost && isLimited(d) && !keepsMethod:
		if d.Kind() == rules.Redirect {
			d.Status = http.StatusSeeOther
		}
	case method == http.MethodGet || method == http.MethodHead:
	case keepsMethod:
	case method == http.MethodOptions:
		x.response.status = http.StatusNoContent
		x.response.set("Allow", allowedMethods+", OPTIONS")
		return false
	default:
		x.response.refuse(http.StatusMethodNotAllowed)
		return false
	}
	return true
}

func (a *Answer) writeTo(r *response) {
	r.status = cmp.Or(a.Status, http.StatusOK)
	if a.Header.Get("Content-Type") == "" {
		r.set("Content-Type", page.ContentType)
	}
	for name, values := range a.Header {
		for _, value := range values {
			r.add(name, value)
		}
	}
	r.set("Cache-Control", uncached)
	r.body = bytes.Clone(a.Body)
}
