package service

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// irreversible says why some kinds of revision are not reverted.
var irreversible = map[api.Kind]string{
	api.KindBlock:   "only unblock lifts a block",
	api.KindUnblock: "block the link again instead",
	api.KindErase:   "nothing is left of the link that it erased",
}

// RolledBack is the answer to a revert or a restore. Its changes may be too many to hold as a list.
type RolledBack struct {
	Written api.Written
	Changes iter.Seq[api.Change]
}

// rollBack commits a revert or a restore, whose edits decide adds.
func (s *Service) rollBack(
	ctx context.Context,
	job *write,
	specs bool,
	decide steps,
) (*RolledBack, error) {
	err := s.commit(ctx, job, func(ctx context.Context, tx store.Tx) error {
		if err := decide(ctx, tx); err != nil {
			return err
		}
		return s.change(ctx, tx, job)
	})
	if err != nil {
		return nil, err
	}
	changes := func(yield func(api.Change) bool) {
		for edit := range job.edits.All() {
			change := edit.Change()
			if specs && edit.Before != nil {
				change.Before.Link = edit.Before.Spec
			}
			if specs && edit.After != nil {
				change.After.Link = edit.After.Spec
			}
			if !yield(change) {
				return
			}
		}
	}
	return &RolledBack{job.written(), changes}, nil
}

// Revert puts back the links that a revision changed.
func (s *Service) Revert(
	ctx context.Context,
	caller Caller,
	revision int64,
	settings api.Rollback,
) (*RolledBack, error) {
	job, err := s.newWrite(ctx, caller, api.KindRevert, settings.Write)
	if err != nil {
		return nil, err
	}
	job.note.Reverts = revision
	wanted, err := s.gather(job, true, func(into *operations) error {
		return s.Store.Read(ctx, func(view store.Reader) error { return readUndone(ctx, view, job, into) })
	})
	if err != nil {
		return nil, err
	}
	changedSince := fmt.Sprintf("it has changed since revision %d; use force to undo that change too", revision)
	return s.rollBack(ctx, job, settings.Specs, func(ctx context.Context, tx store.Tx) error {
		var conflicts problems
		for batch := range wanted.Drain() {
			existing, err := tx.Links(ctx, idsOf(batch), settings.Specs)
			if err != nil {
				return err
			}
			erased, err := erasuresOf(ctx, tx, idsOf(batch))
			if err != nil {
				return err
			}
			for _, op := range batch {
				if erased[op.ID].Revision > revision {
					continue // that happened after the history was read
				}
				if !job.Force && !store.Same(existing[op.ID].Version(), op.Replaces) {
					conflicts.addFor(op.ID, changedSince)
				}
				job.replace(existing[op.ID], op.Draft)
			}
		}
		return cmp.Or(job.forbidden, conflicts.refuse(api.Conflict))
	})
}

// readUndone adds an operation for each change of the revision that a job reverts.
func readUndone(ctx context.Context, view store.Reader, job *write, into *operations) error {
	number := job.note.Reverts
	if number < 1 || number > view.Head().Revision {
		return api.Refusal(api.NotFound, "there is no revision %d", number)
	}
	found, err := view.Revisions(ctx, store.RevisionFilter{Numbers: []int64{number}})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return api.Refusal(api.Gone,
			"revision %d is not in the history: it is older than the origin's --history, or was made before an upgrade",
			number)
	}
	if _, whole := found[0].Within(job.scope); !whole {
		return api.Refusal(api.Forbidden, "revision %d is not within the domains that the token is limited to", number)
	}
	if reason := irreversible[found[0].Kind]; reason != "" {
		return api.Refusal(api.Conflict, "revision %d cannot be reverted: %s", number, reason)
	}
	for change, err := range store.EachChange(ctx, view, number) {
		if err != nil {
			return err
		}
		into.add(operation{ID: store.ID(change.ID), Replaces: change.After, created: change.Created}, change.Before)
	}
	return nil
}
