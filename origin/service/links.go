package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

func notFound(id store.ID) error {
	return api.Refusal(api.NotFound, "there is no link %s", api.ID(id))
}

// notFoundIn also names the link that has the name as an alias, or in another letter case.
func notFoundIn(ctx context.Context, view store.Reader, id store.ID) error {
	key := origin.Key{Domain: id.Domain, Slug: rules.KeyOf(id.Slug)}
	found, err := view.Snapshots(ctx, []origin.Key{key})
	if err != nil || len(found[key].Links) == 0 || api.ID(id).IsPattern() {
		return cmp.Or(err, notFound(id))
	}
	return refuseProblems(api.NotFound, api.Problem{Link: api.ID(id), Field: "slug", Message: fmt.Sprintf(
		"there is no such link; the one that answers there is %s", rules.Label(id.Domain, found[key].Links[0].Slug))})
}

// Edit is the settings of a write of one link.
type Edit struct {
	api.Write
	// The write is refused unless the stored link is one of IfMatch, and none of IfNoneMatch. Either may be nil.
	IfMatch, IfNoneMatch *Versions
	// IdempotencyKey, unless "", has a repeated Create get the first one's answer.
	IdempotencyKey string
	// SlugLength is that of the slugs which Create makes up. If it is nil, the origin's own holds.
	SlugLength *int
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

// Put adds or replaces a link.
func (s *Service) Put(ctx context.Context, caller Caller, ref Ref, link api.Link, edit Edit) (*Saved, error) {
	ref.Pattern = new(ref.saysPattern() || saysPattern(link.Spec))
	id, err := s.resolveForBody(ctx, caller, ref, link)
	if err != nil {
		return nil, err
	}
	return s.save(ctx, caller, id, edit, func(*store.Link) ([]byte, error) { return link.Spec, nil })
}

// Patch changes some keys of a link, by a JSON merge patch.
func (s *Service) Patch(ctx context.Context, caller Caller, ref Ref, patch api.Link, edit Edit) (*Saved, error) {
	id, err := s.resolveForBody(ctx, caller, ref, patch)
	if err != nil {
		return nil, err
	}
	return s.save(ctx, caller, id, edit, func(before *store.Link) ([]byte, error) {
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
		func(link *store.Link) store.Edit { return store.Edit{Before: link, After: new(*link)} })
}

// Delete removes a link.
func (s *Service) Delete(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	return s.editExisting(ctx, caller, ref, edit, api.KindEdit,
		func(link *store.Link) store.Edit { return store.Edit{Before: link} })
}

// Warm has every POP load a link.
func (s *Service) Warm(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	return s.editExisting(ctx, caller, ref, edit, api.KindWarm,
		func(link *store.Link) store.Edit { return store.Edit{Before: link, After: new(*link), Warm: true} })
}

// editExisting stores the change to a link that exists. POPs hear of one that is written again unchanged, too.
func (s *Service) editExisting(
	ctx context.Context, caller Caller, ref Ref, edit Edit, kind api.Kind, change func(before *store.Link) store.Edit,
) (api.Written, error) {
	return s.editNamed(ctx, caller, ref, edit, kind,
		func(ctx context.Context, tx store.Tx, job *write, id store.ID, link *store.Link) error {
			if link == nil {
				return notFoundIn(ctx, tx, id)
			}
			job.guard(link)
			job.add(change(link))
			return nil
		})
}

// editNamed stores the edits that decide adds. It is given the link of a name, or nil.
func (s *Service) editNamed(
	ctx context.Context, caller Caller, ref Ref, edit Edit, kind api.Kind,
	decide func(context.Context, store.Tx, *write, store.ID, *store.Link) error,
) (api.Written, error) {
	id, err := s.resolve(ctx, caller, tokens.Write, ref)
	if err != nil {
		return api.Written{}, err
	}
	job, err := s.newWrite(ctx, caller, kind, edit.Write)
	if err != nil {
		return api.Written{}, err
	}
	err = s.commit(ctx, job, func(ctx context.Context, tx store.Tx) error {
		link, err := edit.current(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := decide(ctx, tx, job, id, link); err != nil {
			return err
		}
		return s.change(ctx, tx, job)
	})
	return job.written(), err
}
