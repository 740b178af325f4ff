package service

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// applying is an apply in progress, and the conflicts that it has found.
type applying struct {
	*write
	batch     api.Batch
	conflicts problems
}

// Apply carries out the lines as one revision, or none of them.
func (s *Service) Apply(
	ctx context.Context, caller Caller, batch api.Batch, lines iter.Seq2[api.Operation, error],
) (written api.Written, err error) {
	if err := checkOwner(batch.Owner); err != nil {
		return written, err
	}
	if caller.Owner != "" && caller.Owner != batch.Owner {
		return written, api.Refusal(api.Forbidden, "owner: the token may apply only as the owner %s", caller.Owner)
	}
	job := &applying{batch: batch}
	if job.write, err = s.newWrite(ctx, caller, api.KindApply, batch.Write); err != nil {
		return written, err
	}
	wanted, err := s.gather(job.write, batch.Verbatim,
		func(into *operations) error { return readOperations(caller, batch.Owner, lines, into) })
	if err != nil {
		return written, err
	}
	err = s.commit(ctx, job.write, func(ctx context.Context, tx store.Tx) error {
		if err := job.checkBase(ctx, tx, batch.Base); err != nil {
			return err
		}
		for some := range wanted.Drain() {
			if err := job.take(ctx, tx, some); err != nil {
				return err
			}
		}
		if err := cmp.Or(job.forbidden, job.conflicts.refuse(api.Conflict)); err != nil {
			return err
		}
		return s.change(ctx, tx, job.write)
	})
	return job.written(), err
}

func readOperations(caller Caller, owner string, lines iter.Seq2[api.Operation, error], into *operations) error {
	for line, err := range lines {
		if err != nil {
			return api.Unreadable(err)
		}
		id, err := caller.parseID(line.ID, line.Pattern)
		if err != nil {
			return err
		}
		op := operation{ID: id, Overwrite: line.Overwrite, Settle: line.Settle}
		if line.Replaces != "" {
			op.Replaces = &api.Version{Digest: line.Replaces}
		}
		switch {
		case line.Link == nil:
			into.add(op, nil)
		case line.Settle:
			return api.Refusal(api.BadRequest, "%s: a line that settles has no link", line.ID)
		default:
			into.add(op, &api.Version{Owner: owner, Link: line.Link})
		}
	}
	return nil
}

// checkBase refuses an apply whose plan, made at the revision base, has missed
// another write of many links to the same owner. A nil base is not checked.
func (a *applying) checkBase(ctx context.Context, tx store.Tx, base *int64) error {
	if base == nil {
		return nil
	}
	later, err := tx.Revisions(ctx, store.RevisionFilter{Above: *base, Scope: a.scope})
	if err != nil {
		return err
	}
	for _, revision := range later {
		if slices.Contains([]api.Kind{api.KindEdit, api.KindBlock, api.KindUnblock}, revision.Kind) {
			continue // the apply's own links are compared by digest, and to the others it makes no difference
		}
		changes, err := tx.History(ctx,
			store.HistoryFilter{Revision: revision.Number, Owner: a.batch.Owner, Scope: a.scope, Limit: 1})
		if err != nil {
			return err
		}
		if len(changes) > 0 {
			return api.Refusal(api.Conflict,
				"revision %d, by %s, has changed the links of the owner %s since the plan was made; apply again",
				revision.Number, revision.Author, a.batch.Owner)
		}
	}
	return nil
}

// take turns operations into edits or conflicts, and clears the marks that they answer.
func (a *applying) take(ctx context.Context, tx store.Tx, batch []operation) error {
	existing, err := tx.Links(ctx, idsOf(batch), false)
	if err != nil {
		return err
	}
	marks, err := tx.Marks(ctx, idsOf(batch))
	if err != nil {
		return err
	}
	var answered []store.ID
	for _, op := range batch {
		before, mark := existing[op.ID], marks[op.ID]
		if !op.Settle {
			a.guard(before)
		} else if a.owner != "" && mark != nil && mark.Owner != a.owner {
			continue // the mark protects a link that is not the token's
		}
		if conflict := a.conflict(op, before, mark); conflict != "" {
			a.conflicts.addFor(op.ID, conflict)
			continue
		}
		if !op.Settle {
			a.replace(before, op.Draft)
		}
		if mark != nil && op.Draft != nil || maySettle(a.batch.Owner, mark, before) {
			answered = append(answered, op.ID)
		}
	}
	return tx.ClearMarks(ctx, answered)
}

// conflict says why an operation cannot go ahead, or returns "".
func (a *applying) conflict(op operation, before *store.Link, mark *api.Mark) string {
	switch {
	case digestOf(before) != cmp.Or(op.Replaces, &api.Version{}).Digest:
		return "it has changed since the plan was made; apply again"
	case op.Settle:
		return ""
	case before != nil && before.Owner != a.batch.Owner && (!a.batch.Adopt || op.Draft == nil):
		return "it belongs to the owner " + before.Owner
	case undoes(mark, before, digestOf(op.Draft.link())) && !a.batch.Overwrite && !op.Overwrite:
		return "it " + mark.Describe(before != nil) + "; make the files agree, or use overwrite to undo that"
	}
	return ""
}
