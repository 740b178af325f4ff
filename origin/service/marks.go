package service

import (
	"context"
	"slices"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/store"
)

// leaveMarks marks the links that an edit or a revert has changed, so that no apply undoes it unasked.
func leaveMarks(ctx context.Context, tx store.Tx, job *write) error {
	if job.note.Kind != api.KindEdit && job.note.Kind != api.KindRevert {
		return nil
	}
	for edits := range job.edits.Batches() {
		ids := make([]store.ID, len(edits))
		for i, edit := range edits {
			ids[i] = edit.ID()
		}
		earlier, err := tx.Marks(ctx, ids)
		if err != nil {
			return err
		}
		var marks []store.Mark
		for _, edit := range edits {
			if owner := ownerOfMark(edit, earlier[edit.ID()]); owner != "" {
				mark := api.Mark{Owner: owner, Author: job.note.Author, Time: job.note.Time}
				marks = append(marks, store.Mark{ID: edit.ID(), Mark: mark})
			}
		}
		if err := tx.SetMarks(ctx, marks); err != nil {
			return err
		}
	}
	return nil
}

// ownerOfMark returns the owner whose apply could undo an edit. That is api.Owner if anybody's files may
// hold the link, as after an export. It is "" for a link that the API has only made, which undoes nothing.
func ownerOfMark(edit store.Edit, earlier *api.Mark) string {
	for _, link := range []*store.Link{edit.After, edit.Before} {
		if link != nil && link.Owner != api.Owner {
			return link.Owner
		}
	}
	if earlier != nil {
		return earlier.Owner
	}
	if edit.Before != nil {
		return api.Owner
	}
	return ""
}

// undoes reports whether an apply that leaves a link with a digest would undo a marked write.
// The digest is "" for a deletion.
func undoes(mark *api.Mark, stored *store.Link, digest string) bool {
	return mark != nil && digestOf(stored) != digest
}

// maySettle reports whether an owner's files, by agreeing with what is stored, clear a mark.
// Files that lack a deleted link of the API's say nothing of it.
func maySettle(owner string, mark *api.Mark, stored *store.Link) bool {
	return mark != nil && (mark.Owner == owner || mark.Owner == api.Owner && stored != nil)
}

func digestOf(link *store.Link) string {
	if link == nil {
		return ""
	}
	return link.Digest
}

// replaceMarks makes the marks of a scope exactly the given ones, but for those to skip.
func replaceMarks(
	ctx context.Context, tx store.Tx, scope store.Scope, marks *packed.List[store.Mark], skip func(store.Mark) bool,
) error {
	var old packed.List[store.ID]
	for mark, err := range store.EachMark(ctx, tx, store.MarkFilter{Scope: scope}) {
		if err != nil {
			return err
		}
		old.Add(mark.ID, 0)
	}
	for ids := range old.Drain() {
		if err := tx.ClearMarks(ctx, ids); err != nil {
			return err
		}
	}
	for batch := range marks.Drain() {
		if err := tx.SetMarks(ctx, slices.DeleteFunc(batch, skip)); err != nil {
			return err
		}
	}
	return nil
}
