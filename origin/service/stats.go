package service

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/clicks/conversions"
	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// Stats counts the clicks of a domain or, for nil, of all that the caller may see. sales may be nil.
func (s *Service) Stats(
	ctx context.Context, caller Caller, domain *string, request stats.Request, sales *conversions.List,
) (*stats.Report, error) {
	query, err := request.Query()
	if err != nil {
		return nil, api.Refusal(api.BadRequest, "%v", err)
	}
	query.Conversions = sales
	return s.Counter(caller, domain)(ctx, query)
}

// Counter is the click store as Stats reads it.
func (s *Service) Counter(caller Caller, domain *string) stats.Source {
	return func(ctx context.Context, query *stats.Query) (report *stats.Report, err error) {
		if query.Domains, err = s.clickScope(caller, domain); err != nil {
			return nil, err
		}
		// Counts of named links have room of their own, so that they never wait behind counts of everything.
		room := s.counts
		if len(query.Links) > 0 {
			room = s.linkCounts
		}
		select {
		case room <- struct{}{}:
			defer func() { <-room }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if report, err = s.Clicks.Count(ctx, query); err != nil {
			return nil, s.clickFailure(err)
		}
		return report, nil
	}
}

// Days returns people's clicks on each UTC day that has any. The tag is "" for all links.
func (s *Service) Days(
	ctx context.Context, caller Caller, domain *string, tag string, since time.Time,
) ([]clickstore.Day, error) {
	scope, err := s.clickScope(caller, domain)
	if err != nil {
		return nil, err
	}
	days, err := s.Clicks.Days(ctx, scope, tag, since)
	if err != nil {
		return nil, s.clickFailure(err)
	}
	return days, nil
}

func (s *Service) clickScope(caller Caller, domain *string) (store.Scope, error) {
	scope, err := caller.readScope(domain)
	if err == nil && s.Clicks == nil {
		err = errNoClickStore
	}
	return scope, err
}
