package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

// errLimited refuses a limited token to a POP. One that saw only some domains
// would tell its region's Redis that the other links do not exist.
var errLimited = api.Refusal(api.Forbidden, "the token is limited to some domains; a POP needs one that is not")

// RequirePOP refuses a caller who may not follow every link.
func (c Caller) RequirePOP() error {
	if c.Scope != nil {
		return errLimited
	}
	return c.Require(tokens.FollowLinks)
}

// Lookup returns what a key holds, for a POP.
func (s *Service) Lookup(ctx context.Context, caller Caller, key origin.Key) (origin.Snapshot, error) {
	if err := caller.RequirePOP(); err != nil {
		return origin.Snapshot{}, err
	}
	snapshot, err := s.Store.GetLink(ctx, key)
	return forPOPs(snapshot), err
}

// A Load reads loadStep keys at a time, and stops once their links have loadBytes.
const (
	loadStep  = 100
	loadBytes = 4 << 20
)

// Load is Lookup for the first of many keys: as many as make an answer of a fair size.
func (s *Service) Load(ctx context.Context, caller Caller, keys []origin.Key) ([]origin.Snapshot, error) {
	if err := caller.RequirePOP(); err != nil {
		return nil, err
	}
	select {
	case s.loads <- struct{}{}:
		defer func() { <-s.loads }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var snapshots []origin.Snapshot
	err := s.Store.Read(ctx, func(view store.Reader) error {
		size := 0
		for step := range slices.Chunk(keys[:min(len(keys), origin.MaxBatch)], loadStep) {
			found, err := view.Snapshots(ctx, step)
			if err != nil || size > loadBytes {
				return err
			}
			for _, key := range step {
				snapshots = append(snapshots, forPOPs(found[key]))
				for _, link := range found[key].Links {
					size += len(link.Spec)
				}
			}
		}
		return nil
	})
	return snapshots, err
}

// Poll records how far a POP has come and what it understands, and returns the changes since.
func (s *Service) Poll(
	ctx context.Context, caller Caller, poll origin.Poll, abilities origin.Abilities,
) (origin.Page, error) {
	if err := caller.RequirePOP(); err != nil {
		return origin.Page{}, err
	}
	if err := s.Store.Report(ctx, poll, abilities.String()); err != nil && ctx.Err() == nil {
		s.Log.Warn("a POP's cursor could not be recorded", "error", err) // it still gets its changes
	}
	if poll.Leaving || poll.ReportOnly {
		return origin.Page{}, nil
	}
	return s.Store.Changes(ctx, poll)
}

// CacheStatus is Status for the last change of a link. It also answers for an alias,
// and for a link that was just deleted.
func (s *Service) CacheStatus(ctx context.Context, caller Caller, ref Ref) (api.Status, error) {
	id, err := s.resolve(ctx, caller, tokens.Read, ref)
	if err != nil {
		return api.Status{}, err
	}
	revision, err := s.Store.LastChange(ctx, origin.Key{Domain: id.Domain, Slug: rules.KeyOf(id.Slug)})
	if err != nil || revision == 0 {
		return api.Status{}, cmp.Or(err, notFound(id))
	}
	return s.statusOf(ctx, revision, time.Time{})
}

// Status says which POPs have applied a revision or, for nil, the newest. It awaits those
// that are reachable now, or were at liveAt unless that is zero.
func (s *Service) Status(ctx context.Context, caller Caller, wanted *int64, liveAt time.Time) (api.Status, error) {
	if err := caller.Require(tokens.Read); err != nil {
		return api.Status{}, err
	}
	revision, err := s.Store.Head(ctx)
	if err != nil {
		return api.Status{}, err
	}
	if wanted != nil {
		revision = *wanted
	}
	return s.statusOf(ctx, revision, liveAt)
}

func (s *Service) statusOf(ctx context.Context, revision int64, liveAt time.Time) (api.Status, error) {
	var sinceLive time.Duration
	if !liveAt.IsZero() {
		sinceLive = max(time.Since(liveAt), 0)
	}
	processes, err := s.Store.Processes(ctx)
	status := api.Status{Revision: revision, Propagated: true, POPs: []api.Process{}}
	for _, p := range processes {
		state := api.Current
		if !p.Reachable() {
			state = api.Unreachable
		} else if p.Revision < revision {
			state = api.Behind
		}
		awaited := p.Revision < revision && p.Silence-store.ReachableFor < sinceLive
		if awaited {
			status.Propagated = false
		}
		status.POPs = append(status.POPs, api.Process{
			POP: p.POP, Process: p.ID, State: state, Revision: p.Revision, LastHeard: p.SeenAt.UTC(), Awaited: awaited,
		})
	}
	return status, err
}
