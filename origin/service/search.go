package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

const (
	maxPage = 5000
	// maxSearchBytes is longer than any URL that people paste.
	maxSearchBytes = 4096
)

// The orders of a list.
const (
	bySlug   = "slug"
	byNewest = "newest"
	byClicks = "clicks"
)

// Search selects and orders links. Its zero value is all of them, by domain and slug.
type Search struct {
	Owner           *string
	Text, Tag, Sort string
}

// place is where a link stands in a list. Its rank is its clicks or its time of creation, if the list is sorted by one.
type place struct {
	rank int64
	id   store.ID
}

func (p place) cursor(sort string) string {
	text := p.id.Domain + "/" + p.id.Slug
	if sort != bySlug {
		text = fmt.Sprintf("%s/%d/%s", sort, p.rank, text)
	}
	return base64.RawURLEncoding.EncodeToString([]byte(text))
}

// parseCursor returns nil for the first page.
func parseCursor(cursor, sort string) (after *place, err error) {
	if cursor == "" {
		return after, nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(cursor)
	text := string(decoded)
	after = &place{}
	if sort != bySlug && err == nil {
		var rank string
		rank, text, _ = strings.Cut(strings.TrimPrefix(text, sort+"/"), "/")
		after.rank, err = strconv.ParseInt(rank, 10, 59) // every store takes such a time
	}
	if err != nil || after.rank < 0 || !store.ValidText(text) {
		return nil, errCursor
	}
	after.id.Domain, after.id.Slug, _ = strings.Cut(text, "/")
	return after, nil
}

// List returns a page of links.
func (s *Service) List(ctx context.Context, caller Caller, search Search, page Page) (list api.List, err error) {
	wanted := store.Search{
		Text:   strings.TrimSpace(search.Text),
		Tag:    search.Tag,
		Filter: store.Filter{Owner: search.Owner},
	}
	if wanted.Scope, err = caller.readScope(page.Domain); err != nil {
		return list, err
	}
	size, err := page.size(100, maxPage)
	if err != nil {
		return list, err
	}
	wanted.Limit = size + 1 // one more shows whether there is a next page
	sort := cmp.Or(search.Sort, bySlug)
	switch {
	case !slices.Contains([]string{bySlug, byNewest, byClicks}, sort):
		return list, api.Refusal(api.BadRequest, "sort is %s, %s or %s", bySlug, byNewest, byClicks)
	case sort == byClicks && s.Clicks == nil:
		return list, api.Refusal(api.BadRequest, "sort: %v", errNoClickStore)
	case len(search.Text) > maxSearchBytes || len(search.Tag) > maxSearchBytes:
		return list, api.Refusal(api.BadRequest, "q and tag are at most %d bytes", maxSearchBytes)
	}
	after, err := parseCursor(page.Cursor, sort)
	if err != nil {
		return list, err
	}
	err = s.Store.Read(ctx, func(view store.Reader) error {
		links, ranks, err := s.find(ctx, view, wanted, sort, after)
		if err != nil {
			return err
		}
		if len(links) > size {
			links = links[:size]
			list.Next = place{ranks[size-1], links[size-1].ID}.cursor(sort)
		}
		list.Links, err = describeLinks(ctx, view, links)
		return err
	})
	s.addClicks(ctx, list.Links)
	return list, err
}

// find returns the links that follow a place, with their specs, and the rank of each.
func (s *Service) find(
	ctx context.Context, view store.Reader, wanted store.Search, sort string, after *place,
) (links []store.Link, ranks []int64, err error) {
	if sort == byClicks {
		return s.findMostClicked(ctx, view, wanted, after)
	}
	wanted.Specs = true
	wanted.Newest = sort == byNewest
	if after != nil {
		wanted.After = after.id
		wanted.AfterCreated = time.UnixMicro(after.rank)
	}
	links, err = view.Search(ctx, wanted)
	for i := range links {
		ranks = append(ranks, links[i].CreatedAt.UnixMicro())
	}
	return links, ranks, err
}
