package clickstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/stats"
)

// inDomains narrows a query to the list that is its first parameter, unless that is null.
const inDomains = " AND (?1 = 'null' OR domain IN (SELECT value FROM json_each(?1)))"

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each runs a query, and calls scan for each row.
func each(ctx context.Context, db querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	return scanAll(rows, scan)
}

func scanAll(rows *sql.Rows, scan func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// jsonList is how a list is passed to json_each.
func jsonList[T string | Link](items []T) string {
	text, _ := json.Marshal(items) // texts always marshal
	return string(text)
}

func (f *file) Count(ctx context.Context, query *stats.Query) (*stats.Report, error) {
	return stats.Scanning(f.scan)(ctx, query)
}

// scan is a stats.Scan.
func (f *file) scan(ctx context.Context, wanted stats.Wanted, visit func(*clicks.Event)) error {
	since, until := wanted.Since.UnixMilli(), int64(math.MaxInt64)
	if !wanted.Until.IsZero() {
		until = wanted.Until.UnixMilli()
	}
	tx, err := f.readers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()              //nolint:errcheck // it has only read
	ctx = context.WithoutCancel(ctx) // as in Add
	ofLink, err := tx.PrepareContext(ctx, "SELECT at, id, bot, record FROM clicks WHERE link = ? AND at >= ? AND at < ?")
	if err != nil {
		return err
	}
	var e clicks.Event
	scanClick := clickScanner(&e, visit)
	scanLink := func(links *sql.Rows) error {
		var id int64
		if err := links.Scan(&id, &e.Domain, &e.Slug); err != nil || !wanted.Link(e.Domain, e.Slug) {
			return err
		}
		rows, err := ofLink.QueryContext(ctx, id, since, until)
		if err != nil {
			return err
		}
		return scanAll(rows, scanClick)
	}
	const inWindow = "SELECT id, domain, slug FROM links WHERE last_at >= ? AND first_at < ?"
	if wanted.Slugs == nil {
		return each(ctx, tx, scanLink, inWindow, since, until)
	}
	return each(
		ctx,
		tx,
		scanLink,
		inWindow+" AND slug IN (SELECT value FROM json_each(?))",
		since,
		until,
		jsonList(wanted.Slugs),
	)
}

// clickScanner reads rows of at, id, bot and record into an event, and visits it.
func clickScanner(e *clicks.Event, visit func(*clicks.Event)) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var at int64
		var record string
		if err := rows.Scan(&at, &e.ID, &e.Bot, &record); err != nil {
			return err
		}
		if err := readRecord(record, e); err != nil {
			return err
		}
		e.Time = time.UnixMilli(at).UTC()
		visit(e)
		return nil
	}
}

func (f *file) Recent(ctx context.Context, link Link, limit int, visit func(*clicks.Event)) error {
	return recent(ctx, f.readers, link, limit, visit)
}

// recent visits all of people's clicks if limit is negative.
func recent(ctx context.Context, db querier, link Link, limit int, visit func(*clicks.Event)) error {
	return each(ctx, db, clickScanner(&clicks.Event{Domain: link.Domain, Slug: link.Slug}, visit), `
		SELECT at, id, bot, record FROM clicks
		WHERE link = (SELECT id FROM links WHERE slug = ? AND domain = ?) AND NOT bot ORDER BY at DESC LIMIT ?`,
		link.Slug, link.Domain, limit)
}

func (f *file) totals(ctx context.Context, condition string, args ...any) (totals []Total, err error) {
	err = each(ctx, f.readers, func(rows *sql.Rows) error {
		var t Total
		err := rows.Scan(&t.Domain, &t.Slug, &t.Clicks)
		totals = append(totals, t)
		return err
	}, "SELECT domain, slug, clicks FROM links "+condition, args...)
	return totals, err
}

func (f *file) Totals(ctx context.Context, links []Link) (map[Link]int64, error) {
	totals, err := f.totals(
		ctx,
		"WHERE (slug, domain) IN (SELECT value ->> 'Slug', value ->> 'Domain' FROM json_each(?))",
		jsonList(links),
	)
	return byLink(totals), err
}

func byLink(totals []Total) map[Link]int64 {
	found := make(map[Link]int64, len(totals))
	for _, total := range totals {
		found[total.Link] = total.Clicks
	}
	return found
}

func (f *file) Has(ctx context.Context, link Link) (bool, error) {
	totals, err := f.Totals(ctx, []Link{link})
	return len(totals) > 0, err
}

func (f *file) MostClicked(ctx context.Context, domains []string, after *Total, limit int) ([]Total, error) {
	after = cmp.Or(after, &Total{Clicks: math.MaxInt64})
	// Each part starts with a seek: the rest of one count, and then the lower counts.
	ties, err := f.totals(ctx, "INDEXED BY links_most_clicked WHERE -clicks = ?2 AND (domain, slug) > (?3, ?4)"+inDomains+
		" ORDER BY domain, slug LIMIT ?5", jsonList(domains), -after.Clicks, after.Domain, after.Slug, limit)
	if err != nil {
		return nil, err
	}
	lower, err := f.totals(ctx, "INDEXED BY links_most_clicked WHERE -clicks > ?2 AND -clicks < 0"+inDomains+
		" ORDER BY -clicks, domain, slug LIMIT ?3", jsonList(domains), -after.Clicks, limit-len(ties))
	return append(ties, lower...), err
}
