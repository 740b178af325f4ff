package service

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// parseID reads the name of a slug or of a pattern. It refuses a link that is
// outside the caller's domains.
func (c Caller) parseID(written api.ID, isPattern bool) (store.ID, error) {
	refuse := func(field string, err error) (store.ID, error) {
		return store.ID{}, refuseProblems(api.Invalid,
			api.Problem{Link: written, Field: field, Message: err.Error()})
	}
	domain, err := c.parseDomain(written)
	if err != nil {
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

func (c Caller) parseDomain(written api.ID) (string, error) {
	domain, err := rules.ParseDomain(written.Domain)
	if err != nil {
		return "", refuseProblems(api.Invalid, api.Problem{Link: written, Field: "domain", Message: err.Error()})
	}
	return domain, c.allow(domain)
}

// Ref is a link as a caller names it.
type Ref struct {
	api.ID
	// Pattern says which is meant if a slug and a pattern are spelled alike. If it is nil, that
	// is the slug, unless the name has a capture and only the pattern exists.
	Pattern *bool
}

func (r Ref) saysPattern() bool { return r.Pattern != nil && *r.Pattern }

// resolve returns the stored link that a caller means, if they have the access.
func (s *Service) resolve(ctx context.Context, caller Caller, access tokens.Access, ref Ref) (store.ID, error) {
	if err := caller.Require(access); err != nil {
		return store.ID{}, err
	}
	ref.Domain = caller.domainMeant(ref.Domain)
	slug, slugErr := caller.parseID(ref.ID, ref.saysPattern())
	if ref.Pattern != nil || !strings.Contains(ref.Slug, "{") {
		return slug, slugErr
	}
	asPattern, patternErr := caller.parseID(ref.ID, true)
	if patternErr != nil {
		return slug, slugErr
	}
	var exists map[store.ID]*store.Link
	err := s.Store.Read(ctx, func(view store.Reader) (err error) {
		exists, err = view.Links(ctx, []store.ID{slug, asPattern}, false)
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
	return bytes.Contains(spec, []byte(`"pattern"`)) && json.Unmarshal(spec, &link) == nil && link.Pattern
}
