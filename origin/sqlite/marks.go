package sqlite

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

const selectMarks = "SELECT domain, slug, owner, author, made_at FROM turnout_marks"

func scanMark(r row) (m store.Mark, err error) {
	var made int64
	err = r.Scan(&m.Domain, &m.Slug, &m.Owner, &m.Author, &made)
	m.Time = time.UnixMicro(made).UTC()
	return m, err
}

func (t *transaction) Marks(ctx context.Context, ids []store.ID) (map[store.ID]*api.Mark, error) {
	marks, err := collect(ctx, t, scanMark, selectMarks+withGivenIDs, jsonIDs(ids))
	found := make(map[store.ID]*api.Mark, len(marks))
	for i := range marks {
		found[marks[i].ID] = &marks[i].Mark
	}
	return found, err
}

func (t *transaction) ListMarks(ctx context.Context, f store.MarkFilter) ([]store.Mark, error) {
	var where filter
	where.add(true, "(domain, slug) > (?, ?)", f.After.Domain, f.After.Slug)
	where.add(f.Owner != "", "owner = ?", f.Owner)
	where.add(f.Scope != nil, "+domain IN (SELECT value FROM json_each(?))", jsonList(f.Scope))
	return collect(ctx, t, scanMark, selectMarks+where.clause("domain, slug", f.Limit), where.args...)
}

func (t *transaction) SetMarks(ctx context.Context, marks []store.Mark) error {
	for _, m := range marks {
		err := t.exec(ctx, "REPLACE INTO turnout_marks VALUES (?, ?, ?, ?, ?)",
			m.Domain, m.Slug, m.Owner, m.Author, m.Time.UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) ClearMarks(ctx context.Context, ids []store.ID) error {
	return t.exec(ctx, "DELETE FROM turnout_marks"+withGivenIDs, jsonIDs(ids))
}
