package service

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// Restore makes the origin hold exactly the links of a backup, within the backup's domains. It brings
// back nothing that was erased, lifts no block, and lowers no count of visits.
func (s *Service) Restore(
	ctx context.Context, caller Caller, lines iter.Seq2[api.BackupLine, error], settings api.Rollback,
) (*RolledBack, error) {
	if err := caller.requireOperator("restore a backup"); err != nil {
		return nil, err
	}
	job, err := s.newWrite(ctx, caller, api.KindRestore, settings.Write)
	if err != nil {
		return nil, err
	}
	backup := &restoring{caller: caller, marked: idSet{}}
	wanted, err := s.gather(job, true, func(into *operations) error { return backup.readLines(lines, into) })
	if err != nil {
		return nil, err
	}
	backup.marked = nil // frees it
	return s.rollBack(ctx, job, settings.Specs, func(ctx context.Context, tx store.Tx) error {
		r := restorer{restoring: backup, tx: tx, job: job, specs: settings.Specs, newlyBlocked: idSet{}}
		if err := r.restoreErasures(ctx); err != nil {
			return err
		}
		if err := r.restoreStates(ctx); err != nil {
			return err
		}
		if err := r.restoreLinks(ctx, wanted); err != nil {
			return err
		}
		return replaceMarks(ctx, tx, backup.scope, &backup.marks,
			func(mark store.Mark) bool { return r.erasedSince(mark.ID, mark.Time) })
	})
}

// restorer stores a backup that has been read.
type restorer struct {
	*restoring
	tx    store.Tx
	job   *write
	specs bool
	// erased is by domain and hash, since a token may restore any hash within its own domains.
	erased       map[[2]string]time.Time
	newlyBlocked idSet
}

func (r *restorer) restoreErasures(ctx context.Context) error {
	if err := r.tx.AddErasures(ctx, r.erasures); err != nil {
		return err
	}
	all, err := r.tx.Erasures(ctx, nil)
	r.erased = make(map[[2]string]time.Time, len(all))
	for _, erasure := range all {
		r.erased[[2]string{erasure.Domain, erasure.Hash}] = erasure.Time
	}
	return err
}

func (r *restorer) erasedSince(id store.ID, written time.Time) bool {
	return len(r.erased) > 0 && r.erased[[2]string{id.Domain, id.Hash()}].After(written)
}

func (r *restorer) restoreStates(ctx context.Context) error {
	for states := range r.states.Drain() {
		states = slices.DeleteFunc(states, func(s store.State) bool { return r.erasedSince(s.ID, r.header.Time) })
		ids := make([]store.ID, len(states))
		for i, state := range states {
			ids[i] = state.ID
		}
		existing, err := r.tx.States(ctx, ids)
		if err != nil {
			return err
		}
		for _, state := range states {
			if state.Blocked && !existing[state.ID].Blocked {
				r.newlyBlocked.add(state.ID)
			}
		}
		if err := r.tx.RaiseStates(ctx, states); err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) restoreLinks(ctx context.Context, wanted *operations) error {
	leftOut := 0
	for batch := range wanted.Drain() {
		existing, err := r.tx.Links(ctx, idsOf(batch), r.specs)
		if err != nil {
			return err
		}
		for _, op := range batch {
			if r.erasedSince(op.ID, op.Draft.CreatedAt) {
				leftOut++
				continue
			}
			op.Draft.Noted = r.newlyBlocked.has(op.ID)
			r.job.replace(existing[op.ID], op.Draft)
		}
	}
	if leftOut > 0 {
		r.job.warnings.add(api.Problem{Message: "left out " + english.Plural(leftOut, "erased link", "")})
	}
	for link, err := range store.EachLink(ctx, r.tx, store.Filter{Scope: r.scope, Specs: r.specs}) {
		if err != nil {
			return err
		}
		if !wanted.ids.has(link.ID) {
			r.job.replace(&link, nil)
		}
	}
	wanted.ids = nil // frees it
	return nil
}
