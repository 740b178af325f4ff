package sqlite

import (
	"context"

	"github.com/turnout-edge/turnout/origin/store"
)

const (
	headQuery  = "SELECT epoch, revision, pruned_through, domains_revision FROM turnout_head"
	renewEpoch = "UPDATE turnout_head SET epoch = lower(hex(randomblob(8)))"
)

func scanHead(r row) (h store.Head, err error) {
	err = r.Scan(&h.Epoch, &h.Revision, &h.PrunedThrough, &h.DomainsRevision)
	return h, err
}

// feedTables implements store.FeedTables.
type feedTables struct{ store *Store }

func (f feedTables) Head(ctx context.Context) (store.Head, error) {
	return scanHead(f.store.readers.QueryRowContext(ctx, headQuery))
}

func (f feedTables) EndEpoch(ctx context.Context, epoch string) error {
	_, err := f.store.writer.ExecContext(ctx, renewEpoch+" WHERE epoch = ?", epoch)
	return err
}

func (f feedTables) View(ctx context.Context, job func(store.FeedView) error) error {
	return transact(ctx, f.store.readers, func(t *transaction) error { return job(t) })
}

func (t *transaction) Head() store.Head { return t.head }

func (t *transaction) Overflow(ctx context.Context, cursor int64, limit int) (int64, error) {
	return first[int64](ctx, t,
		"SELECT revision FROM turnout_changes WHERE revision > ? ORDER BY revision DESC LIMIT 1 OFFSET ?", cursor, limit)
}

func selectEntries(condition string) string {
	return "SELECT revision, domain, key, warm, deleted_at IS NOT NULL FROM turnout_changes WHERE " + condition +
		" ORDER BY revision, domain, key LIMIT ?"
}

func scanEntry(r row) (e store.FeedEntry, err error) {
	err = r.Scan(&e.Revision, &e.Key.Domain, &e.Key.Slug, &e.Warm, &e.Deleted)
	return e, err
}

func (t *transaction) EntriesAbove(ctx context.Context, revision int64) ([]store.FeedEntry, error) {
	return collect(ctx, t, scanEntry, selectEntries("revision > ?"), revision, store.PageSize)
}

func (t *transaction) EntriesAfter(ctx context.Context, last store.FeedEntry) ([]store.FeedEntry, error) {
	return collect(ctx, t, scanEntry, selectEntries("(revision, domain, key) > (?, ?, ?)"),
		last.Revision, last.Key.Domain, last.Key.Slug, store.PageSize)
}

func (t *transaction) Domains(ctx context.Context) ([]string, error) {
	return collect(ctx, t, scanValue[string], "SELECT name FROM turnout_domains")
}

func (t *transaction) Prewarmed(ctx context.Context) ([]store.Link, error) {
	return collect(ctx, t, scanLink, selectLinks(false)+" WHERE prewarm LIMIT ?", store.MaxPrewarm)
}
