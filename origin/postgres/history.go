package postgres

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// trimBatch is the most revisions that one statement forgets.
const trimBatch = 100

// keepHistory runs before the links are replaced, so that the database copies their specs itself.
func (t *write) keepHistory(ctx context.Context, delta store.Delta) error {
	var columns [8][]string
	for _, change := range delta.History {
		before := cmp.Or(change.Before, &api.Version{})
		after := cmp.Or(change.After, &api.Version{})
		for i, value := range [...]string{
			change.Domain, change.Slug,
			before.Owner, before.Digest, before.EditedBy,
			after.Owner, after.Digest, after.EditedBy,
		} {
			columns[i] = append(columns[i], value)
		}
	}
	args := []any{replanned, delta.Revision}
	for _, column := range columns {
		args = append(args, column)
	}
	_, err := t.tx.Exec(ctx, `
		INSERT INTO turnout_history
		SELECT $1, g.*, CASE WHEN g.old_owner <> '' THEN
			(SELECT spec FROM turnout_links l WHERE l.domain = g.domain AND l.slug = g.slug) END,
			CASE WHEN g.old_owner <> '' THEN
			(SELECT created_at FROM turnout_links l WHERE l.domain = g.domain AND l.slug = g.slug) END
		FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[])
			AS g (domain, slug, old_owner)`, args...)
	return err
}

func (r *reader) Revisions(ctx context.Context, f store.RevisionFilter) ([]store.Revision, error) {
	return collect[store.Revision](ctx, r.tx, `
		SELECT revision, made_at, author, message, kind, reverts, counts FROM turnout_revisions
		WHERE ($1::bigint[] IS NULL OR revision = ANY ($1)) AND revision > $2 AND ($3::bigint = 0 OR revision < $3)
		  AND ($4::text[] IS NULL OR counts ?| $4) AND $6::text IN ('', author)
		ORDER BY revision DESC LIMIT nullif($5::bigint, 0)`,
		replanned, f.Numbers, f.Above, f.Below, []string(f.Scope), f.Limit, f.Author)
}

func (r *reader) History(ctx context.Context, f store.HistoryFilter) ([]store.Change, error) {
	link := cmp.Or(f.Link, &store.ID{})
	rows, _ := r.tx.Query(ctx, `
		SELECT revision, domain, slug, old_owner, old_digest, old_edited_by, CASE WHEN $1::boolean THEN old_spec END,
		       new_owner, new_digest, new_edited_by, old_created_at
		FROM turnout_history
		WHERE ($2::bigint = 0 OR revision = $2) AND ($3::bigint = 0 OR revision < $3)
		  AND ($4::text = '' OR slug = $4 AND domain = $5) AND ($6::text = '' OR $6 IN (old_owner, new_owner))
		  AND ($7::text[] IS NULL OR domain = ANY ($7)) AND ($10::text = '' OR (domain, slug) > ($9, $10))
		ORDER BY revision DESC, domain, slug LIMIT nullif($8::bigint, 0)`,
		replanned, f.Specs, f.Revision, f.Below, link.Slug, link.Domain, f.Owner, []string(f.Scope), f.Limit,
		f.After.Domain, f.After.Slug,
	) // the rows carry the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (c store.Change, err error) {
		var before, after api.Version
		var created pgtype.Timestamptz
		err = row.Scan(&c.Revision, &c.Domain, &c.Slug, &before.Owner, &before.Digest, &before.EditedBy,
			(*[]byte)(&before.Link), &after.Owner, &after.Digest, &after.EditedBy, &created)
		c.Created = created.Time
		if before.Owner != "" {
			c.Before = &before
		}
		if after.Owner != "" {
			c.After = &after
		}
		return c, err
	})
}

func (t *write) Answer(ctx context.Context, key string) (answer []byte, err error) {
	err = t.tx.QueryRow(ctx, "SELECT answer FROM turnout_answers WHERE key = $1", key).Scan(&answer)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return answer, err
}

func (t *write) Remember(ctx context.Context, key string, answer []byte) error {
	_, err := t.tx.Exec(
		ctx,
		"INSERT INTO turnout_answers (key, answer) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET answer = $2",
		key,
		answer,
	)
	return err
}

func (t *write) AnswersWith(ctx context.Context, text []byte) (map[string][]byte, error) {
	rows, err := collect[struct {
		Key    string
		Answer []byte
	}](ctx, t.tx, "SELECT key, answer FROM turnout_answers WHERE position($1::bytea IN answer) > 0", text)
	answers := map[string][]byte{}
	for _, row := range rows {
		answers[row.Key] = row.Answer
	}
	return answers, err
}

// trimHistory takes no lock that a write needs. A revision goes together with its changes.
func (s *Store) trimHistory(ctx context.Context, history time.Duration) error {
	_, err := s.pool.Exec(ctx, "DELETE FROM turnout_answers WHERE made_at < now() - $1::interval", store.AnswersKept)
	for trimmed := trimBatch; err == nil && trimmed == trimBatch; {
		err = s.pool.QueryRow(ctx, `
			WITH old AS (
				DELETE FROM turnout_revisions WHERE revision IN (
					SELECT revision FROM turnout_revisions WHERE made_at < $1 ORDER BY made_at LIMIT $2
				) RETURNING revision
			), changes AS (DELETE FROM turnout_history WHERE revision = ANY (ARRAY(TABLE old)))
			SELECT count(*) FROM old`, time.Now().Add(-history), trimBatch).Scan(&trimmed)
	}
	return err
}
