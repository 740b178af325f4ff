package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin/store"
)

const (
	// fewCandidates is how many links are worth reading and sorting. If more may match, a walk
	// through all links in the wanted order soon fills a page.
	fewCandidates = 10_000
	// mostTrigrams is enough to narrow any search.
	mostTrigrams = 40
)

func (t *transaction) Search(ctx context.Context, s store.Search) ([]store.Link, error) {
	if err := t.index(ctx); err != nil {
		return nil, err
	}
	terms := s.Terms()
	var where filter
	where.add(s.Scope != nil, "+domain IN (SELECT value FROM json_each(?))", jsonList(s.Scope))
	where.add(s.Owner != nil, "+owner = ?", s.Owner)
	where.add(terms.Tags != "", "instr(tag_lines, ?)", terms.Tags)
	where.add(terms.Text != "", "instr(text_lines, ?)", terms.Text)
	order, source := "domain, slug", " INDEXED BY turnout_links_name"
	if s.Newest {
		order, source = "created_at DESC, domain DESC, slug DESC", " INDEXED BY turnout_links_created"
		where.add(!s.AfterCreated.IsZero(), "(created_at, domain, slug) < (?, ?, ?)",
			s.AfterCreated.UnixMicro(), s.After.Domain, s.After.Slug)
	} else if s.Among == nil {
		if len(s.Scope) > 0 && s.After.Domain < slices.Min(s.Scope) {
			s.After = store.ID{Domain: slices.Min(s.Scope)}
		}
		where.add(true, "(domain, slug) > (?, ?)", s.After.Domain, s.After.Slug)
	}
	ids, few, err := t.candidates(ctx, s, terms)
	if err != nil {
		return nil, err
	}
	if few {
		source = " NOT INDEXED"
		where.add(true, "id IN (SELECT value FROM json_each(?))", jsonList(ids))
	}
	// The inner query sorts no more than it must.
	page := "SELECT id FROM turnout_links" + source + where.clause(order, s.Limit)
	return collect(
		ctx,
		t,
		scanLink,
		selectLinks(s.Specs)+" NOT INDEXED WHERE id IN ("+page+") ORDER BY "+order,
		where.args...)
}

// candidates returns the links that a search may find, if an index shows that they are few.
func (t *transaction) candidates(
	ctx context.Context,
	s store.Search,
	terms store.Terms,
) (ids []int64, few bool, err error) {
	if s.Among != nil {
		ids, err = collect(ctx, t, scanValue[int64], "SELECT id FROM turnout_links"+withGivenIDs, jsonIDs(s.Among))
		return ids, true, err
	}
	trigrams := trigramQuery(terms)
	for _, index := range []struct {
		applies      bool
		query, value string
	}{
		{trigrams != "", "SELECT rowid AS id FROM turnout_search WHERE turnout_search MATCH ?", trigrams},
		{s.Owner != nil, "SELECT id FROM turnout_links WHERE owner = ?", *cmp.Or(s.Owner, new(""))},
		{s.Scope != nil, "SELECT id FROM turnout_links WHERE domain IN (SELECT value FROM json_each(?))", jsonList(s.Scope)},
	} {
		if !index.applies {
			continue
		}
		// One row of JSON is far quicker to fetch than thousands of rows.
		list, err := first[[]byte](
			ctx,
			t,
			"SELECT json_group_array(id) FROM ("+index.query+" LIMIT ?)",
			index.value,
			fewCandidates+1,
		)
		if err == nil {
			err = json.Unmarshal(list, &ids)
		}
		if err != nil || len(ids) <= fewCandidates {
			return ids, true, err
		}
	}
	return nil, false, nil
}

// trigramQuery asks for the links that have each run of three characters of the terms. Shorter terms have none.
func trigramQuery(terms store.Terms) string {
	var quoted []string
	for _, term := range []string{terms.Text, terms.Tags} {
		letters := []rune(term)
		// It starts from the end, since that is where URLs differ.
		for end := len(letters); end >= 3 && len(letters)-end < mostTrigrams; end-- {
			quoted = append(quoted, `"`+strings.ReplaceAll(string(letters[end-3:end]), `"`, `""`)+`"`)
		}
	}
	return strings.Join(quoted, " AND ")
}

// index adds the transaction's links to the index of searches. All at once is far cheaper than one by one.
func (t *transaction) index(ctx context.Context) error {
	from := t.unindexed
	if from == 0 {
		return nil
	}
	t.unindexed = 0
	return t.exec(
		ctx,
		"INSERT INTO turnout_search (rowid, lines) SELECT id, text_lines || tag_lines FROM turnout_links WHERE id >= ?",
		from,
	)
}

// indexStoredLinks is the migration that lets searches find the links which were stored before they existed.
func indexStoredLinks(ctx context.Context, tx *sql.Tx) error {
	t := &transaction{tx: tx, statements: map[string]*sql.Stmt{}, unindexed: 1}
	type indexed struct {
		id int64
		store.Terms
	}
	scan := func(r row) (link indexed, err error) {
		var slug string
		var spec []byte
		err = r.Scan(&link.id, &slug, &spec)
		link.Terms = store.TermsOf(slug, spec)
		return link, err
	}
	for after := int64(0); ; {
		links, err := collect(
			ctx,
			t,
			scan,
			"SELECT id, slug, spec FROM turnout_links WHERE id > ? ORDER BY id LIMIT 1000",
			after,
		)
		if err != nil {
			return err
		}
		if len(links) == 0 {
			return t.index(ctx)
		}
		for _, link := range links {
			after = link.id
			err := t.exec(
				ctx,
				"UPDATE turnout_links SET text_lines = ?, tag_lines = ? WHERE id = ?",
				link.Text,
				link.Tags,
				link.id,
			)
			if err != nil {
				return err
			}
		}
	}
}
