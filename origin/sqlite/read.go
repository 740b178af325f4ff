package sqlite

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

// isBlocked is about the link l.
const isBlocked = "EXISTS (SELECT 1 FROM turnout_states s WHERE s.domain = l.domain AND s.slug = l.slug AND blocked)"

// lookupQuery reads the links of a key and the head, so both are from one snapshot.
const lookupQuery = `
	SELECT h.epoch, h.revision, l.slug, l.spec, ` + isBlocked + `
	FROM turnout_head h LEFT JOIN turnout_links l
	  ON l.domain = ?1 AND l.slug IN (SELECT slug FROM turnout_names WHERE domain = ?1 AND key = ?2)
	WHERE h.one = 1 ORDER BY l.slug`

// testIndexes has the index that holds only the links with such tests.
var testIndexes = map[store.Tests]string{
	store.AnyTests:    "turnout_links_any_tests",
	store.RoutedTests: "turnout_links_routed_tests",
}

// GetLink implements origin.Source.
func (s *Store) GetLink(ctx context.Context, key origin.Key) (snapshot origin.Snapshot, err error) {
	rows, err := s.lookup.QueryContext(ctx, key.Domain, key.Slug)
	if err != nil {
		return snapshot, err
	}
	defer rows.Close()
	for rows.Next() {
		var slug *string
		var spec []byte
		var blocked bool
		if err := rows.Scan(&snapshot.Epoch, &snapshot.AsOf, &slug, &spec, &blocked); err != nil {
			return snapshot, err
		}
		if slug != nil {
			snapshot.Links = append(snapshot.Links, origin.Stored{Slug: *slug, Spec: spec, Blocked: blocked})
		}
	}
	return snapshot, rows.Err()
}

// Head implements store.Store. It is a lookup, so that readiness fails whenever lookups do.
func (s *Store) Head(ctx context.Context) (int64, error) {
	snapshot, err := s.GetLink(ctx, origin.Key{})
	return snapshot.AsOf, err
}

// LastChange implements store.Store.
func (s *Store) LastChange(ctx context.Context, key origin.Key) (int64, error) {
	return scanValue[int64](s.readers.QueryRowContext(ctx,
		"SELECT coalesce(max(revision), 0) FROM turnout_changes WHERE domain = ? AND key = ?", key.Domain, key.Slug))
}

func selectLinks(specs bool) string {
	const others = "SELECT domain, slug, digest, aliases, prewarm, owner, revision, updated_at, created_at, edited_by, tests, "
	if specs {
		return others + "spec FROM turnout_links"
	}
	return others + "NULL FROM turnout_links"
}

func scanLink(r row) (l store.Link, err error) {
	var aliases []byte
	var updated, created int64
	err = r.Scan(&l.Domain, &l.Slug, &l.Digest, &aliases, &l.Prewarm, &l.Owner, &l.Revision, &updated, &created,
		&l.EditedBy, &l.Tests, &l.Spec)
	if err != nil {
		return l, err
	}
	l.UpdatedAt = time.UnixMicro(updated)
	l.CreatedAt = time.UnixMicro(created)
	err = json.Unmarshal(aliases, &l.Aliases)
	return l, err
}

// withGivenIDs selects the rows of what jsonIDs returns.
const withGivenIDs = " WHERE (domain, slug) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))"

func jsonIDs(ids []store.ID) string {
	pairs := make([][2]string, len(ids))
	for i, id := range ids {
		pairs[i] = [2]string{id.Domain, id.Slug}
	}
	return jsonList(pairs)
}

func (t *transaction) Links(ctx context.Context, ids []store.ID, specs bool) (map[store.ID]*store.Link, error) {
	links, err := collect(ctx, t, scanLink, selectLinks(specs)+withGivenIDs, jsonIDs(ids))
	found := make(map[store.ID]*store.Link, len(links))
	for i := range links {
		found[links[i].ID] = &links[i]
	}
	return found, err
}

// List reads a scope one domain at a time, so that each page starts with a seek.
func (t *transaction) List(ctx context.Context, f store.Filter) (all []store.Link, err error) {
	if f.Scope == nil {
		return t.list(ctx, f, "(domain, slug) > (?, ?)", f.After)
	}
	for _, domain := range slices.Compact(slices.Sorted(slices.Values(f.Scope))) {
		if domain < f.After.Domain {
			continue
		}
		if domain > f.After.Domain {
			f.After = store.ID{Domain: domain}
		}
		links, err := t.list(ctx, f, "domain = ? AND slug > ?", f.After)
		if err != nil {
			return nil, err
		}
		all = append(all, links...)
		if f.Limit > 0 && len(all) >= f.Limit {
			return all[:f.Limit], nil
		}
	}
	return all, nil
}

func (t *transaction) list(ctx context.Context, f store.Filter, start string, after store.ID) ([]store.Link, error) {
	var where filter
	where.add(true, start, after.Domain, after.Slug)
	where.add(f.Owner != nil, "owner = ?", f.Owner)
	query := selectLinks(f.Specs)
	if f.Tests != store.NoTests {
		where.add(true, fmt.Sprint("tests >= ", f.Tests)) // only a constant matches an index's own condition
		query += " INDEXED BY " + testIndexes[f.Tests]
	} else if f.Owner != nil {
		query += " INDEXED BY turnout_links_owner"
	}
	return collect(ctx, t, scanLink, query+where.clause("domain, slug", f.Limit), where.args...)
}

func (t *transaction) Count(ctx context.Context, owner string, scope store.Scope) (int, error) {
	const query = "SELECT count(*) FROM turnout_links WHERE owner = ?"
	if scope == nil {
		return first[int](ctx, t, query, owner)
	}
	return first[int](ctx, t, query+" AND domain IN (SELECT value FROM json_each(?))", owner, jsonList(scope))
}

func (t *transaction) Snapshots(ctx context.Context, keys []origin.Key) (map[origin.Key]origin.Snapshot, error) {
	snapshots := make(map[origin.Key]origin.Snapshot, len(keys))
	var distinct [][2]string
	for _, key := range keys {
		if _, seen := snapshots[key]; !seen {
			snapshots[key] = origin.Snapshot{Epoch: t.head.Epoch, AsOf: t.head.Revision}
			distinct = append(distinct, [2]string{key.Domain, key.Slug})
		}
	}
	add := func(r row) (key origin.Key, err error) {
		var link origin.Stored
		err = r.Scan(&key.Domain, &key.Slug, &link.Slug, &link.Spec, &link.Blocked)
		snapshot := snapshots[key]
		snapshot.Links = append(snapshot.Links, link)
		snapshots[key] = snapshot
		return key, err
	}
	// CROSS JOIN fixes the order of the loops.
	_, err := collect(ctx, t, add, `
		SELECT l.domain, n.key, l.slug, l.spec, `+isBlocked+`
		FROM (SELECT DISTINCT n.domain, n.key, n.slug FROM json_each(?) g
		      CROSS JOIN turnout_names n ON n.domain = g.value ->> 0 AND n.key = g.value ->> 1) n
		CROSS JOIN turnout_links l ON l.domain = n.domain AND l.slug = n.slug
		ORDER BY l.slug`, jsonList(distinct))
	return snapshots, err
}

func (t *transaction) HasDomain(ctx context.Context, domain string) (bool, error) {
	return first[bool](ctx, t, "SELECT true FROM turnout_domains WHERE name = ?", domain)
}
