package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/turnout-edge/turnout/origin/store"
)

// anyPlan undoes byIndex, since the index of searches is read only as a bitmap.
const anyPlan = "SET LOCAL enable_seqscan = on; SET LOCAL enable_bitmapscan = on"

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

func (r *reader) Search(ctx context.Context, s store.Search) ([]store.Link, error) {
	if _, err := r.tx.Exec(ctx, anyPlan); err != nil {
		return nil, err
	}
	args := []any{replanned}
	parameter := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", len(args)-1)
	}
	// It holds only the conditions that apply, so that the planner sees what they select.
	conditions := []string{"true"}
	add := func(condition ...string) { conditions = append(conditions, strings.Join(condition, " ")) }
	if s.Scope != nil {
		add("domain = ANY (", parameter([]string(s.Scope)), ")")
	}
	if s.Owner != nil {
		add("owner =", parameter(*s.Owner))
	}
	terms := s.Terms()
	for column, term := range map[string]string{"text_lines": terms.Text, "tag_lines": terms.Tags} {
		if term != "" {
			add(column, "LIKE", parameter("%"+likeEscaper.Replace(term)+"%"))
		}
	}
	if s.Among != nil {
		domains, slugs := idColumns(s.Among)
		add("(domain, slug) IN (SELECT * FROM unnest(", parameter(domains), "::text[],", parameter(slugs), "::text[]))")
	}
	order := "created_at DESC, domain DESC, slug DESC"
	if !s.Newest {
		order = "domain, slug"
		add("(domain, slug) > (", parameter(s.After.Domain), ",", parameter(s.After.Slug), ")")
	} else if !s.AfterCreated.IsZero() {
		add(
			"(created_at, domain, slug) < (",
			parameter(s.AfterCreated),
			",",
			parameter(s.After.Domain),
			",",
			parameter(s.After.Slug),
			")",
		)
	}
	query := "SELECT " + linkColumns(s.Specs) + " FROM turnout_links WHERE " + strings.Join(conditions, " AND ") +
		" ORDER BY " + order + " LIMIT nullif(" + parameter(s.Limit) + "::bigint, 0)"
	return collect[store.Link](ctx, r.tx, query, args...)
}

// describeStoredLinks is the migration that gives the stored links their search terms, and their times of creation:
// when the history last saw each added, and otherwise its last change.
func describeStoredLinks(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, byIndex); err != nil {
		return err
	}
	for after := (store.ID{}); ; {
		ids, terms, err := readTerms(ctx, tx, after)
		if err != nil || len(ids) == 0 {
			return err
		}
		after = ids[len(ids)-1]
		domains, slugs := idColumns(ids)
		texts, tags := unzip(terms, func(t store.Terms) (string, string) { return t.Text, t.Tags })
		_, err = tx.ExecContext(ctx, `
			UPDATE turnout_links l SET text_lines = g.texts, tag_lines = g.tags, created_at = least(l.updated_at, (
				SELECT made_at FROM turnout_history h JOIN turnout_revisions USING (revision)
				WHERE h.domain = l.domain AND h.slug = l.slug AND h.old_owner = '' ORDER BY revision DESC LIMIT 1))
			FROM unnest($1::text[], $2::text[], $3::text[], $4::text[]) AS g (domain, slug, texts, tags)
			WHERE l.domain = g.domain AND l.slug = g.slug`, domains, slugs, texts, tags)
		if err != nil {
			return err
		}
	}
}

func readTerms(ctx context.Context, tx *sql.Tx, after store.ID) (ids []store.ID, terms []store.Terms, err error) {
	rows, err := tx.QueryContext(ctx,
		"SELECT domain, slug, spec FROM turnout_links WHERE (domain, slug) > ($1, $2) ORDER BY domain, slug LIMIT 1000",
		after.Domain, after.Slug)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id store.ID
		var spec []byte
		if err := rows.Scan(&id.Domain, &id.Slug, &spec); err != nil {
			return nil, nil, err
		}
		ids = append(ids, id)
		terms = append(terms, store.TermsOf(id.Slug, spec))
	}
	return ids, terms, rows.Err()
}
