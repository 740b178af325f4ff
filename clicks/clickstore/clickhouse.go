package clickstore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/clicks/stats"
)

const (
	// linkBytesPerQuery keeps a query within the 256 KiB that ClickHouse reads. Quoting takes up to four bytes for one.
	linkBytesPerQuery = 48 << 10
	erasePoll         = 100 * time.Millisecond
)

// server is a Store in the tables that ingest fills.
type server struct {
	db *clickhouse.Client
	// migrated is set once the tables are up to date. An origin starts although ClickHouse is away.
	migrated atomic.Bool

	mu      sync.Mutex
	repeats *quality.Repeats
}

func newClickHouse(db *clickhouse.Client) *server {
	return &server{db: db, repeats: quality.NewRepeats(quality.DefaultWindow)}
}

func (s *server) migrate(ctx context.Context) error {
	if s.migrated.Load() {
		return nil
	}
	err := clickhouse.Migrate(ctx, s.db)
	s.migrated.Store(err == nil)
	return err
}

func (s *server) Add(ctx context.Context, events []clicks.Event) error {
	if err := s.migrate(ctx); err != nil {
		return err
	}
	slices.SortStableFunc(events, func(a, b clicks.Event) int { return a.Time.Compare(b.Time) })
	rows := make([]*clickhouse.Click, len(events))
	s.mu.Lock()
	for i := range events {
		rows[i] = &clickhouse.Click{Event: events[i], Marks: quality.Marks{Repeat: s.repeats.Seen(&events[i])}}
	}
	s.mu.Unlock()
	return clickhouse.InsertClicks(ctx, s.db, rows)
}

func (s *server) Count(ctx context.Context, query *stats.Query) (*stats.Report, error) {
	if err := s.migrate(ctx); err != nil {
		return nil, err
	}
	return stats.ClickHouse(s.db)(ctx, query)
}

// totals counts by link. The condition is on the clicks, and the ending follows GROUP BY.
func (s *server) totals(ctx context.Context, condition, ending string) (totals []Total, err error) {
	if err := s.migrate(ctx); err != nil {
		return nil, err
	}
	query := "SELECT `domain` AS Domain, slug AS Slug, toUInt32(sum(bot = 0)) AS Clicks FROM " + s.db.Table(
		clickhouse.Clicks,
	) +
		" FINAL WHERE " + condition + " GROUP BY Domain, Slug " + ending
	err = clickhouse.Select(ctx, s.db, query, func(total Total) { totals = append(totals, total) })
	return totals, err
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = clickhouse.Quote(text)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

// Totals asks by slug, which is the table's order, and so may return the same slug's on other domains too.
func (s *server) Totals(ctx context.Context, links []Link) (map[Link]int64, error) {
	var all []Total
	for len(links) > 0 {
		var slugs []string
		for size := 0; len(links) > 0 && size < linkBytesPerQuery; links = links[1:] {
			slugs = append(slugs, links[0].Slug)
			size += len(links[0].Slug) + 1
		}
		totals, err := s.totals(ctx, "slug IN "+quoteAll(slugs), "")
		if err != nil {
			return nil, err
		}
		all = append(all, totals...)
	}
	return byLink(all), nil
}

func (s *server) MostClicked(ctx context.Context, domains []string, after *Total, limit int) ([]Total, error) {
	condition, having := "bot = 0", ""
	if domains != nil {
		condition += " AND `domain` IN " + quoteAll(domains)
	}
	if after != nil {
		having = fmt.Sprintf(
			"HAVING Clicks < %[1]d OR Clicks = %[1]d AND (Domain > %[2]s OR Domain = %[2]s AND Slug > %[3]s)",
			after.Clicks,
			clickhouse.Quote(after.Domain),
			clickhouse.Quote(after.Slug),
		)
	}
	return s.totals(ctx, condition, fmt.Sprintf("%s ORDER BY Clicks DESC, Domain, Slug LIMIT %d", having, limit))
}

func (s *server) Days(ctx context.Context, domains []string, tag string, since time.Time) (days []Day, err error) {
	if err := s.migrate(ctx); err != nil {
		return nil, err
	}
	condition := fmt.Sprintf("bot = 0 AND toUInt32(`time`) >= %d", max(dayNumber(since), 0)*secondsPerDay)
	if domains != nil {
		condition += " AND `domain` IN " + quoteAll(domains)
	}
	if tag != "" {
		condition += " AND has(tags, " + clickhouse.Quote(tag) + ")"
	}
	query := fmt.Sprintf("SELECT toUInt32(intDiv(toUInt32(`time`), %d)) AS Number, toUInt32(count()) AS Clicks"+
		" FROM %s FINAL WHERE %s GROUP BY Number ORDER BY Number", secondsPerDay, s.db.Table(clickhouse.Clicks), condition)
	err = clickhouse.Select(ctx, s.db, query, func(row struct{ Number, Clicks int64 }) {
		days = append(days, dayOf(row.Number, row.Clicks))
	})
	return days, err
}

func (s *server) Recent(ctx context.Context, link Link, limit int, visit func(*clicks.Event)) error {
	if err := s.migrate(ctx); err != nil {
		return err
	}
	query := fmt.Sprintf("SELECT %s, weight, toUInt32(`time`) AS Moment FROM %s FINAL WHERE bot = 0 AND %s"+
		" ORDER BY Moment DESC LIMIT %d", clickhouse.EventColumns, s.db.Table(clickhouse.Clicks), isOf(link), limit)
	type storedClick struct {
		clicks.Event
		Moment int64
	}
	return clickhouse.Select(ctx, s.db, query, func(row storedClick) {
		row.Time = time.Unix(row.Moment, 0)
		visit(&row.Event)
	})
}

func isOf(link Link) string {
	return "slug = " + clickhouse.Quote(link.Slug) + " AND `domain` = " + clickhouse.Quote(link.Domain)
}

func (s *server) Has(ctx context.Context, link Link) (bool, error) {
	totals, err := s.totals(ctx, isOf(link), "")
	return len(totals) > 0, err
}

// Erase waits until the clicks are gone, since ClickHouse deletes in the background.
func (s *server) Erase(ctx context.Context, link Link) error {
	has, err := s.Has(ctx, link)
	if has {
		err = s.db.Exec(ctx, "ALTER TABLE "+s.db.Table(clickhouse.Clicks)+" DELETE WHERE "+isOf(link))
	}
	for has && err == nil {
		time.Sleep(erasePoll)
		has, err = s.Has(ctx, link)
	}
	return err
}

func (s *server) Tidy(ctx context.Context, cutoff time.Time) error {
	if err := s.migrate(ctx); err != nil || cutoff.IsZero() {
		return err
	}
	_, err := clickhouse.Expire(ctx, s.db, cutoff)
	return err
}

func (*server) Close() error { return nil }
