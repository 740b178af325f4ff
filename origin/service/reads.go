package service

import (
	"cmp"
	"context"
	"time"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

// findLink returns a link with its spec, or nil.
func findLink(ctx context.Context, view store.Reader, id store.ID) (*store.Link, error) {
	found, err := view.Links(ctx, []store.ID{id}, true)
	return found[id], err
}

// describeLinks returns links as the API shows them, without their clicks.
func describeLinks(ctx context.Context, view store.Reader, links []store.Link) ([]api.Link, error) {
	states, err := view.States(ctx, idsOfLinks(links))
	described := make([]api.Link, len(links))
	for i := range links {
		link := &links[i]
		described[i] = api.Link{Spec: link.Spec, Meta: api.Meta{
			ID: api.ID(link.ID), Owner: link.Owner, Revision: link.Revision, UpdatedAt: link.UpdatedAt.UTC(),
			Created: link.CreatedAt.UTC(), Blocked: states[link.ID].Blocked,
		}}
		if limit := limitOf(link.Spec); limit != nil {
			described[i].VisitsLeft = new(max(*limit-states[link.ID].Visits, 0))
		}
	}
	return described, err
}

func idsOfLinks(links []store.Link) []store.ID {
	ids := make([]store.ID, len(links))
	for i := range links {
		ids[i] = links[i].ID
	}
	return ids
}

// read returns nil if there is no such link.
func (s *Service) read(ctx context.Context, id store.ID) (link *api.Link, err error) {
	err = s.Store.Read(ctx, func(view store.Reader) error {
		stored, err := findLink(ctx, view, id)
		if err != nil || stored == nil {
			return err
		}
		described, err := describeLinks(ctx, view, []store.Link{*stored})
		link = &described[0]
		return err
	})
	return link, err
}

// Get returns a link and its digest.
func (s *Service) Get(ctx context.Context, caller Caller, ref Ref) (api.Link, string, error) {
	id, err := s.resolve(ctx, caller, tokens.Read, ref)
	if err != nil {
		return api.Link{}, "", err
	}
	link, err := s.read(ctx, id)
	if err != nil || link == nil {
		return api.Link{}, "", cmp.Or(err, notFound(id))
	}
	links := []api.Link{*link}
	s.addClicks(ctx, links)
	return links[0], origin.Digest(link.Spec), nil
}

// clicksWait is the most that a read of links waits for the click store.
const clicksWait = 3 * time.Second

// addClicks leaves them out if the click store is away, since links must stay readable.
func (s *Service) addClicks(ctx context.Context, links []api.Link) {
	if s.Clicks == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, clicksWait)
	defer cancel()
	ids := make([]store.ID, len(links))
	for i := range links {
		ids[i] = store.ID(links[i].ID)
	}
	totals, err := s.totalsOf(ctx, ids)
	for i := 0; i < len(totals) && err == nil; i++ {
		links[i].Clicks = &totals[i].Clicks
	}
}

// totalsOf returns the clicks of each link, in order.
func (s *Service) totalsOf(ctx context.Context, ids []store.ID) ([]clickstore.Total, error) {
	names := make([]clickstore.Link, len(ids))
	for i, id := range ids {
		names[i] = clickstore.Link(id)
	}
	found, err := s.Clicks.Totals(ctx, names)
	if err != nil {
		return nil, s.clickFailure(err)
	}
	totals := make([]clickstore.Total, len(ids))
	for i, name := range names {
		totals[i] = clickstore.Total{Link: name, Clicks: found[name]}
	}
	return totals, nil
}

// Page asks for a part of a long list.
type Page struct {
	// Domain is nil for all that the caller may see, and Limit for the usual size.
	Domain *string
	Limit  *int
	// Cursor is the Next of the page before, or "".
	Cursor string
}

var errCursor = api.Refusal(api.BadRequest, "cursor is the next of the page before")

func (p Page) size(usual, most int) (int, error) {
	if p.Limit == nil {
		return usual, nil
	}
	if *p.Limit < 1 || *p.Limit > most {
		return 0, api.Refusal(api.BadRequest, "limit is a number from 1 to %d", most)
	}
	return *p.Limit, nil
}

// Domains returns the domains that the caller is limited to, or else those that have links.
func (s *Service) Domains(ctx context.Context, caller Caller) (domains []string, err error) {
	if domains, err = caller.readScope(nil); domains != nil || err != nil {
		return domains, err
	}
	err = s.Store.Read(ctx, func(view store.Reader) error {
		domains, err = view.Domains(ctx)
		return err
	})
	return domains, err
}

// Around returns the links that a request may be put to, of those that the caller may see.
func (s *Service) Around(ctx context.Context, caller Caller, host, path string) (links []api.Link, err error) {
	if err := caller.Require(tokens.Read); err != nil {
		return nil, err
	}
	err = s.Store.Read(ctx, func(view store.Reader) error {
		around := newFinder(ctx, view, s.Compiler, caller.Scope)
		_, _ = rules.Outranked(around, host, path) // a link that does not compile answers nobody
		candidates, _ := rules.Candidates(around, host, path)
		ids := idsOfLinks(around.found)
		for _, candidate := range candidates { // there may be too many patterns for found
			ids = append(ids, store.ID{Domain: candidate.Link.Domain(), Slug: candidate.Link.Slug()})
		}
		found, err := view.Links(ctx, ids, true)
		if err != nil || around.err != nil {
			return cmp.Or(err, around.err)
		}
		var stored []store.Link
		for _, link := range found {
			stored = append(stored, *link)
		}
		links, err = describeLinks(ctx, view, stored)
		return err
	})
	return links, err
}
