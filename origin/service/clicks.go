package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
)

var errNoClickStore = api.Refusal(api.Conflict, "the origin has no click store; start it with --click-db")

// StoreClicks takes lines of JSON, and returns how many of them were no clicks. A click that comes twice counts once.
func (s *Service) StoreClicks(ctx context.Context, caller Caller, lines []byte) (rejected int, err error) {
	if caller.Require(tokens.POP) != nil && caller.requireOperator("") != nil {
		return 0, api.Refusal(api.Forbidden, "clicks need a pop token, or a write token without an owner")
	}
	if s.Clicks == nil {
		return 0, errNoClickStore
	}
	events, rejected := clickstore.Parse(lines)
	clicked := map[store.ID]bool{}
	for i := range events {
		if err := caller.allow(events[i].Domain); err != nil {
			return 0, err
		}
		clicked[store.ID{Domain: events[i].Domain, Slug: events[i].Slug}] = true
	}
	ids := slices.Collect(maps.Keys(clicked))
	erased, err := s.erasedAmong(ctx, ids)
	if err != nil {
		return 0, err
	}
	cutoff := s.clickCutoff().Truncate(24 * time.Hour)
	events = slices.DeleteFunc(events, func(e clicks.Event) bool {
		link, wasErased := erased[store.ID{Domain: e.Domain, Slug: e.Slug}]
		return e.Time.Before(cutoff) || wasErased && (link.madeAnew.IsZero() || e.Time.Before(link.madeAnew))
	})
	if err := s.Clicks.Add(ctx, events); err != nil {
		return 0, s.clickFailure(err)
	}
	return rejected, s.eraseAgain(context.WithoutCancel(ctx), ids, erased)
}

// erasedLink is when a name was last erased, and when a link was made with it since, if one is there now.
type erasedLink struct{ erased, madeAnew time.Time }

func (s *Service) erasedAmong(ctx context.Context, ids []store.ID) (map[store.ID]erasedLink, error) {
	found := map[store.ID]erasedLink{}
	err := s.Store.Read(ctx, func(view store.Reader) error {
		erasures, err := erasuresOf(ctx, view, ids)
		if err != nil || len(erasures) == 0 {
			return err
		}
		links, err := view.Links(ctx, slices.Collect(maps.Keys(erasures)), false)
		for id, erasure := range erasures {
			link := erasedLink{erased: erasure.Time}
			if links[id] != nil {
				link.madeAnew = links[id].CreatedAt.Truncate(time.Millisecond) // as precise as a click
			}
			found[id] = link
		}
		return err
	})
	return found, err
}

// eraseAgain deletes the clicks of the links that were erased while those were on their way into the store.
func (s *Service) eraseAgain(ctx context.Context, ids []store.ID, known map[store.ID]erasedLink) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	erased, err := s.erasedAmong(ctx, ids)
	for id, link := range erased {
		if !link.erased.Equal(known[id].erased) {
			err = errors.Join(err, s.Clicks.Erase(ctx, clickstore.Link(id)))
		}
	}
	return err
}

// clickCutoff is zero if every click is kept.
func (s *Service) clickCutoff() time.Time {
	if s.ClickRetention == 0 {
		return time.Time{}
	}
	return time.Now().Add(-s.ClickRetention)
}

// clickFailure logs a failure of the click store, and gives the caller no details of it.
func (s *Service) clickFailure(err error) error {
	if !errors.Is(err, context.Canceled) {
		s.clickFailureLog.Do(func() { s.Log.Error("the click store failed", "error", err) })
	}
	return api.Refusal(api.Unavailable, "the origin's click store is unavailable; its log says why")
}

func (s *Service) tidyClicks(ctx context.Context) {
	for {
		if err := s.Clicks.Tidy(ctx, s.clickCutoff()); err != nil && ctx.Err() == nil {
			s.Log.Warn("the click store could not be tidied", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Hour):
		}
	}
}
