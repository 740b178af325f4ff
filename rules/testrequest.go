package rules

import (
	"fmt"
	"maps"
	"net/netip"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// Request returns the request that a test makes, with its variables pinned. It
// counts as coming through a trusted proxy. Host and Path are "" unless the test
// sets them. The error, if any, is a Problems.
func (c *Compiler) Request(test *Test) (*Request, error) {
	r, problems := c.request(&field{}, test)
	return r, problems.orNil()
}

func (c *Compiler) request(at *field, test *Test) (*Request, Problems) {
	var problems Problems
	headers := textproto.MIMEHeader{}
	for _, name := range slices.Sorted(maps.Keys(test.Request.Headers)) {
		headers.Set(name, test.Request.Headers[name])
	}
	r := &Request{
		Host:    headers.Get("Host"),
		Headers: headers,
		Proxied: true,
		pins:    &pins{values: map[int]condition.Value{}},
	}
	request, given := at.key("request"), at.key("given")
	if err := r.setTarget(test.Request); err != nil {
		problems.add(request.key("path"), "%v", err)
	}
	r.IP, _ = visitor.LocalProxies.Visitor(netip.Addr{}, headers.Get("X-Forwarded-For"))
	if test.Request.IP != "" {
		if err := c.pin(r, "ip", test.Request.IP); err != nil {
			problems.add(request.key("ip"), "%v", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(test.Given)) {
		if _, _, keyed := cutPart(name); !keyed && c.byName[name] == nil && name != bucketName {
			problems.addKey(given.key(name), "unknown variable %q%s", name, suggest.Hint(name, append(c.names(), bucketName)))
		} else if err := c.pin(r, name, test.Given[name]); err != nil {
			problems.add(given.key(name), "%v", err)
		}
	}
	if page := test.Expect.Page; page != "" && !slices.Contains(expectablePages, page) {
		expect := at.key("expect")
		problems.add(expect.key("page"), "a page is one of %s, not %q", strings.Join(expectablePages, ", "), page)
	}
	r.pins.derive(r)
	return r, problems
}

// setTarget takes a test's path, which may be a whole URL.
func (r *Request) setTarget(test TestRequest) error {
	if test.Host != "" {
		r.Host = test.Host
	}
	target, _, _ := strings.Cut(test.Path, "#")
	if scheme, rest, ok := strings.Cut(target, "://"); ok && location.IsWeb(scheme) {
		end := strings.IndexAny(rest+"/", "/?")
		r.Host = rest[:end]
		target = "/" + strings.TrimPrefix(rest[end:], "/")
	}
	r.Path, r.Query, _ = strings.Cut(target, "?")
	if r.Path != "" && r.Path[0] != '/' {
		return fmt.Errorf("a path starts with /%s", suggest.Mean("/"+target))
	}
	return nil
}

func (r *Request) setPart(part condition.Part, key, value string) {
	headers := r.Headers.(textproto.MIMEHeader)
	switch part {
	case condition.Header:
		headers.Set(key, value)
	case condition.Cookie:
		headers.Set("Cookie", strings.TrimSuffix(key+"="+url.PathEscape(value)+"; "+headers.Get("Cookie"), "; "))
	default:
		r.Query = strings.TrimPrefix(r.Query+"&"+url.QueryEscape(key)+"="+url.QueryEscape(value), "&")
	}
}
