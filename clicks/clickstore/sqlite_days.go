package clickstore

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/clicks"
)

type dayKey struct {
	tag, domain string
	day         int64
}

// dayChanges is what a transaction adds to the daily totals.
type dayChanges map[dayKey]int64

func (d dayChanges) add(e *clicks.Event, count int64) {
	d[dayKey{"", e.Domain, dayNumber(e.Time)}] += count
	for i, tag := range e.Tags {
		if tag != "" && !slices.Contains(e.Tags[:i], tag) {
			d[dayKey{tag, e.Domain, dayNumber(e.Time)}] += count
		}
	}
}

func (d dayChanges) store(ctx context.Context, tx *sql.Tx) error {
	const add = "INSERT INTO days VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET clicks = clicks + ?4"
	const dropEmpty = "; DELETE FROM days WHERE tag = ?1 AND day = ?2 AND domain = ?3 AND clicks <= 0"
	for key, count := range d {
		statement := add
		if count < 0 {
			statement = add + dropEmpty
		}
		if _, err := tx.ExecContext(ctx, statement, key.tag, key.day, key.domain, count); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) Days(ctx context.Context, domains []string, tag string, since time.Time) (days []Day, err error) {
	err = each(ctx, f.readers, func(rows *sql.Rows) error {
		var number, count int64
		err := rows.Scan(&number, &count)
		days = append(days, dayOf(number, count))
		return err
	}, "SELECT day, sum(clicks) FROM days WHERE tag = ?2 AND day >= ?3"+inDomains+" GROUP BY day ORDER BY day",
		jsonList(domains), tag, dayNumber(since))
	return days, err
}
