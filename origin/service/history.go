package service

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

const (
	maxRevisionsPage = 1000
	// listedChanges is how many of its changes a revision shows in the list of all.
	listedChanges = 5
)

// historyPage selects the revisions below a cursor, which is 0 for the newest.
type historyPage struct {
	scope  store.Scope
	cursor int64
	limit  int
	author string
}

// Revisions returns a page of the revisions that changed a link or, for nil, of all. author is "" for anybody.
func (s *Service) Revisions(
	ctx context.Context, caller Caller, link *Ref, author string, wanted Page,
) (api.History, error) {
	var history api.History
	size, err := wanted.size(50, maxRevisionsPage)
	if err != nil {
		return history, err
	}
	cursor, err := strconv.ParseUint(cmp.Or(wanted.Cursor, "0"), 10, 62)
	if err != nil {
		return history, errCursor
	}
	page := historyPage{
		author: author,
		cursor: int64(cursor),
		limit:  size + 1,
	} // one more shows whether there is a next page
	if link != nil && wanted.Domain != nil {
		wanted.Domain = new(caller.domainMeant(*wanted.Domain))
	}
	if page.scope, err = caller.readScope(wanted.Domain); err != nil {
		return history, err
	}
	var id store.ID
	if link != nil {
		written := api.ID{Domain: caller.domainMeant(link.Domain), Slug: link.Slug}
		if id, err = caller.parseID(written, link.saysPattern()); err != nil {
			return history, err
		}
	}
	err = s.Store.Read(ctx, func(view store.Reader) error {
		if link != nil {
			history.Revisions, err = page.ofLink(ctx, view, caller.Scope, id)
		} else {
			history.Revisions, err = page.ofAll(ctx, view, caller.Scope)
		}
		return err
	})
	if len(history.Revisions) > size {
		history.Revisions = history.Revisions[:size]
		history.Next = strconv.FormatInt(history.Revisions[size-1].Revision, 10)
	}
	return history, err
}

// describe returns as much of a revision as a token may see. The message of one that
// also touched other domains may speak of them.
func describe(revision *store.Revision, visible store.Scope) api.Revision {
	counts, whole := revision.Within(visible)
	described := api.Revision{
		Revision: revision.Number, Time: revision.Time.UTC(), Author: revision.Author,
		Kind: revision.Kind, Reverts: revision.Reverts, Counts: counts,
	}
	if whole {
		described.Message = revision.Message
	}
	return described
}

func (p historyPage) ofAll(ctx context.Context, view store.Reader, visible store.Scope) ([]api.Revision, error) {
	revisions, err := view.Revisions(
		ctx,
		store.RevisionFilter{Below: p.cursor, Scope: p.scope, Author: p.author, Limit: p.limit},
	)
	if err != nil {
		return nil, err
	}
	described := make([]api.Revision, len(revisions))
	for i, revision := range revisions {
		described[i] = describe(&revision, visible)
		changes, err := view.History(ctx,
			store.HistoryFilter{Revision: revision.Number, Scope: p.scope, Limit: listedChanges})
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			described[i].Changes = append(described[i].Changes, c.Change)
		}
	}
	return described, nil
}

func (p historyPage) ofLink(
	ctx context.Context,
	view store.Reader,
	visible store.Scope,
	id store.ID,
) ([]api.Revision, error) {
	changes, err := p.changesOf(ctx, view, id)
	if err != nil {
		return nil, err
	}
	numbers := []int64{}
	byRevision := map[int64][]api.Change{}
	for _, c := range changes {
		numbers = append(numbers, c.Revision)
		byRevision[c.Revision] = []api.Change{c.Change}
	}
	erased, err := erasuresOf(ctx, view, []store.ID{id})
	if err != nil {
		return nil, err
	}
	numbers = append(numbers, erased[id].Revision)
	revisions, err := view.Revisions(
		ctx,
		store.RevisionFilter{Numbers: numbers, Below: p.cursor, Author: p.author, Limit: p.limit},
	)
	described := make([]api.Revision, len(revisions))
	for i, revision := range revisions {
		described[i] = describe(&revision, visible)
		described[i].Changes = byRevision[revision.Number]
	}
	return described, err
}

// changesOf returns a link's changes with both their specs. It starts with the one
// at the cursor, which holds the spec that the next older one stored.
func (p historyPage) changesOf(ctx context.Context, view store.Reader, id store.ID) ([]store.Change, error) {
	filter := store.HistoryFilter{Link: &id, Limit: p.limit + 1, Specs: true}
	if p.author != "" {
		filter.Limit = 0 // any of them may be the author's
	}
	if p.cursor > 0 {
		filter.Below = p.cursor + 1
	}
	changes, err := view.History(ctx, filter)
	if err != nil {
		return nil, err
	}
	specs := map[string]json.RawMessage{}
	link, err := findLink(ctx, view, id)
	if link != nil {
		specs[link.Digest] = link.Spec
	}
	for _, c := range changes {
		if c.After != nil {
			c.After.Link = specs[c.After.Digest]
		}
		if c.Before != nil {
			specs[c.Before.Digest] = c.Before.Link
		}
	}
	return changes, err
}
