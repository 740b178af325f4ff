package service

import (
	"context"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// current returns the link that is about to change, or nil if there is none.
// It fails unless that is a version which the edit expects.
func (e Edit) current(ctx context.Context, tx store.Tx, id store.ID) (*store.Link, error) {
	link, err := findLink(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	if e.IfMatch != nil && !e.IfMatch.Has(digestOf(link)) {
		return nil, api.Refusal(api.PreconditionFailed, "the link is not as If-Match expects; read it again")
	}
	if e.IfNoneMatch.Has(digestOf(link)) {
		return nil, api.Refusal(api.PreconditionFailed, "the link %s already exists", api.ID(id))
	}
	return link, nil
}

// content is given the stored link, or nil, and returns the new body.
type content func(before *store.Link) ([]byte, error)

// save creates or replaces one link. once is nil unless the request may be a repeat.
func (s *Service) save(
	ctx context.Context, caller Caller, id store.ID, edit Edit, once *attempt, body content,
) (saved *Saved, err error) {
	job, err := s.newWrite(ctx, caller, api.KindEdit, edit.Write)
	if err != nil {
		return nil, err
	}
	err = s.commit(ctx, job, func(tx store.Tx) error {
		if saved, err = once.recall(ctx, tx); saved != nil || err != nil {
			return err
		}
		before, err := edit.current(ctx, tx, id)
		if err != nil {
			return err
		}
		spec, err := body(before)
		if err != nil {
			return err
		}
		if saved, err = s.replaceLink(ctx, tx, job, id, before, spec); err != nil {
			return err
		}
		return once.remember(ctx, tx, saved)
	})
	if err != nil {
		return nil, err
	}
	return saved, nil
}

// replaceLink stores a spec in the place of before, which may be nil.
func (s *Service) replaceLink(
	ctx context.Context, tx store.Tx, job *write, id store.ID, before *store.Link, spec []byte,
) (*Saved, error) {
	d, problems := s.compile(id, spec, false, job.unsupported)
	if problems != nil {
		return nil, refuseProblems(api.Invalid, problems...)
	}
	d.Owner = api.Owner
	d.EditedBy = job.note.Author
	if before != nil {
		d.Owner = before.Owner
	}
	job.replace(before, d)
	if err := s.change(ctx, tx, job); err != nil {
		return nil, err
	}
	result := before
	if job.edits.Len() > 0 {
		result = &d.Link
	}
	links := newFinder(ctx, tx, s.Compiler, job.scope)
	if before == nil {
		job.warnings.add(hiddenBy(links, d.Link)...)
	}
	warnings, err := s.check(links, d.Link)
	if err != nil {
		return nil, err
	}
	job.warnings.add(warnings...)
	link := apiLink(result)
	link.Warnings = job.warnings.listed
	if id.Domain != "" && id.Slug != rules.NotFoundSlug && !api.ID(id).IsPattern() {
		link.URL = "https://" + id.Domain + rules.EscapeSlug(id.Slug)
	}
	return &Saved{Link: link, Digest: result.Digest, Created: before == nil, Revision: tx.Head().Revision}, nil
}
