package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnout-edge/turnout/origin/store"
)

func readHead(ctx context.Context, db querier) (store.Head, error) {
	rows, _ := db.Query(ctx,
		"SELECT epoch, revision, pruned_through, domains_revision FROM turnout_head") // the rows carry the error
	return pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[store.Head])
}

// feedTables implements store.FeedTables.
type feedTables struct{ pool *pgxpool.Pool }

func (f feedTables) Head(ctx context.Context) (store.Head, error) { return readHead(ctx, f.pool) }

func (f feedTables) EndEpoch(ctx context.Context, epoch string) error {
	_, err := f.pool.Exec(ctx,
		"UPDATE turnout_epoch SET value = gen_random_uuid() WHERE (SELECT epoch FROM turnout_head) = $1", epoch)
	return err
}

func (f feedTables) View(ctx context.Context, job func(store.FeedView) error) error {
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, f.pool, snapshot, func(tx pgx.Tx) error {
		h, err := readHead(ctx, tx)
		if err != nil {
			return err
		}
		return job(&reader{tx, h})
	})
}

func (r *reader) Head() store.Head { return r.head }

func (r *reader) Overflow(ctx context.Context, cursor int64, limit int) (revision int64, err error) {
	err = r.tx.QueryRow(ctx, `SELECT coalesce((SELECT revision FROM turnout_changes WHERE revision > $1
		ORDER BY revision DESC OFFSET $2 LIMIT 1), 0)`, cursor, limit).Scan(&revision)
	return revision, err
}

func (r *reader) EntriesAbove(ctx context.Context, revision int64) ([]store.FeedEntry, error) {
	return r.entries(ctx, "revision > $2", store.PageSize, revision)
}

func (r *reader) EntriesAfter(ctx context.Context, last store.FeedEntry) ([]store.FeedEntry, error) {
	return r.entries(ctx, "(revision, domain, key) > ($2, $3, $4)",
		store.PageSize, last.Revision, last.Key.Domain, last.Key.Slug)
}

func (r *reader) entries(ctx context.Context, condition string, args ...any) ([]store.FeedEntry, error) {
	rows, _ := r.tx.Query(ctx, "SELECT revision, domain, key, warm, deleted_at IS NOT NULL FROM turnout_changes WHERE "+
		condition+" ORDER BY revision, domain, key LIMIT $1", args...) // the rows carry the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (e store.FeedEntry, err error) {
		err = row.Scan(&e.Revision, &e.Key.Domain, &e.Key.Slug, &e.Warm, &e.Deleted)
		return e, err
	})
}

func (r *reader) Domains(ctx context.Context) ([]string, error) {
	rows, _ := r.tx.Query(ctx, "SELECT name FROM turnout_domains") // the rows carry the error
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (r *reader) Prewarmed(ctx context.Context) ([]store.Link, error) {
	return collect[store.Link](ctx, r.tx, "SELECT "+linkColumns(false)+" FROM turnout_links WHERE prewarm LIMIT $1",
		store.MaxPrewarm)
}

// Prune implements store.Store.
func (s *Store) Prune(ctx context.Context, history time.Duration) error {
	if err := s.pruneFeed(ctx); err != nil {
		return err
	}
	return s.trimHistory(ctx, history)
}

func (s *Store) pruneFeed(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `
		WITH locked AS (SELECT one FROM turnout_counter FOR UPDATE),
		     silent AS (DELETE FROM turnout_processes WHERE seen_at < now() - $2::interval),
		     pruned AS (DELETE FROM turnout_changes WHERE deleted_at < now() - $1::interval AND (SELECT one FROM locked) RETURNING revision)
		UPDATE turnout_counter SET pruned_through = greatest(pruned_through, (SELECT max(revision) FROM pruned))`,
		store.DeletionsKept, store.ProcessesKept)
	return err
}
