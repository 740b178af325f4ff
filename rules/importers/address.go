package importers

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// address is where a link answers.
type address struct{ domain, slug string }

func (a address) String() string { return strconv.Quote(rules.Label(a.domain, a.slug)) }

// cutURL splits a URL, which may lack its scheme or be only a path. The path
// comes without its first slash, and still encoded.
func cutURL(text string) (scheme, host, path string) {
	if before, after, found := strings.Cut(text, "://"); found && !strings.Contains(before, "/") {
		scheme, text = strings.ToLower(before), after
	}
	host, path, _ = strings.Cut(text, "/")
	return scheme, host, path
}

func (a address) route(to string) *route {
	return &route{domain: a.domain, shape: shape{{text: "/" + strings.TrimPrefix(a.slug, "/")}}, to: to}
}

// parseShortLink reads "https://bit.ly/abc", "bit.ly/abc", "/abc" or "abc".
func parseShortLink(text string) address {
	text = strings.TrimSpace(text)
	scheme, host, path := cutURL(text)
	if scheme == "" && !isHost(host) {
		host, path = "", text
	}
	if text == "" {
		return address{}
	}
	return address{host, cmp.Or(unescape(strings.Trim(path, "/")), "/")}
}

var (
	hostName = regexp.MustCompile(`^[^\s?*^()]+\.(?:\pL{2,}|xn--[\w-]+)\.?(?::\d+)?$`)
	fileName = regexp.MustCompile(
		`(?i)\.(?:[sx]?html?|php|aspx?|jsp|cfm|cgi|pdf|xml|json|txt|docx?|xlsx?|jpe?g|png|gif|svg|css|js)$`,
	)
)

// isHost tells example.com from index.html and v1.2, at the start of an address without a scheme.
func isHost(text string) bool { return hostName.MatchString(text) && !fileName.MatchString(text) }

// rooted gives a path that lacks it its first slash.
func rooted(url string) string {
	if first, _, _ := strings.Cut(url, "/"); first == "" || strings.Contains(first, ":") || isHost(first) {
		return url
	}
	return "/" + url
}

// twinOf returns a path with its final slash added or taken away.
func twinOf(path string) string {
	if trimmed, had := strings.CutSuffix(path, "/"); had {
		return trimmed
	}
	return path + "/"
}

// unescape decodes a path, as the server does before it compares slugs.
func unescape(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}
