package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/turnout-edge/turnout/origin/store"
)

// write implements store.Tx. It holds the lock on turnout_counter.
type write struct{ reader }

// Write implements store.Store.
func (s *Store) Write(ctx context.Context, job func(store.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		// The timeout frees the lock if this origin freezes while it holds it.
		_, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '1min'; `+byIndex+`;
			SELECT FROM turnout_counter FOR UPDATE`)
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w: %w", store.ErrBusy, err)
		}
		if err != nil {
			return err
		}
		h, err := readHead(ctx, tx)
		if err != nil {
			return err
		}
		return job(&write{reader{tx, h}})
	})
}

func (t *write) Try(ctx context.Context, step func() (keep bool, err error)) error {
	head := t.head
	if _, err := t.tx.Exec(ctx, "SAVEPOINT try"); err != nil {
		return err
	}
	keep, err := step()
	if err != nil {
		return err
	}
	ending := "RELEASE try"
	if !keep {
		t.head = head
		ending = "ROLLBACK TO try; RELEASE try"
	}
	_, err = t.tx.Exec(ctx, ending)
	return err
}

func (t *write) Apply(ctx context.Context, note store.Note, batches iter.Seq[[]store.Edit]) error {
	return store.Apply(ctx, t, t.head.Revision+1, note, batches)
}

func (t *write) Store(ctx context.Context, delta store.Delta) error {
	if err := t.keepHistory(ctx, delta); err != nil {
		return err
	}
	if err := t.addNames(ctx, delta.AddedNames); err != nil {
		return err
	}
	if err := t.deleteByID(ctx, "turnout_links", delta.RemovedLinks); err != nil {
		return err
	}
	if err := t.addLinks(ctx, delta.AddedLinks); err != nil {
		return err
	}
	return t.announce(ctx, delta)
}

func nameColumns(names []store.Name) []any {
	domains, keys := unzip(names, func(n store.Name) (string, string) { return n.Key.Domain, n.Key.Slug })
	written, slugs := unzip(names, func(n store.Name) (string, string) { return n.Written, n.LinkSlug })
	return []any{replanned, domains, keys, written, slugs}
}

const (
	givenNames = "unnest($1::text[], $2::text[], $3::text[], $4::text[]) AS g (domain, key, name, slug)"
	sameName   = "n.domain = g.domain AND n.key = g.key AND n.name = g.name"
)

func (t *write) RemoveNames(ctx context.Context, names []store.Name) error {
	if len(names) == 0 {
		return nil
	}
	_, err := t.tx.Exec(ctx, "DELETE FROM turnout_names n USING "+givenNames+" WHERE "+sameName, nameColumns(names)...)
	return err
}

func (t *write) addNames(ctx context.Context, added []store.Name) error {
	if len(added) == 0 {
		return nil
	}
	columns := nameColumns(added)
	const insert = "INSERT INTO turnout_names SELECT * FROM " + givenNames + " ON CONFLICT DO NOTHING"
	inserted, err := t.tx.Exec(ctx, insert, columns...)
	if err != nil || inserted.RowsAffected() == int64(len(added)) {
		return err
	}
	var clash store.ClashError
	query := "SELECT g.domain, g.name, g.slug, n.slug FROM " + givenNames + " JOIN turnout_names n ON " + sameName +
		" WHERE n.slug <> g.slug LIMIT 1"
	err = t.tx.QueryRow(ctx, query, columns...).Scan(&clash.Domain, &clash.Name, &clash.Slug, &clash.Other)
	if err != nil {
		return err
	}
	return clash
}

func (t *write) deleteByID(ctx context.Context, table string, ids []store.ID) error {
	if len(ids) == 0 {
		return nil
	}
	domains, slugs := idColumns(ids)
	_, err := t.tx.Exec(ctx, "DELETE FROM "+table+" l USING "+givenIDs+" WHERE l.domain = g.domain AND l.slug = g.slug",
		replanned, domains, slugs)
	return err
}

func (t *write) addLinks(ctx context.Context, written []*store.Link) error {
	columns := strings.Fields("domain slug spec digest aliases prewarm owner revision updated_at edited_by tests " +
		"created_at text_lines tag_lines")
	rows := pgx.CopyFromSlice(len(written), func(i int) ([]any, error) {
		l := written[i]
		aliases := append([]string{}, l.Aliases...) // nil would be NULL
		terms := store.TermsOf(l.Slug, l.Spec)
		return []any{
			l.Domain, l.Slug, l.Spec, l.Digest, aliases, l.Prewarm, l.Owner, l.Revision, l.UpdatedAt, l.EditedBy, l.Tests,
			l.CreatedAt, terms.Text, terms.Tags,
		}, nil
	})
	_, err := t.tx.CopyFrom(ctx, pgx.Identifier{"turnout_links"}, columns, rows)
	return err
}

// announce puts the keys in the feed. An earlier batch of the revision may have put one there already.
func (t *write) announce(ctx context.Context, delta store.Delta) error {
	var domains, keys []string
	var warmed []bool
	for key, warm := range delta.Keys {
		domains = append(domains, key.Domain)
		keys = append(keys, key.Slug)
		warmed = append(warmed, warm)
	}
	_, err := t.tx.Exec(ctx, `
		INSERT INTO turnout_changes AS c
		SELECT domain, key, $1, warm,
			CASE WHEN (SELECT true FROM turnout_names WHERE domain = g.domain AND key = g.key LIMIT 1) IS NULL THEN now() END
		FROM unnest($2::text[], $3::text[], $4::boolean[]) AS g (domain, key, warm)
		ON CONFLICT (domain, key) DO UPDATE
		SET revision = $1, warm = excluded.warm OR c.warm AND c.revision = $1, deleted_at = excluded.deleted_at`,
		replanned, delta.Revision, domains, keys, warmed)
	return err
}

func (t *write) Conclude(ctx context.Context, r store.Revision) error {
	t.head.Revision = r.Number
	counts, err := json.Marshal(r.Counts)
	if err != nil {
		return err
	}
	_, err = t.tx.Exec(ctx, `
		WITH noted AS (
			INSERT INTO turnout_revisions VALUES ($1, $2, $3, $4, $5, $6, $7::text::jsonb)
		), touched AS (
			SELECT name, (SELECT true FROM turnout_links WHERE domain = name ORDER BY slug LIMIT 1) AS used
			FROM unnest($8::text[]) AS name WHERE name <> ''
		), added AS (
			INSERT INTO turnout_domains SELECT name FROM touched WHERE used ON CONFLICT DO NOTHING RETURNING name
		), dropped AS (
			DELETE FROM turnout_domains WHERE name IN (SELECT name FROM touched WHERE used IS NULL) RETURNING name
		)
		UPDATE turnout_counter SET revision = $1, domains_revision =
			CASE WHEN EXISTS (TABLE added) OR EXISTS (TABLE dropped) THEN $1 ELSE domains_revision END`,
		r.Number, r.Time, r.Author, r.Message, string(r.Kind), r.Reverts, string(counts),
		slices.Collect(maps.Keys(r.Counts)))
	return err
}
