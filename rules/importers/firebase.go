package importers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

type firebaseRedirect struct {
	Source, Glob, Regex, Destination string
	Type                             json.Number
	at                               place
}

// firebaseSite is an entry of hosting.
type firebaseSite struct {
	name      string
	redirects []firebaseRedirect
}

var (
	firebaseReference = regexp.MustCompile(parameterReference)
	firebaseParameter = regexp.MustCompile(`:[A-Za-z_]`)
)

func readFirebase(c *collection, src source) error {
	var sites []firebaseSite
	err := readSettings(c, src, func(s *settings) error {
		readSite := func() error {
			site, err := readFirebaseSite(s)
			if len(site.redirects) > 0 {
				sites = append(sites, site)
			}
			return err
		}
		return s.members(func(key string) error {
			switch {
			case key != "hosting":
				return s.skip("")
			case s.peek() == '[':
				return s.inside('[', readSite)
			}
			return readSite()
		})
	})
	for i, site := range sites {
		domain := ""
		if len(sites) > 1 {
			domain = cmp.Or(site.name, fmt.Sprint("site", i+1)) + ".web.app"
			c.note("the file has several sites, so each got the domain NAME.web.app; put their real domains there")
		}
		for _, redirect := range site.redirects {
			l := &line{at: redirect.at, source: cmp.Or(redirect.Source, redirect.Glob, redirect.Regex), keepsQuery: true}
			err := c.readFirebaseRedirect(l, redirect)
			for _, rt := range l.routes {
				rt.domain = domain
			}
			c.addLine(l, err)
		}
	}
	return err
}

func readFirebaseSite(s *settings) (site firebaseSite, err error) {
	err = s.members(func(key string) error {
		switch key {
		case "site", "target":
			return s.decoder.Decode(&site.name)
		case "redirects":
			return eachEntry(s, func(at place, redirect firebaseRedirect) {
				redirect.at = at
				site.redirects = append(site.redirects, redirect)
			})
		}
		return s.skip(key)
	})
	return site, err
}

func (c *collection) readFirebaseRedirect(l *line, redirect firebaseRedirect) (err error) {
	var expressions []string
	switch glob := cmp.Or(redirect.Source, redirect.Glob); {
	case l.source == "":
		return errors.New("it has no source or regex")
	case len(l.source) > maxSource:
		return errLongSource
	case glob == "":
		expressions = []string{unanchored(redirect.Regex)}
	default:
		l.slash = slashOptional
		if expressions, err = firebaseExpressions(glob); err != nil {
			return err
		}
	}
	t := target{written: rooted(strings.TrimSpace(redirect.Destination)), reference: firebaseReference, tidy: true}
	if l.routes, err = c.routesOf(l, t, expressions...); err != nil {
		return err
	}
	l.status, err = statusOf(redirect.Type, http.StatusMovedPermanently)
	return err
}

// unanchored lets a regex match a part of the path, as Firebase's local server does. One that
// starts with a slash is taken to mean the path's first.
func unanchored(regex string) string {
	if start := strings.TrimLeft(strings.TrimPrefix(regex, "(?i)"), `(?:\`); strings.HasPrefix(start, "/") ||
		strings.HasPrefix(start, "^") || strings.HasPrefix(start, ".*") || strings.HasPrefix(start, ".+") ||
		strings.HasPrefix(start, "P<") || strings.HasPrefix(start, "<") {
		return "(?:" + regex + ").*"
	}
	return ".*(?:" + regex + ").*"
}

// firebaseExpressions reads a source, which is a glob unless it has :parameters.
func firebaseExpressions(source string) ([]string, error) {
	source, negated := strings.CutPrefix(source, "!")
	if negated && strings.HasPrefix(source, "(") {
		source, negated = "!"+source, false
	}
	source = "/" + strings.TrimPrefix(source, "/")
	if firebaseParameter.MatchString(source) && !negated {
		expression, err := parametersToExpression(source, true)
		return []string{expression}, err
	}
	expressions, err := globToExpressions(source)
	if negated {
		return []string{"(?!(?:" + strings.Join(expressions, "|") + ")$)/.*"}, err
	}
	return expressions, err
}
