package service

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// parseID reads the name of a slug or of a pattern. It refuses a link that is
// outside the domains of the request's token.
func parseID(r *http.Request, written api.ID, isPattern bool) (store.ID, error) {
	refuse := func(field string, err error) (store.ID, error) {
		return store.ID{}, refuseProblems(http.StatusUnprocessableEntity,
			api.Problem{Link: written, Field: field, Message: err.Error()})
	}
	domain, err := rules.ParseDomain(written.Domain)
	if err != nil {
		return refuse("domain", err)
	}
	if err := allow(r, domain); err != nil {
		return store.ID{}, err
	}
	if isPattern {
		parsed, err := pattern.Parse(written.Slug)
		if err != nil {
			return refuse("slug", err)
		}
		return store.ID{Domain: domain, Slug: parsed.Text}, nil
	}
	slug, err := rules.ParseSlug(written.Slug)
	if err != nil {
		return refuse("slug", err)
	}
	return store.ID{Domain: domain, Slug: slug}, nil
}

// inURL returns the link that a request's URL names, as it is written there.
func inURL(r *http.Request) api.ID {
	slug := r.PathValue("slug")
	if slug == rootSlug {
		slug = "/"
	}
	return api.ID{Domain: r.URL.Query().Get("domain"), Slug: slug}
}

// idOf returns the stored link that a request's URL names. The parameter pattern
// says which is meant if a slug and a pattern are spelled alike. Without it that
// is the slug, unless the name has a capture and only the pattern exists.
func (s *Service) idOf(r *http.Request) (store.ID, error) {
	written, wanted := inURL(r), r.URL.Query().Get("pattern")
	slug, slugErr := parseID(r, written, wanted == "true")
	if wanted != "" || !strings.Contains(written.Slug, "{") {
		return slug, slugErr
	}
	asPattern, patternErr := parseID(r, written, true)
	if patternErr != nil {
		return slug, slugErr
	}
	var exists map[store.ID]*store.Link
	err := s.Store.Read(r.Context(), func(view store.Reader) (err error) {
		exists, err = view.Links(r.Context(), []store.ID{slug, asPattern}, false)
		return err
	})
	if slugErr != nil || exists[slug] == nil && exists[asPattern] != nil {
		return asPattern, err
	}
	return slug, err
}

// saysPattern reports whether a link's JSON has "pattern": true.
func saysPattern(spec []byte) bool {
	var link struct{ Pattern bool }
	return json.Unmarshal(spec, &link) == nil && link.Pattern
}

// checkPatternLimits refuses a write that leaves a domain's patterns past a limit.
func checkPatternLimits(links *finder, domain string) error {
	var tree pattern.Tree
	for _, link := range links.snapshot(origin.Key{Domain: domain, Slug: rules.PatternsKey}).Links {
		parsed, err := pattern.Parse(link.Slug)
		if err == nil {
			err = tree.Add(parsed)
		}
		if err != nil {
			return refuseProblems(http.StatusUnprocessableEntity,
				api.Problem{Link: api.ID{Domain: domain, Slug: link.Slug}, Field: "slug", Message: err.Error()})
		}
	}
	return links.err
}
