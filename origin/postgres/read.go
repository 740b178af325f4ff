package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

func linkColumns(specs bool) string {
	const others = "domain, slug, digest, aliases, prewarm, owner, revision, updated_at, created_at, edited_by, tests, "
	if specs {
		return others + "spec"
	}
	return others + "NULL"
}

// givenIDs is a table of the two arrays from idColumns.
const givenIDs = "unnest($1::text[], $2::text[]) AS g (domain, slug)"

// selectByID reads a table's rows for givenIDs.
func selectByID(columns, table string) string {
	return "SELECT " + columns + " FROM " + givenIDs + " JOIN " + table + " USING (domain, slug)"
}

func idColumns(ids []store.ID) (domains, slugs []string) {
	return unzip(ids, func(id store.ID) (string, string) { return id.Domain, id.Slug })
}

// GetLink implements origin.Source. One statement reads the links and the head,
// so both are from one snapshot.
func (s *Store) GetLink(ctx context.Context, key origin.Key) (origin.Snapshot, error) {
	rows, err := collect[struct {
		Epoch   string
		Head    int64
		Slug    *string
		Spec    []byte
		Blocked bool
	}](ctx, s.pool, `
		SELECT h.epoch, h.revision, l.slug, l.spec,
		       coalesce((SELECT blocked FROM turnout_states WHERE domain = l.domain AND slug = l.slug), false)
		FROM turnout_head h LEFT JOIN turnout_links l
		  ON l.domain = $1 AND l.slug = ANY (ARRAY(SELECT slug FROM turnout_names WHERE domain = $1 AND key = $2))
		ORDER BY l.slug`, key.Domain, key.Slug)
	var snapshot origin.Snapshot
	for _, row := range rows {
		snapshot.Epoch = row.Epoch
		snapshot.AsOf = row.Head
		if row.Slug != nil {
			snapshot.Links = append(snapshot.Links, origin.Stored{Slug: *row.Slug, Spec: row.Spec, Blocked: row.Blocked})
		}
	}
	return snapshot, err
}

// byIndex has a transaction go through indexes, as each of its statements can. Just after a bulk
// write the statistics are out of date, and the planner would read or sort a whole table for each batch.
const byIndex = "SET LOCAL jit = off; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; " +
	"SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off"

// reader implements store.Reader and store.FeedView.
type reader struct {
	tx   pgx.Tx
	head store.Head
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, job func(store.Reader) error) error {
	options := pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; " + byIndex}
	return pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
		h, err := readHead(ctx, tx)
		if err != nil {
			return err
		}
		return job(&reader{tx, h})
	})
}

func (r *reader) Links(ctx context.Context, ids []store.ID, specs bool) (map[store.ID]*store.Link, error) {
	domains, slugs := idColumns(ids)
	query := selectByID(linkColumns(specs), "turnout_links")
	rows, err := collect[store.Link](ctx, r.tx, query, replanned, domains, slugs)
	found := make(map[store.ID]*store.Link, len(rows))
	for i := range rows {
		found[rows[i].ID] = &rows[i]
	}
	return found, err
}

func (r *reader) List(ctx context.Context, f store.Filter) ([]store.Link, error) {
	return collect[store.Link](ctx, r.tx, "SELECT "+linkColumns(f.Specs)+` FROM turnout_links
		WHERE (domain, slug) > ($1, $2) AND ($3::text[] IS NULL OR domain = ANY ($3))
		  AND ($4::text IS NULL OR owner = $4) AND tests >= $6
		ORDER BY domain, slug LIMIT nullif($5::bigint, 0)`,
		replanned, f.After.Domain, f.After.Slug, []string(f.Scope), f.Owner, f.Limit, f.Tests)
}

func (r *reader) Count(ctx context.Context, owner string, scope store.Scope) (count int, err error) {
	const query = "SELECT count(*) FROM turnout_links WHERE owner = $1 AND ($2::text[] IS NULL OR domain = ANY ($2))"
	err = r.tx.QueryRow(ctx, query, replanned, owner, []string(scope)).Scan(&count)
	return count, err
}

func (r *reader) Snapshots(ctx context.Context, keys []origin.Key) (map[origin.Key]origin.Snapshot, error) {
	domains, folded := unzip(keys, func(k origin.Key) (string, string) { return k.Domain, k.Slug })
	rows, err := collect[struct {
		Domain, Key string
		origin.Stored
	}](ctx, r.tx, `
		SELECT g.domain, g.key, n.slug, (SELECT spec FROM turnout_links WHERE domain = g.domain AND slug = n.slug),
		       coalesce((SELECT blocked FROM turnout_states WHERE domain = g.domain AND slug = n.slug), false)
		FROM unnest($1::text[], $2::text[]) AS g (domain, key),
		LATERAL (SELECT DISTINCT slug FROM turnout_names WHERE domain = g.domain AND key = g.key ORDER BY slug) n`,
		replanned, domains, folded)
	snapshots := make(map[origin.Key]origin.Snapshot, len(keys))
	for _, key := range keys {
		snapshots[key] = origin.Snapshot{Epoch: r.head.Epoch, AsOf: r.head.Revision}
	}
	for _, row := range rows {
		key := origin.Key{Domain: row.Domain, Slug: row.Key}
		snapshot := snapshots[key]
		snapshot.Links = append(snapshot.Links, row.Stored)
		snapshots[key] = snapshot
	}
	return snapshots, err
}

func (r *reader) HasDomain(ctx context.Context, domain string) (has bool, err error) {
	err = r.tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM turnout_domains WHERE name = $1)", domain).Scan(&has)
	return has, err
}

// LastChange implements store.Store.
func (s *Store) LastChange(ctx context.Context, key origin.Key) (revision int64, err error) {
	err = s.pool.QueryRow(ctx, "SELECT coalesce(max(revision), 0) FROM turnout_changes WHERE domain = $1 AND key = $2",
		key.Domain, key.Slug).Scan(&revision)
	return revision, err
}

func unzip[T any](items []T, split func(T) (string, string)) (firsts, seconds []string) {
	firsts = make([]string, len(items))
	seconds = make([]string, len(items))
	for i, item := range items {
		firsts[i], seconds[i] = split(item)
	}
	return firsts, seconds
}
