package service

import (
	"cmp"
	"context"
	"net/http"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// applying is the settings of an apply, and the conflicts that it has met.
type applying struct {
	*write
	owner            string
	adopt, overwrite bool
	conflicts        problems
}

func (s *Service) apply(w http.ResponseWriter, r *http.Request) (err error) {
	ctx := r.Context()
	query := queryOf(r)
	job := &applying{owner: query.Get("owner"), adopt: query.on("adopt"), overwrite: query.on("overwrite")}
	if err := checkOwner(job.owner); err != nil {
		return err
	}
	if job.write, err = s.newWrite(r, api.KindApply); err != nil {
		return err
	}
	wanted, err := s.gather(job.write, query.on("verbatim"),
		func(into *operations) error { return readOperations(r, job.owner, into) })
	if err != nil {
		return err
	}
	err = s.commit(ctx, job.write, func(tx store.Tx) error {
		if err := job.checkBase(ctx, tx, query.number("base")); err != nil {
			return err
		}
		for batch := range wanted.Drain() {
			if err := job.take(ctx, tx, batch); err != nil {
				return err
			}
		}
		if err := job.conflicts.refuse(http.StatusConflict); err != nil {
			return err
		}
		return s.change(ctx, tx, job.write)
	})
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, job.written())
}

func readOperations(r *http.Request, owner string, into *operations) error {
	for body := newLines(r.Body); ; {
		var line api.Operation
		if more, err := next(body, &line); err != nil {
			return unreadable(err)
		} else if !more {
			return nil
		}
		id, err := parseID(r, line.ID, line.Pattern)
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
			return refusal(http.StatusBadRequest, "%s: a line that settles has no link", line.ID)
		default:
			into.add(op, &api.Version{Owner: owner, Link: line.Link})
		}
	}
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
		if revision.Kind == api.KindEdit {
			continue // the apply's own links are compared by digest, and to the others it makes no difference
		}
		changes, err := tx.History(ctx,
			store.HistoryFilter{Revision: revision.Number, Owner: a.owner, Scope: a.scope, Limit: 1})
		if err != nil {
			return err
		}
		if len(changes) > 0 {
			return refusal(http.StatusConflict,
				"revision %d, by %s, has changed the links of the owner %s since the plan was made; apply again",
				revision.Number, revision.Author, a.owner)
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
		if conflict := a.conflict(op, before, mark); conflict != "" {
			a.conflicts.addFor(op.ID, conflict)
			continue
		}
		if !op.Settle {
			a.replace(before, op.Draft)
		}
		if mark != nil && op.Draft != nil || maySettle(a.owner, mark, before) {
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
	case before != nil && before.Owner != a.owner && (!a.adopt || op.Draft == nil):
		return "it belongs to the owner " + before.Owner
	case undoes(mark, before, digestOf(op.Draft.link())) && !a.overwrite && !op.Overwrite:
		return "it " + mark.Describe(before != nil) + "; make the files agree, or use overwrite to undo that"
	}
	return ""
}
