package sqlite

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

func scanErasure(r row) (e store.Erasure, err error) {
	var made int64
	err = r.Scan(&e.Hash, &e.Domain, &made, &e.Revision)
	e.Time = time.UnixMicro(made).UTC()
	return e, err
}

func (t *transaction) Erasures(ctx context.Context, hashes []string) ([]store.Erasure, error) {
	var where filter
	where.add(hashes != nil, "hash IN (SELECT value FROM json_each(?))", jsonList(hashes))
	return collect(
		ctx,
		t,
		scanErasure,
		"SELECT hash, domain, made_at, revision FROM turnout_erasures"+where.clause("hash", 0),
		where.args...)
}

func (t *transaction) AddErasures(ctx context.Context, erasures []store.Erasure) error {
	for _, e := range erasures {
		err := t.exec(ctx, `
			INSERT INTO turnout_erasures VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET made_at = ?3, revision = ?4 WHERE made_at < ?3`, e.Hash, e.Domain, e.Time.UnixMicro(), e.Revision)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) Forget(ctx context.Context, id store.ID, keys []origin.Key) error {
	const named = " WHERE domain = ?1 AND slug = ?2"
	err := t.exec(ctx, `
		UPDATE turnout_revisions AS r SET message = ''
		WHERE revision < ?3 AND revision IN (SELECT revision FROM turnout_history`+named+`)
		  AND NOT EXISTS (SELECT 1 FROM turnout_history WHERE revision = r.revision AND (domain, slug) <> (?1, ?2))`,
		id.Domain, id.Slug, t.head.Revision)
	if err != nil {
		return err
	}
	for _, table := range []string{"turnout_history", "turnout_marks", "turnout_states"} {
		if err := t.exec(ctx, "DELETE FROM "+table+named, id.Domain, id.Slug); err != nil {
			return err
		}
	}
	for _, key := range keys {
		const longAgo = "UPDATE turnout_changes SET deleted_at = 0 WHERE domain = ? AND key = ? AND deleted_at IS NOT NULL"
		if err := t.exec(ctx, longAgo, key.Domain, key.Slug); err != nil {
			return err
		}
	}
	return t.exec(ctx, sqlitefile.NoteErasure)
}

// FinishErasing implements store.Store.
func (s *Store) FinishErasing(ctx context.Context) error {
	err := s.write(ctx, func(t *transaction) error {
		if err := t.forgetDeletions(ctx, ago(store.DeletionsKept)); err != nil {
			return err
		}
		return t.exec(ctx, sqlitefile.NoteErasure)
	})
	if err != nil {
		return err
	}
	return s.scrub(ctx, false)
}

// scrub also has the index of searches drop what it only hides.
func (s *Store) scrub(ctx context.Context, thorough bool) error {
	return sqlitefile.Scrub(ctx, s.writer, thorough, "INSERT INTO turnout_search (turnout_search) VALUES ('optimize')")
}
