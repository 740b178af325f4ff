package runtime

import (
	"net/http"

	"github.com/turnout-edge/turnout/runtime/internal/page"
)

const (
	uncached       = "private, no-store"
	allowedMethods = "GET, HEAD"
)

// response is an answer, for a transport to send.
type response struct {
	status int
	// header is applied in order.
	header []headerLine
	// body is never changed afterwards.
	body []byte
	// close asks the client to leave the connection.
	close bool
}

// headerLine replaces the earlier lines of its name, unless it is added to them.
type headerLine struct {
	name, value string
	added       bool
}

func (r *response) reset() { *r = response{header: r.header[:0]} }

// set takes a name in its canonical spelling.
func (r *response) set(name, value string) {
	r.header = append(r.header, headerLine{name, value, false})
}

func (r *response) add(name, value string) {
	r.header = append(r.header, headerLine{name, value, true})
}

func (r *response) refuse(status int) {
	switch status {
	case http.StatusServiceUnavailable:
		r.set("Retry-After", "2")
	case http.StatusMethodNotAllowed:
		r.set("Allow", allowedMethods)
	}
	r.page(status, refusals[status])
}

// page answers with one of Turnout's own pages.
func (r *response) page(status int, body []byte) { r.text(status, body, page.ContentType, page.Policy) }

// text answers with a body. A browser may neither guess its type, nor run more of it than the policy allows.
func (r *response) text(status int, body []byte, contentType, policy string) {
	r.status = status
	r.set("Content-Type", contentType)
	r.set("Cache-Control", uncached)
	r.set("Content-Security-Policy", policy)
	r.set("X-Content-Type-Options", "nosniff")
	r.body = body
}
