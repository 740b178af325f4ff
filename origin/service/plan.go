package service

import (
	"context"
	"iter"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
)

func notName(text string) bool { return len(text) > 100 || !store.ValidText(text) }

func checkOwner(owner string) error {
	if owner == "" || owner == api.Owner || notName(owner) {
		return api.Refusal(api.BadRequest, "an owner is a name of up to 100 bytes, other than %q", api.Owner)
	}
	return nil
}

// planning is a plan in the making. It compares digests, so that links that have not changed are never sent.
type planning struct {
	*api.PlanRequest
	scope  store.Scope
	wanted packed.List[api.Wanted]
	ids    idSet

	steps packed.List[api.Step]
	owned int
}

// Plan says what it would take to store some links. They may be too many to hold, so they come
// apart from the request, and the steps apart from the plan. The request is read only after the last link.
func (s *Service) Plan(
	ctx context.Context, caller Caller, request *api.PlanRequest, links iter.Seq2[api.Wanted, error],
) (api.Plan, iter.Seq[api.Step], error) {
	plan := api.Plan{Time: time.Now().UTC()}
	if err := caller.Require(tokens.Read); err != nil {
		return plan, nil, err
	}
	p := &planning{PlanRequest: request, scope: caller.Scope, ids: idSet{}}
	if err := p.readLinks(caller, links); err != nil {
		return plan, nil, err
	}
	if err := checkOwner(p.Owner); err != nil {
		return plan, nil, err
	}
	err := s.Store.Read(ctx, func(view store.Reader) error {
		plan.Revision = view.Head().Revision
		if err := p.findUnwanted(ctx, view); err != nil {
			return err
		}
		for batch := range p.wanted.Drain() {
			if err := p.compare(ctx, view, batch); err != nil {
				return err
			}
		}
		return nil
	})
	plan.Owned = p.owned
	return plan, p.steps.All(), err
}

func (p *planning) readLinks(caller Caller, links iter.Seq2[api.Wanted, error]) error {
	for link, err := range links {
		if err != nil {
			return api.Unreadable(err)
		}
		id, err := caller.parseID(link.ID, link.Pattern)
		if err != nil {
			return err
		}
		if link.Digest == "" {
			return api.Refusal(api.BadRequest, "%s: each link needs its digest", link.ID)
		}
		link.ID = api.ID(id)
		p.ids.add(id)
		p.wanted.Add(link, len(link.Digest))
	}
	return nil
}

// findUnwanted adds the owner's links and marks that the files lack to wanted, without a digest.
func (p *planning) findUnwanted(ctx context.Context, view store.Reader) error {
	add := func(id store.ID) {
		if !p.ids.has(id) {
			p.ids.add(id)
			p.wanted.Add(api.Wanted{ID: api.ID(id)}, 0)
		}
	}
	for link, err := range store.EachLink(ctx, view, store.Filter{Scope: p.scope, Owner: &p.Owner}) {
		if err != nil {
			return err
		}
		p.owned++
		add(link.ID)
	}
	for mark, err := range store.EachMark(ctx, view, store.MarkFilter{Scope: p.scope, Owner: p.Owner}) {
		if err != nil {
			return err
		}
		add(mark.ID)
	}
	return nil
}

// compare adds a step for each link that differs.
func (p *planning) compare(ctx context.Context, view store.Reader, batch []api.Wanted) error {
	ids := make([]store.ID, len(batch))
	for i, link := range batch {
		ids[i] = store.ID(link.ID)
	}
	marks, err := view.Marks(ctx, ids)
	if err != nil {
		return err
	}
	existing, err := view.Links(ctx, ids, !p.Brief || len(marks) > 0)
	if err != nil {
		return err
	}
	for i, id := range ids {
		stored, mark := existing[id], marks[id]
		step := api.Step{ID: api.ID(id), Action: p.actionFor(batch[i].Digest, stored, mark)}
		if step.Action == "" {
			continue
		}
		if step.Action != api.Settle && undoes(mark, stored, batch[i].Digest) {
			step.Mark = mark
		}
		if stored != nil {
			step.Owner = stored.Owner
			step.Digest = stored.Digest
			step.EditedBy = stored.EditedBy
		}
		if stored != nil && (!p.Brief || step.Mark != nil) {
			step.Link = stored.Spec
		}
		p.steps.Add(step, len(step.Link))
	}
	return nil
}

// actionFor returns "" if there is nothing to do. digest is "" if the files lack the link.
// Another owner's link that is already as wanted is no clash, so an export applies back.
func (p *planning) actionFor(digest string, stored *store.Link, mark *api.Mark) api.Action {
	isOwn := stored != nil && stored.Owner == p.Owner
	switch {
	case digest == "" && isOwn:
		return api.Prune
	case digest == "":
	case stored == nil:
		return api.Create
	case !isOwn && p.Adopt:
		return api.Adopt
	case stored.Digest == digest:
	case !isOwn:
		return api.Clash
	default:
		return api.Update
	}
	if p.Settle && maySettle(p.Owner, mark, stored) {
		return api.Settle
	}
	return ""
}
