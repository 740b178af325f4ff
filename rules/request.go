package rules

import (
	"net/netip"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/location"
)

// Request is one visit.
//
// On a server its strings, and those from Header, point into buffers that the
// next request reuses. A plugin that keeps one must use strings.Clone.
type Request struct {
	Host string
	// Path and Query are as sent: still percent-encoded, and without the "?".
	Path, Query string
	Headers     Headers
	// IP is the visitor's address.
	IP netip.Addr
	// Proxied is set if the request came through a trusted proxy, so that the
	// headers which such a proxy adds can be believed.
	Proxied bool
	POP     string
	// Now is the time of the visit. If it is zero, a link that needs it fails.
	Now time.Time

	pins *pins
}

// Headers gives a request's headers by name, in any letter case.
// net/http's Header is one.
type Headers interface {
	Get(name string) string
}

// Header returns the value of a header, or "".
func (r *Request) Header(name string) string {
	if r.Headers == nil {
		return ""
	}
	return r.Headers.Get(name)
}

// Param returns the first value of a query parameter, decoded.
func (r *Request) Param(name string) (value string, found bool) {
	for rest := r.Query; rest != ""; {
		var pair string
		pair, rest, _ = strings.Cut(rest, "&")
		if key, value, _ := strings.Cut(pair, "="); pair != "" && location.UnescapeQuery(key) == name {
			return location.UnescapeQuery(value), true
		}
	}
	return "", false
}

func (r *Request) cookie(name string) (value string, found bool) {
	for pair := range strings.SplitSeq(r.Header("Cookie"), ";") {
		if key, value, _ := strings.Cut(strings.TrimSpace(pair), "="); key == name {
			return location.UnescapePath(strings.Trim(value, `"`)), true
		}
	}
	return "", false
}

func (r *Request) lookup(part condition.Part, key string) (string, bool) {
	switch part {
	case condition.Header:
		value := r.Header(key)
		return value, value != ""
	case condition.Cookie:
		return r.cookie(key)
	default:
		return r.Param(key)
	}
}
