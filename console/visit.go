package console

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// visit is the page's form.
type visit struct {
	Link string `json:"link"`
	// Path is the whole path with its query, or a whole URL. It is "" for the link's own.
	Path string `json:"path"`
	// Suffix, in place of Path, is what follows the link's own path: more path, or a query.
	Suffix string `json:"suffix,omitempty"`
	// As names one of the programs, or is "" for a person.
	As      string            `json:"as"`
	Given   map[string]string `json:"given"`
	Headers string            `json:"headers"`
	// Withheld names the headers that a shared URL left out, though they counted.
	Withheld []string `json:"withheld"`
}

// tried is a visit, and perhaps the unsaved link that it is to.
type tried struct {
	visit
	Draft *draft `json:"draft"`
}

// programs has the headers of the visitors that are not people.
var programs = map[string]map[string]string{
	"preview": {"User-Agent": "Slackbot-LinkExpanding 1.0"},
	"search":  {"User-Agent": "Mozilla/5.0 (compatible; Googlebot/2.1)"},
	"app":     {"User-Agent": "okhttp/4.12.0", "Accept": "application/json"},
}

// usualPath returns where a link is tried unless the form says otherwise.
func usualPath(link *rules.Link, alias string) string {
	switch {
	case alias != "":
		return rules.EscapeSlug(alias)
	case link.Slug() == rules.NotFoundSlug:
		return "/no-such-link"
	}
	return link.Path()
}

// pathBelow returns the path that a suffix with more path is added to.
func pathBelow(link *rules.Link, usualPath string) string {
	if link.Slug() == rules.NotFoundSlug {
		return ""
	}
	return strings.TrimSuffix(usualPath, "/")
}

// test returns the form as a test that names its host and path.
func (v visit) test(link *rules.Link, usualPath string, pasted map[string]string) (rules.Test, error) {
	test := rules.Test{Given: v.pins()}
	typed := cmp.Or(strings.TrimSpace(v.Path), strings.TrimSpace(v.Suffix))
	if v.Path == "" && strings.HasPrefix(typed, "/") {
		typed = pathBelow(link, usualPath) + typed
	}
	host, path, err := parseTarget(typed, usualPath)
	if err != nil {
		return test, err
	}
	test.Request = rules.TestRequest{Host: cmp.Or(host, link.Domain()), Path: path, Headers: maps.Clone(pasted)}
	if v.As == "" {
		return test, nil
	}
	if programs[v.As] == nil {
		return test, fmt.Errorf("there is no kind of visitor %q", v.As)
	}
	// A program sends none of a browser's client hints.
	maps.DeleteFunc(test.Request.Headers, func(name, _ string) bool { return strings.HasPrefix(name, "Sec-Ch-") })
	maps.Copy(test.Request.Headers, programs[v.As])
	return test, nil
}

// pins returns the variables that are filled in.
func (v visit) pins() map[string]string {
	pins := map[string]string{}
	for name, value := range v.Given {
		if value = strings.TrimSpace(value); value != "" {
			pins[name] = value
		}
	}
	return pins
}

// parseTarget reads a path, a lone query or a whole URL.
func parseTarget(typed, usualPath string) (host, path string, err error) {
	typed, _, _ = strings.Cut(typed, "#")
	if typed == "" || typed[0] == '?' {
		return "", asSent(usualPath + typed), nil
	}
	if typed[0] == '/' {
		return "", asSent(typed), nil
	}
	scheme, rest, _ := strings.Cut(typed, "://")
	if scheme != "http" && scheme != "https" {
		return "", "", errors.New("the path starts with /, as in /app?utm_source=mail, or is a whole URL")
	}
	end := strings.IndexAny(rest+"/", "/?")
	if end == 0 || strings.Contains(rest[:end], "@") {
		return "", "", errors.New("a whole URL has a host, and no user or password")
	}
	return rules.CanonicalHost(rest[:end]), asSent("/" + strings.TrimPrefix(rest[end:], "/")), nil
}

// asSent encodes what a browser would encode before it sends a typed path.
func asSent(typed string) string {
	var sent strings.Builder
	for _, r := range typed {
		if r <= ' ' || r > '~' || strings.ContainsRune(`"<>`, r) {
			sent.WriteString(url.PathEscape(string(r)))
		} else {
			sent.WriteRune(r)
		}
	}
	return sent.String()
}
