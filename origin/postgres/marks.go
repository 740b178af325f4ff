package postgres

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

const markColumns = "domain, slug, owner, author, made_at"

func (r *reader) marks(ctx context.Context, query string, args ...any) ([]store.Mark, error) {
	marks, err := collect[store.Mark](ctx, r.tx, query, args...)
	for i := range marks {
		marks[i].Time = marks[i].Time.UTC()
	}
	return marks, err
}

func (r *reader) Marks(ctx context.Context, ids []store.ID) (map[store.ID]*api.Mark, error) {
	domains, slugs := idColumns(ids)
	marks, err := r.marks(ctx, selectByID(markColumns, "turnout_marks"), replanned, domains, slugs)
	found := make(map[store.ID]*api.Mark, len(marks))
	for i := range marks {
		found[marks[i].ID] = &marks[i].Mark
	}
	return found, err
}

func (r *reader) ListMarks(ctx context.Context, f store.MarkFilter) ([]store.Mark, error) {
	return r.marks(ctx, "SELECT "+markColumns+` FROM turnout_marks
		WHERE (domain, slug) > ($1, $2) AND ($3::text[] IS NULL OR domain = ANY ($3)) AND $4::text IN ('', owner)
		ORDER BY domain, slug LIMIT nullif($5::bigint, 0)`,
		replanned, f.After.Domain, f.After.Slug, []string(f.Scope), f.Owner, f.Limit)
}

func (t *write) SetMarks(ctx context.Context, marks []store.Mark) error {
	if len(marks) == 0 {
		return nil
	}
	domains, slugs := unzip(marks, func(m store.Mark) (string, string) { return m.Domain, m.Slug })
	owners, authors := unzip(marks, func(m store.Mark) (string, string) { return m.Owner, m.Author })
	times := make([]time.Time, len(marks))
	for i, m := range marks {
		times[i] = m.Time
	}
	_, err := t.tx.Exec(ctx, `
		INSERT INTO turnout_marks SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::timestamptz[])
		ON CONFLICT (domain, slug) DO UPDATE SET owner = excluded.owner, author = excluded.author, made_at = excluded.made_at`,
		replanned, domains, slugs, owners, authors, times)
	return err
}

func (t *write) ClearMarks(ctx context.Context, ids []store.ID) error {
	return t.deleteByID(ctx, "turnout_marks", ids)
}
