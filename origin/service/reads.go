package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
)

const maxPage = 5000

// findLink returns a link with its spec, or nil.
func findLink(ctx context.Context, view store.Reader, id store.ID) (*store.Link, error) {
	found, err := view.Links(ctx, []store.ID{id}, true)
	return found[id], err
}

func apiLink(link *store.Link) api.Link {
	return api.Link{
		Spec: link.Spec,
		Meta: api.Meta{ID: api.ID(link.ID), Owner: link.Owner, Revision: link.Revision, UpdatedAt: link.UpdatedAt.UTC()},
	}
}

// Get returns a link and its digest.
func (s *Service) Get(ctx context.Context, caller Caller, ref Ref) (api.Link, string, error) {
	id, err := s.resolve(ctx, caller, tokens.Read, ref)
	if err != nil {
		return api.Link{}, "", err
	}
	var link *store.Link
	err = s.Store.Read(ctx, func(view store.Reader) error {
		link, err = findLink(ctx, view, id)
		return err
	})
	if err != nil || link == nil {
		return api.Link{}, "", cmp.Or(err, notFound(id))
	}
	return apiLink(link), link.Digest, nil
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

// List returns a page of the links of an owner or, for nil, of all.
func (s *Service) List(ctx context.Context, caller Caller, owner *string, page Page) (api.List, error) {
	list := api.List{Links: []api.Link{}}
	size, err := page.size(100, maxPage)
	if err != nil {
		return list, err
	}
	after, err := base64.RawURLEncoding.DecodeString(page.Cursor)
	if err != nil || !store.ValidText(string(after)) {
		return list, errCursor
	}
	filter := store.Filter{Owner: owner, Limit: size + 1, Specs: true} // one more shows whether there is a next page
	filter.After.Domain, filter.After.Slug, _ = strings.Cut(string(after), "/")
	if filter.Scope, err = caller.readScope(page.Domain); err != nil {
		return list, err
	}
	var links []store.Link
	err = s.Store.Read(ctx, func(view store.Reader) error {
		links, err = view.List(ctx, filter)
		return err
	})
	if len(links) > size {
		links = links[:size]
		last := links[size-1]
		list.Next = base64.RawURLEncoding.EncodeToString([]byte(last.Domain + "/" + last.Slug))
	}
	for i := range links {
		list.Links = append(list.Links, apiLink(&links[i]))
	}
	return list, err
}
