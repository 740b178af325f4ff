package runtime

import (
	"bytes"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

const (
	uncached       = "private, no-store"
	allowedMethods = "GET, HEAD"
)

// wordings has the heading and the text of each refusal's page.
var wordings = map[int]struct{ title, text string }{
	http.StatusBadRequest: {"Bad request", "This request could not be read."},
	http.StatusForbidden:  {"Not allowed", "This link is not open to you."},
	http.StatusNotFound: {
		"Link not found",
		"There is no link at this address. Check it for typing mistakes.",
	},
	http.StatusMethodNotAllowed:      {"Method not allowed", "This link can only be opened, with GET or HEAD."},
	http.StatusRequestTimeout:        {"Request timed out", "The request took more than 10 seconds to arrive."},
	http.StatusPreconditionFailed:    {"Not loaded in advance", "Reload this page to follow the link."},
	http.StatusGone:                  {"Link expired", "This link is no longer available."},
	http.StatusRequestEntityTooLarge: {"Request too large", "A request's body is at most 64 KiB."},
	http.StatusRequestURITooLong:     {"Address too long", "This address is too long to be looked up."},
	http.StatusRequestHeaderFieldsTooLarge: {
		"Request too large", "A request's line and headers are at most 32 KiB. Clearing this site's cookies may help.",
	},
	http.StatusUnavailableForLegalReasons: {
		"Not available here", "For legal reasons, this link is not available where you are.",
	},
	http.StatusServiceUnavailable: {"Try again shortly", "This link is unavailable for the moment."},
}

var refusals = func() map[int][]byte {
	pages := map[int][]byte{}
	for status, wording := range wordings {
		pages[status] = page.Message(wording.title, wording.text)
	}
	return pages
}()

var notStarted = page.Message("Not available yet", "This link has not started yet. Try it again later.")

func isRedirect(status int) bool {
	return status >= 301 && status <= 303 || status == 307 || status == 308
}

// redirect sets Location itself, because fasthttp's Redirect rewrites URLs.
func (s *Server) redirect(ctx *fasthttp.RequestCtx, d *rules.Decision) {
	ctx.SetStatusCode(d.Status)
	setHeader(ctx, "Location", d.Location)
	if d.Status != http.StatusMovedPermanently && d.Status != http.StatusPermanentRedirect {
		setHeader(ctx, "Cache-Control", uncached)
		return
	}
	setHeader(ctx, "Cache-Control", s.permanent)
	if d.Link != nil && (plan.Of(d.Link).App || plan.Of(d.Link).Card != 0) {
		ctx.Response.Header.Add("Vary", "Accept, User-Agent")
	}
}

func refuse(ctx *fasthttp.RequestCtx, status int) {
	switch status {
	case http.StatusServiceUnavailable:
		ctx.Response.Header.Set("Retry-After", "2")
	case http.StatusMethodNotAllowed:
		ctx.Response.Header.Set("Allow", allowedMethods)
	}
	sendPage(ctx, status, refusals[status])
}

// sendBody sends what a link's author wrote.
func sendBody(ctx *fasthttp.RequestCtx, status int, text, contentType string) {
	toBrowser := bytes.Contains(ctx.Request.Header.Peek("Accept"), []byte("text/html"))
	if toBrowser && status != http.StatusOK && strings.HasPrefix(contentType, "text/plain") {
		sendPage(ctx, status, page.Message(wordings[status].title, text)) // a phone shows plain text tiny
		return
	}
	sendText(ctx, status, nocopy.Bytes(text), contentType, sandbox)
	// Back cannot post the password again, so it needs the browser's own copy. No other request gets that.
	if toBrowser && ctx.IsPost() {
		setHeader(ctx, "Cache-Control", "private, no-cache")
	}
}

// sendPage sends one of Turnout's own pages.
func sendPage(ctx *fasthttp.RequestCtx, status int, body []byte) {
	sendText(ctx, status, body, page.ContentType, page.Policy)
}

// sendText sends a body that is never changed afterwards. A browser may neither
// guess its type, nor run more of it than the policy allows.
func sendText(ctx *fasthttp.RequestCtx, status int, body []byte, contentType, policy string) {
	header := &ctx.Response.Header
	header.SetStatusCode(status)
	header.SetContentType(contentType)
	setHeader(ctx, "Cache-Control", uncached)
	setHeader(ctx, "Content-Security-Policy", policy)
	setHeader(ctx, "X-Content-Type-Options", "nosniff")
	ctx.Response.SetBodyRaw(body)
}

// setHeader takes a name in its canonical spelling.
func setHeader(ctx *fasthttp.RequestCtx, name, value string) {
	ctx.Response.Header.SetCanonical(nocopy.Bytes(name), nocopy.Bytes(value))
}

// send sends a gate's answer.
func send(ctx *fasthttp.RequestCtx, answer *Answer) {
	header := &ctx.Response.Header
	header.SetStatusCode(answer.Status)
	header.SetContentType(page.ContentType)
	for name, values := range answer.Header {
		for _, value := range values {
			header.Add(name, value)
		}
	}
	header.Set("Cache-Control", uncached)
	ctx.Response.SetBody(answer.Body)
}

// handleUnreadable answers what fasthttp could not parse, or would not hold.
func (s *Server) handleUnreadable(ctx *fasthttp.RequestCtx, err error) {
	status := http.StatusBadRequest
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		status = http.StatusRequestHeaderFieldsTooLarge
	} else if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		status = http.StatusRequestTimeout
	} else if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		status = http.StatusRequestEntityTooLarge
	}
	s.metrics.count(status)
	refuse(ctx, status)
}
