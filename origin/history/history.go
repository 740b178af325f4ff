// Package history reads an origin's revisions for turnout log.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/pattern"
	"github.com/turnout-edge/turnout/rules/report"
)

// Source lists an origin's revisions, as client.Client does.
type Source interface {
	Revisions(ctx context.Context, link *api.ID, author string, limit int) (found []api.Revision, more bool, err error)
}

// Reader reads the newest revisions.
type Reader struct {
	Origin   Source
	Compiler *rules.Compiler
	// Limit is 0 for all of them.
	Limit int
	// Author is "" for anybody.
	Author string
}

// All returns the revisions of every link.
func (r Reader) All(ctx context.Context) (Log, error) {
	revisions, more, err := r.Origin.Revisions(ctx, nil, r.Author, r.Limit)
	log := Log{Author: r.Author, More: more, Revisions: make([]Revision, len(revisions))}
	for i, revision := range revisions {
		log.Revisions[i].Revision = revision
	}
	return log, err
}

// Of returns the revisions of a link, each with who it sent elsewhere. The link is
// the first of the candidates that has any.
func (r Reader) Of(ctx context.Context, candidates []api.ID) (Log, error) {
	var forbidden error
	for _, id := range candidates {
		revisions, more, err := r.Origin.Revisions(ctx, &id, r.Author, r.Limit)
		if refused, ok := errors.AsType[*api.Error](err); ok && refused.Status == http.StatusForbidden {
			forbidden = err // a token that is limited to domains may read the other candidate
			continue
		}
		if err != nil {
			return Log{}, err
		}
		if len(revisions) > 0 {
			for _, change := range revisions[0].Changes {
				id = change.ID // a token with one domain need not name it
			}
			return r.withEffects(Log{Link: &id, Author: r.Author, More: more}, revisions, r.behind(ctx, id)), nil
		}
	}
	if r.Author != "" && forbidden == nil {
		return Log{Link: &candidates[0], Author: r.Author, Revisions: []Revision{}}, nil
	}
	return Log{}, errors.Join(fmt.Errorf("the origin keeps no revision of %s; "+
		"give the link's own slug, not an alias, and HOST/SLUG if it has a domain", candidates[0]), forbidden)
}

// Candidates returns the links that a name may mean: a/b is the slug b on the host
// a, or the slug a/b on any host. A short URL means its host's link, or any host's.
// Each may also be a pattern.
func Candidates(name string) []api.ID { return OrPatterns(slugCandidates(name)...) }

// OrPatterns returns the links with these slugs, and then the patterns that are spelled alike.
func OrPatterns(ids ...api.ID) []api.ID {
	var slugs, patterns []api.ID
	for _, id := range ids {
		id.Slug = slugOf(id.Slug)
		if _, err := pattern.Parse(id.Slug); err == nil {
			patterns = append(patterns, api.ID{Domain: id.Domain, Slug: "/" + id.Slug})
		}
		if _, err := rules.ParseSlug(id.Slug); err == nil || patterns == nil { // the origin says what is wrong with it
			slugs = append(slugs, id)
		}
	}
	return append(slugs, patterns...)
}

func slugCandidates(name string) []api.ID {
	if u, err := url.Parse(name); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		slug := slugOf(u.Path)
		return []api.ID{{Domain: rules.CanonicalHost(u.Host), Slug: slug}, {Slug: slug}}
	}
	anyHost := api.ID{Slug: name}
	host, rest, hasHost := strings.Cut(name, "/")
	if domain, err := rules.ParseDomain(host); err == nil && hasHost && domain != "" {
		return []api.ID{{Domain: domain, Slug: slugOf(rest)}, anyHost}
	}
	return []api.ID{anyHost}
}

func slugOf(path string) string { return cmp.Or(strings.TrimPrefix(path, "/"), "/") }

// behind returns the revisions of the link for any host that a domain's link hides, the newest first.
func (r Reader) behind(ctx context.Context, id api.ID) []api.Revision {
	if id.Domain == "" {
		return nil
	}
	revisions, _, _ := r.Origin.Revisions(ctx, &api.ID{Slug: id.Slug}, "", 0) // a token may be limited to domains
	// One that is limited to a single domain is given that domain's link.
	return slices.DeleteFunc(
		revisions,
		func(r api.Revision) bool { return len(r.Changes) > 0 && r.Changes[0].Domain != "" },
	)
}

// versionAt returns a link as it was after a revision, or nil.
func versionAt(revisions []api.Revision, number int64) (version *api.Version) {
	for _, revision := range revisions {
		for _, change := range revision.Changes {
			if revision.Revision <= number {
				return change.After
			}
			version = change.Before
		}
	}
	return version
}

func (r Reader) withEffects(log Log, revisions, behind []api.Revision) Log {
	for _, revision := range revisions {
		entry := Revision{Revision: revision}
		if len(revision.Changes) == 1 && revision.Kind != api.KindBlock && revision.Kind != api.KindUnblock {
			change := revision.Changes[0]
			// Where a domain has no link of its own, the one for any host answers there.
			before, beforeErr := r.compile(change.ID, cmp.Or(change.Before, versionAt(behind, revision.Revision-1)))
			after, afterErr := r.compile(change.ID, cmp.Or(change.After, versionAt(behind, revision.Revision)))
			if err := cmp.Or(beforeErr, afterErr); err != nil {
				entry.Unknown = "a version does not compile here: " + err.Error()
			} else {
				entry.Effect = &report.Diff{Result: diff.Compare(r.Compiler, before, after, revision.Time)}
			}
		}
		log.Revisions = append(log.Revisions, entry)
	}
	return log
}

// compile returns the links that there were: one, or none.
func (r Reader) compile(id api.ID, version *api.Version) ([]*rules.Link, error) {
	if version == nil {
		return nil, nil
	}
	link, err := origin.Stored{Slug: id.Slug, Spec: version.Link}.Compile(r.Compiler, id.Domain)
	return []*rules.Link{link}, err
}
