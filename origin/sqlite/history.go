package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

func (t *transaction) keepRevision(ctx context.Context, r store.Revision) error {
	counts, err := json.Marshal(r.Counts)
	if err != nil {
		return err
	}
	return t.exec(ctx, "INSERT INTO turnout_revisions VALUES (?, ?, ?, ?, ?, ?, ?)",
		r.Number, r.Time.UnixMicro(), r.Author, r.Message, string(r.Kind), r.Reverts, string(counts))
}

// keepHistory runs before the links are replaced, so that the database copies their specs itself.
func (t *transaction) keepHistory(ctx context.Context, delta store.Delta) error {
	for _, change := range delta.History {
		before := cmp.Or(change.Before, &api.Version{})
		after := cmp.Or(change.After, &api.Version{})
		err := t.exec(ctx, `
			INSERT INTO turnout_history
			SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, spec, created_at
			FROM (SELECT 1) LEFT JOIN turnout_links ON domain = ?2 AND slug = ?3`,
			delta.Revision, change.Domain, change.Slug,
			before.Owner, before.Digest, before.EditedBy,
			after.Owner, after.Digest, after.EditedBy)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) Revisions(ctx context.Context, f store.RevisionFilter) ([]store.Revision, error) {
	var where filter
	where.add(f.Numbers != nil, "revision IN (SELECT value FROM json_each(?))", jsonList(f.Numbers))
	where.add(f.Author != "", "author = ?", f.Author)
	where.add(f.Above != 0, "revision > ?", f.Above)
	where.add(f.Below != 0, "revision < ?", f.Below)
	where.add(f.Scope != nil, "EXISTS (SELECT 1 FROM json_each(counts) WHERE key IN (SELECT value FROM json_each(?)))",
		jsonList(f.Scope))
	const query = "SELECT revision, made_at, author, message, kind, reverts, counts FROM turnout_revisions"
	return collect(ctx, t, scanRevision, query+where.clause("revision DESC", f.Limit), where.args...)
}

func scanRevision(r row) (v store.Revision, err error) {
	var made int64
	var counts []byte
	if err := r.Scan(&v.Number, &made, &v.Author, &v.Message, &v.Kind, &v.Reverts, &counts); err != nil {
		return v, err
	}
	v.Time = time.UnixMicro(made)
	err = json.Unmarshal(counts, &v.Counts)
	return v, err
}

func (t *transaction) History(ctx context.Context, f store.HistoryFilter) ([]store.Change, error) {
	link := cmp.Or(f.Link, &store.ID{})
	var where filter
	where.add(f.Revision != 0, "revision = ?", f.Revision)
	where.add(f.Below != 0, "revision < ?", f.Below)
	where.add(f.After != store.ID{}, "(domain, slug) > (?, ?)", f.After.Domain, f.After.Slug)
	where.add(f.Link != nil, "domain = ? AND slug = ?", link.Domain, link.Slug)
	where.add(f.Owner != "", "? IN (old_owner, new_owner)", f.Owner)
	// The + keeps SQLite from reading a domain's whole history by its index, and then sorting it.
	where.add(f.Scope != nil, "+domain IN (SELECT value FROM json_each(?))", jsonList(f.Scope))
	spec := "NULL"
	if f.Specs {
		spec = "old_spec"
	}
	query := `SELECT revision, domain, slug, old_owner, old_digest, old_edited_by, new_owner, new_digest, new_edited_by,
		old_created_at, ` + spec + " FROM turnout_history"
	return collect(ctx, t, scanChange, query+where.clause("revision DESC, domain, slug", f.Limit), where.args...)
}

func scanChange(r row) (c store.Change, err error) {
	var before, after api.Version
	var created sql.NullInt64
	err = r.Scan(&c.Revision, &c.Domain, &c.Slug, &before.Owner, &before.Digest, &before.EditedBy,
		&after.Owner, &after.Digest, &after.EditedBy, &created, (*[]byte)(&before.Link))
	if created.Valid {
		c.Created = time.UnixMicro(created.Int64)
	}
	if before.Owner != "" {
		c.Before = &before
	}
	if after.Owner != "" {
		c.After = &after
	}
	return c, err
}

func (t *transaction) Answer(ctx context.Context, key string) ([]byte, error) {
	return first[[]byte](ctx, t, "SELECT answer FROM turnout_answers WHERE key = ?", key)
}

func (t *transaction) Remember(ctx context.Context, key string, answer []byte) error {
	return t.exec(
		ctx,
		"INSERT INTO turnout_answers VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET answer = ?3",
		key,
		ago(0),
		answer,
	)
}

func (t *transaction) AnswersWith(ctx context.Context, text []byte) (map[string][]byte, error) {
	answers := map[string][]byte{}
	_, err := collect(ctx, t, func(r row) (key string, err error) {
		var answer []byte
		err = r.Scan(&key, &answer)
		answers[key] = answer
		return key, err
	}, "SELECT key, answer FROM turnout_answers WHERE instr(answer, ?)", text)
	return answers, err
}
