package sqlite

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/origin/store"
)

// trimBatch is the most revisions that one transaction forgets, since writes wait for it.
const trimBatch = 100

// Prune implements store.Store.
func (s *Store) Prune(ctx context.Context, history time.Duration) error {
	_, err := s.processes.ExecContext(ctx, "DELETE FROM turnout_processes WHERE seen_at < ?", ago(store.ProcessesKept))
	if err != nil {
		return err
	}
	err = s.write(ctx, func(t *transaction) error {
		if err := t.forgetDeletions(ctx, ago(store.DeletionsKept)); err != nil {
			return err
		}
		return t.exec(ctx, "DELETE FROM turnout_answers WHERE made_at < ?", ago(store.AnswersKept))
	})
	for trimmed := trimBatch; err == nil && trimmed == trimBatch; {
		err = s.write(ctx, func(t *transaction) (err error) {
			trimmed, err = t.forgetRevisions(ctx, ago(history))
			return err
		})
	}
	if err != nil {
		return err
	}
	return s.scrub(ctx, true)
}

func (t *transaction) forgetDeletions(ctx context.Context, before int64) error {
	const old = " FROM turnout_changes INDEXED BY turnout_changes_deleted WHERE deleted_at < ?"
	newest, err := first[int64](ctx, t, "SELECT coalesce(max(revision), 0)"+old, before)
	if err != nil || newest == 0 {
		return err
	}
	if err := t.exec(ctx, "UPDATE turnout_head SET pruned_through = max(pruned_through, ?)", newest); err != nil {
		return err
	}
	return t.exec(ctx, "DELETE"+old, before)
}

// forgetRevisions removes the oldest revisions with their changes, and returns how many.
func (t *transaction) forgetRevisions(ctx context.Context, before int64) (int, error) {
	old, err := collect(ctx, t, scanValue[int64],
		"SELECT revision FROM turnout_revisions WHERE made_at < ? ORDER BY made_at LIMIT ?", before, trimBatch)
	if err != nil {
		return 0, err
	}
	const listed = " WHERE revision IN (SELECT value FROM json_each(?))"
	if err := t.exec(ctx, "DELETE FROM turnout_history"+listed, jsonList(old)); err != nil {
		return 0, err
	}
	return len(old), t.exec(ctx, "DELETE FROM turnout_revisions"+listed, jsonList(old))
}
