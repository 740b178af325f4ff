package importers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

type vercelRedirect struct {
	Source, Destination string
	Permanent           *bool
	StatusCode          json.Number
	Has, Missing        []vercelCondition
}

// vercelRoute is an entry of routes, the older form. It redirects if it sets Location.
type vercelRoute struct {
	Src, Dest string
	Status    json.Number
	Headers   map[string]string
	Methods   []string
	// Continue lets the later entries have the request too. Handle begins a phase, and is no route.
	Continue     bool
	Handle       string
	Has, Missing []vercelCondition
}

// maxSource bounds the text that is rewritten as an expression. Vercel's own limit is the same.
const maxSource = 4096

var (
	errLongSource   = fmt.Errorf("a source is at most %d bytes", maxSource)
	repeatsSegments = regexp.MustCompile(`/:\w+[*+]$`)
	vercelReference = regexp.MustCompile(parameterReference + `|\$(\w+)`)
)

func readVercel(c *collection, src source) error {
	return readSettings(c, src, func(s *settings) error {
		if s.peek() == '[' {
			return eachEntry(s, c.addVercelRedirect)
		}
		return s.members(func(key string) error {
			switch key {
			case "redirects":
				return eachEntry(s, c.addVercelRedirect)
			case "routes":
				phase := ""
				return eachEntry(s, func(at place, route vercelRoute) {
					phase = cmp.Or(route.Handle, phase)
					if route.Handle == "" {
						c.addVercelRoute(at, route, phase)
					}
				})
			}
			return s.skip(key)
		})
	})
}

func (c *collection) addVercelRedirect(at place, redirect vercelRedirect) {
	l := &line{at: at, source: redirect.Source, keepsQuery: true}
	var expression string
	var err error
	switch {
	case len(l.source) > maxSource:
		err = errLongSource
	case !strings.HasPrefix(l.source, "/") && !strings.HasPrefix(l.source, "("):
		err = errors.New("a source is a path that starts with /; a host goes under has")
	default:
		expression, err = parametersToExpression(l.source, false)
	}
	if repeatsSegments.MatchString(l.source) {
		l.slash = slashRefused
	}
	if err == nil {
		err = c.readVercelRedirect(l, expression, redirect)
	}
	c.addLine(l, err)
}

// addVercelRoute adds an entry. One that does not redirect keeps its place, so that later ones do not take its visitors.
func (c *collection) addVercelRoute(at place, route vercelRoute, phase string) {
	l := &line{at: at, source: route.Src, keepsQuery: true}
	redirect := vercelRedirect{Has: route.Has, Missing: route.Missing}
	status, _ := wholeNumber(string(route.Status))
	var err error
	switch {
	case len(l.source) > maxSource:
		err = errLongSource
	case route.Methods != nil && !slices.ContainsFunc(route.Methods, func(m string) bool { return strings.EqualFold(m, "GET") }):
		err = errors.New("it is not for GET, and links are")
	case phase != "" && phase != "filesystem":
		err = fmt.Errorf("it stands after the handle %q", phase)
	}
	if isRedirect(status) {
		redirect.StatusCode = route.Status
		redirect.Destination = cmp.Or(route.Headers["Location"], route.Headers["location"], route.Dest)
	} else {
		c.note("the routes that do not redirect serve no pages here, but still hide the routes below them")
		if err != nil || route.Continue {
			return
		}
		l.listed = true
	}
	if err == nil {
		err = c.readVercelRedirect(l, route.Src, redirect)
	}
	if isRefusal(status) {
		l.status = status
	} else if !isRedirect(status) {
		l.status = http.StatusNotFound
	}
	c.addLine(l, err)
}

func (c *collection) readVercelRedirect(l *line, expression string, redirect vercelRedirect) (err error) {
	switch {
	case redirect.Permanent == nil:
		l.status, err = statusOf(redirect.StatusCode, http.StatusPermanentRedirect)
	case *redirect.Permanent:
		l.status = http.StatusPermanentRedirect
	default:
		l.status = http.StatusTemporaryRedirect
	}
	needs := requirements{values: map[string]string{}}
	for _, condition := range redirect.Has {
		err = cmp.Or(err, needs.add(condition, false))
	}
	for _, condition := range redirect.Missing {
		err = cmp.Or(err, needs.add(condition, true))
	}
	l.when = needs.when()
	if needs.hosts == nil {
		needs.hosts = []string{""}
	}
	t := target{written: redirect.Destination, reference: vercelReference, values: needs.values}
	for _, host := range needs.hosts {
		for _, name := range needs.hostNames {
			t.values[name] = host
		}
		routes, routesErr := c.routesOf(l, t, expression)
		for _, rt := range routes {
			rt.domain = host
		}
		l.routes = append(l.routes, routes...)
		err = cmp.Or(err, routesErr)
	}
	if slices.ContainsFunc(l.routes, func(rt *route) bool { return strings.Contains(rt.to, partOfValue) }) {
		err = cmp.Or(err, errors.New("its destination uses a part of a header, cookie, parameter or host"))
	}
	return err
}
