package importers

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// address is where a link answers.
type address struct {
	domain, slug string
	// catchAll tells not_found from a slug that happens to be "*".
	catchAll bool
}

func (a address) String() string { return strconv.Quote(rules.Label(a.domain, a.slug)) }

func (a address) canonical() (address, error) {
	if a.slug == rules.NotFoundSlug && !a.catchAll {
		return a, errors.New("the slug * is reserved")
	}
	domain, domainErr := rules.ParseDomain(a.domain)
	slug, slugErr := rules.ParseSlug(a.slug)
	return address{domain, slug, a.catchAll}, errors.Join(domainErr, slugErr)
}

// cutURL splits a URL, which may lack its scheme or be only a path. The path
// comes without its first slash, and still encoded.
func cutURL(text string) (scheme, host, path string) {
	if before, after, found := strings.Cut(text, "://"); found && !strings.Contains(before, "/") {
		scheme, text = strings.ToLower(before), after
	}
	host, path, _ = strings.Cut(text, "/")
	return scheme, host, path
}

// shortLink reads "https://bit.ly/abc", "bit.ly/abc", "/abc" or "abc".
func shortLink(text string) address {
	scheme, host, path := cutURL(strings.TrimSpace(text))
	if scheme == "" && !strings.Contains(host, ".") {
		return pathLink(text)
	}
	return address{domain: host, slug: cmp.Or(unescape(strings.TrimSuffix(path, "/")), "/")}
}

// pathLink reads "abc" or "/abc/". A dot does not make it a host; a scheme does.
func pathLink(text string) address {
	if scheme, _, _ := cutURL(text); scheme != "" {
		return shortLink(text)
	}
	if text == "/" {
		return address{slug: text}
	}
	return address{slug: unescape(strings.Trim(text, "/"))}
}

// unescape decodes a path, as the server does before it compares slugs.
func unescape(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}
