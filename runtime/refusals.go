package runtime

import (
	"net/http"

	"github.com/turnout-edge/turnout/runtime/internal/page"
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
