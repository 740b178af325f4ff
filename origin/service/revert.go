package service

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// putBack commits a revert or a restore, whose edits decide adds, and answers with what they were.
func (s *Service) putBack(
	ctx context.Context,
	w http.ResponseWriter,
	job *write,
	specs bool,
	decide func(store.Tx) error,
) error {
	err := s.commit(ctx, job, func(tx store.Tx) error {
		if err := decide(tx); err != nil {
			return err
		}
		return s.change(ctx, tx, job)
	})
	if err != nil {
		return err
	}
	return respondWithList(w, job.written(), "changes", func(yield func(api.Change) bool) {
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
	})
}

func (s *Service) revert(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	job, err := s.newWrite(r, api.KindRevert)
	if err != nil {
		return err
	}
	if job.note.Reverts, err = strconv.ParseInt(r.PathValue("revision"), 10, 64); err != nil {
		return refusal(http.StatusBadRequest, "a revision is a whole number")
	}
	wanted, err := s.gather(job, true, func(into *operations) error {
		return s.Store.Read(ctx, func(view store.Reader) error { return readUndone(ctx, view, job, into) })
	})
	if err != nil {
		return err
	}
	specs := queryOf(r).on("specs")
	changedSince := fmt.Sprintf("it has changed since revision %d; use force to undo that change too", job.note.Reverts)
	return s.putBack(ctx, w, job, specs, func(tx store.Tx) error {
		var conflicts problems
		for batch := range wanted.Drain() {
			existing, err := tx.Links(ctx, idsOf(batch), specs)
			if err != nil {
				return err
			}
			for _, op := range batch {
				if !job.force && !store.Same(existing[op.ID].Version(), op.Replaces) {
					conflicts.addFor(op.ID, changedSince)
				}
				job.replace(existing[op.ID], op.Draft)
			}
		}
		return conflicts.refuse(http.StatusConflict)
	})
}

// readUndone adds an operation for each change of the revision that a job reverts.
func readUndone(ctx context.Context, view store.Reader, job *write, into *operations) error {
	number := job.note.Reverts
	if number < 1 || number > view.Head().Revision {
		return refusal(http.StatusNotFound, "there is no revision %d", number)
	}
	found, err := view.Revisions(ctx, store.RevisionFilter{Numbers: []int64{number}})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return refusal(http.StatusGone,
			"revision %d is not in the history: it is older than the origin's --history, or was made before an upgrade",
			number)
	}
	if _, whole := found[0].Within(job.scope); !whole {
		return refusal(http.StatusForbidden, "revision %d is not within the domains that the token is limited to", number)
	}
	for change, err := range store.EachChange(ctx, view, number) {
		if err != nil {
			return err
		}
		into.add(operation{ID: store.ID(change.ID), Replaces: change.After}, change.Before)
	}
	return nil
}
