package service

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin/store"
)

const (
	// fewToSort is how many links are worth sorting by their clicks. Among more, the most clicked soon fill a page.
	fewToSort = 2000
	// walkStep is how many links are read at once on the way to a page.
	walkStep = 500
)

// findMostClicked joins the links, which are in one database, to their clicks, which are in another.
func (s *Service) findMostClicked(
	ctx context.Context, view store.Reader, wanted store.Search, last *place,
) (links []store.Link, clicks []int64, err error) {
	after := clickstore.Total{Clicks: math.MaxInt64}
	if last != nil {
		after = clickstore.Total{Link: clickstore.Link(last.id), Clicks: last.rank}
	}
	page, few, err := s.sortIfFew(ctx, view, wanted, after)
	if !few && err == nil && after.Clicks > 0 {
		page, err = s.walkClicked(ctx, view, wanted, after)
		after = clickstore.Total{}
	}
	if !few && err == nil && len(page) < wanted.Limit {
		page, err = s.appendUnclicked(ctx, view, page, wanted, after.Link)
	}
	if err != nil {
		return nil, nil, err
	}
	page = page[:min(len(page), wanted.Limit)]
	stored, err := view.Links(ctx, idsOfTotals(page), true)
	if err != nil {
		return nil, nil, err
	}
	for _, total := range page {
		links = append(links, *stored[store.ID(total.Link)])
		clicks = append(clicks, total.Clicks)
	}
	return links, clicks, nil
}

func idsOfTotals(totals []clickstore.Total) []store.ID {
	ids := make([]store.ID, len(totals))
	for i, total := range totals {
		ids[i] = store.ID(total.Link)
	}
	return ids
}

func mostClickedFirst(a, b clickstore.Total) int {
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Slug, b.Slug))
}

// sortIfFew returns all the wanted links that follow one, if the search finds few.
func (s *Service) sortIfFew(
	ctx context.Context, view store.Reader, wanted store.Search, after clickstore.Total,
) (totals []clickstore.Total, few bool, err error) {
	wanted.Limit = fewToSort + 1
	links, err := view.Search(ctx, wanted)
	if err != nil || len(links) > fewToSort {
		return nil, false, err
	}
	totals, err = s.totalsOf(ctx, idsOfLinks(links))
	totals = slices.DeleteFunc(totals, func(total clickstore.Total) bool { return mostClickedFirst(total, after) <= 0 })
	slices.SortFunc(totals, mostClickedFirst)
	return totals, true, err
}

// walkClicked goes down the links that have clicks, until a page of them is wanted.
func (s *Service) walkClicked(
	ctx context.Context, view store.Reader, wanted store.Search, after clickstore.Total,
) (page []clickstore.Total, err error) {
	among := wanted
	among.Limit = 0
	// Each step is longer, since ClickHouse counts everything for each.
	for step := walkStep; len(page) < wanted.Limit; step = min(2*step, 32*walkStep) {
		totals, err := s.Clicks.MostClicked(ctx, wanted.Scope, &after, step)
		if err != nil {
			return nil, s.clickFailure(err)
		}
		if len(totals) == 0 {
			break
		}
		after = totals[len(totals)-1]
		among.Among = idsOfTotals(totals)
		links, err := view.Search(ctx, among)
		if err != nil {
			return nil, err
		}
		isWanted := map[clickstore.Link]bool{}
		for i := range links {
			isWanted[clickstore.Link(links[i].ID)] = true
		}
		page = append(page, slices.DeleteFunc(totals, func(t clickstore.Total) bool { return !isWanted[t.Link] })...)
	}
	return page, nil
}

// appendUnclicked fills a page with the wanted links that have no clicks, and follow one by domain and slug.
func (s *Service) appendUnclicked(
	ctx context.Context, view store.Reader, page []clickstore.Total, wanted store.Search, after clickstore.Link,
) ([]clickstore.Total, error) {
	size := wanted.Limit
	wanted.After = store.ID(after)
	wanted.Limit = walkStep
	for len(page) < size {
		links, err := view.Search(ctx, wanted)
		if err != nil || len(links) == 0 {
			return page, err
		}
		wanted.After = links[len(links)-1].ID
		totals, err := s.totalsOf(ctx, idsOfLinks(links))
		if err != nil {
			return nil, err
		}
		page = append(page, slices.DeleteFunc(totals, func(t clickstore.Total) bool { return t.Clicks > 0 })...)
	}
	return page, nil
}
