package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

// randomSlug has 40 bits, and reads the same in any letter case.
func randomSlug() string { return strings.ToLower(rand.Text()[:8]) }

func notFound(id store.ID) error {
	return api.Refusal(api.NotFound, "there is no link %s", api.ID(id))
}

// Edit is the settings of a write of one link.
type Edit struct {
	api.Write
	// The write is refused unless the stored link is one of IfMatch, and none of IfNoneMatch. Either may be nil.
	IfMatch, IfNoneMatch *Versions
	// IdempotencyKey, unless "", has a repeated Create get the first one's answer.
	IdempotencyKey string
}

// Versions names some versions of a link by their digests, or any version.
type Versions struct {
	Any     bool
	Digests []string
}

// Has reports whether a digest is among them. That of a link which does not exist is "", and never is.
func (v *Versions) Has(digest string) bool {
	return v != nil && digest != "" && (v.Any || slices.Contains(v.Digests, digest))
}

// Saved is the answer to a write that returns its link.
type Saved struct {
	Link    api.Link
	Digest  string
	Created bool
	// Revision is the newest, which is an old one if nothing was stored.
	Revision int64
}

// Create adds a link, under a random slug if it has none. The domain may be given apart, or in the link.
func (s *Service) Create(ctx context.Context, caller Caller, domain string, link api.Link, edit Edit) (*Saved, error) {
	written := api.ID{Domain: cmp.Or(domain, link.Domain), Slug: cmp.Or(link.Slug, randomSlug())}
	id, err := s.resolve(ctx, caller, tokens.Write, Ref{written, new(saysPattern(link.Spec))})
	if err != nil {
		return nil, err
	}
	if own, err := rules.ParseDomain(link.Domain); err != nil || own != "" && own != id.Domain {
		return nil, api.Refusal(api.Invalid, "the body's domain is not the URL's")
	}
	once, err := attemptOf(caller, edit.IdempotencyKey, id.Domain, link)
	if err != nil {
		return nil, err
	}
	return s.save(ctx, caller, id, edit, once, func(before *store.Link) ([]byte, error) {
		if before != nil {
			return nil, refuseProblems(api.Conflict,
				api.Problem{Link: api.ID(id), Field: "slug", Message: "this link already exists"})
		}
		return link.Spec, nil
	})
}

// Put adds or replaces a link.
func (s *Service) Put(ctx context.Context, caller Caller, ref Ref, link api.Link, edit Edit) (*Saved, error) {
	ref.Pattern = new(ref.saysPattern() || saysPattern(link.Spec))
	id, err := s.resolveForBody(ctx, caller, ref, link)
	if err != nil {
		return nil, err
	}
	return s.save(ctx, caller, id, edit, nil, func(*store.Link) ([]byte, error) { return link.Spec, nil })
}

// Patch changes some keys of a link, by a JSON merge patch.
func (s *Service) Patch(ctx context.Context, caller Caller, ref Ref, patch api.Link, edit Edit) (*Saved, error) {
	id, err := s.resolveForBody(ctx, caller, ref, patch)
	if err != nil {
		return nil, err
	}
	return s.save(ctx, caller, id, edit, nil, func(before *store.Link) ([]byte, error) {
		if before == nil {
			return nil, notFound(id)
		}
		merged, err := jsonpatch.MergePatch(before.Spec, patch.Spec)
		if err != nil {
			return nil, api.Unreadable(err)
		}
		return merged, nil
	})
}

// resolveForBody is resolve for a write. It also checks that a slug or domain in the body is the link's.
func (s *Service) resolveForBody(ctx context.Context, caller Caller, ref Ref, body api.Link) (store.ID, error) {
	id, err := s.resolve(ctx, caller, tokens.Write, ref)
	if err != nil {
		return id, err
	}
	written := api.ID{Domain: cmp.Or(body.Domain, id.Domain), Slug: cmp.Or(body.Slug, id.Slug)}
	if named, err := caller.parseID(written, api.ID(id).IsPattern()); err != nil || named != id {
		return id, api.Refusal(api.Invalid, "the body's slug or domain is not the URL's; select a domain with ?domain=")
	}
	return id, nil
}

// Delete removes a link.
func (s *Service) Delete(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	return s.editExisting(ctx, caller, ref, edit, api.KindEdit,
		func(before *store.Link) store.Edit { return store.Edit{Before: before} })
}

// Warm has every POP load a link.
func (s *Service) Warm(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	return s.editExisting(ctx, caller, ref, edit, api.KindWarm,
		func(before *store.Link) store.Edit {
			return store.Edit{Before: before, After: new(*before), Warm: true}
		})
}

// Purge has every POP fetch a link again, past both its memory and Redis.
func (s *Service) Purge(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	if err := caller.Require(tokens.Write); err != nil {
		return api.Written{}, err
	}
	if !s.purges.Allow() {
		return api.Written{}, api.Refusal(api.TooOften, "purges are limited to %d a second; a changed link needs none",
			purgesPerSecond)
	}
	return s.editExisting(ctx, caller, ref, edit, api.KindPurge,
		func(before *store.Link) store.Edit { return store.Edit{Before: before, After: new(*before)} })
}

// editExisting stores the change to a link that exists. POPs hear of one that is written again unchanged, too.
func (s *Service) editExisting(
	ctx context.Context, caller Caller, ref Ref, edit Edit, kind api.Kind, change func(before *store.Link) store.Edit,
) (api.Written, error) {
	id, err := s.resolve(ctx, caller, tokens.Write, ref)
	if err != nil {
		return api.Written{}, err
	}
	job, err := s.newWrite(ctx, caller, kind, edit.Write)
	if err != nil {
		return api.Written{}, err
	}
	err = s.commit(ctx, job, func(tx store.Tx) error {
		before, err := edit.current(ctx, tx, id)
		if err != nil || before == nil {
			return cmp.Or(err, notFound(id))
		}
		job.add(change(before))
		return s.change(ctx, tx, job)
	})
	return job.written(), err
}
