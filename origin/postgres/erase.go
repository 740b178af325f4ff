package postgres

import (
	"context"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

func (r *reader) Erasures(ctx context.Context, hashes []string) ([]store.Erasure, error) {
	erasures, err := collect[store.Erasure](
		ctx,
		r.tx,
		"SELECT domain, hash, made_at, revision FROM turnout_erasures WHERE $1::text[] IS NULL OR hash = ANY ($1) ORDER BY hash",
		replanned,
		hashes,
	)
	for i := range erasures {
		erasures[i].Time = erasures[i].Time.UTC()
	}
	return erasures, err
}

func (t *write) AddErasures(ctx context.Context, erasures []store.Erasure) error {
	for _, e := range erasures {
		_, err := t.tx.Exec(ctx, `
			INSERT INTO turnout_erasures AS e VALUES ($1, $2, $3, $4)
			ON CONFLICT (hash, domain) DO UPDATE SET made_at = $3, revision = $4 WHERE e.made_at < $3`, e.Hash, e.Domain, e.Time, e.Revision)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *write) Forget(ctx context.Context, id store.ID, keys []origin.Key) error {
	_, folded := unzip(keys, func(k origin.Key) (string, string) { return k.Domain, k.Slug })
	_, err := t.tx.Exec(ctx, `
		WITH versions AS (DELETE FROM turnout_history WHERE domain = $1 AND slug = $2 RETURNING revision),
		     mark AS (DELETE FROM turnout_marks WHERE domain = $1 AND slug = $2),
		     state AS (DELETE FROM turnout_states WHERE domain = $1 AND slug = $2),
		     feed AS (
		         UPDATE turnout_changes SET deleted_at = 'epoch' WHERE domain = $1 AND key = ANY ($3) AND deleted_at IS NOT NULL)
		UPDATE turnout_revisions r SET message = ''
		WHERE revision < $4 AND revision = ANY (ARRAY(TABLE versions))
		  AND NOT EXISTS (SELECT FROM turnout_history WHERE revision = r.revision AND (domain, slug) <> ($1, $2))`,
		replanned, id.Domain, id.Slug, folded, t.head.Revision)
	return err
}

// FinishErasing implements store.Store. PostgreSQL reuses the room of deleted rows in its own time.
func (s *Store) FinishErasing(ctx context.Context) error { return s.pruneFeed(ctx) }
