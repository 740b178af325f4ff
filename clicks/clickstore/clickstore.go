// Package clickstore keeps a fleet's clicks in one place: an SQLite file, or ClickHouse.
package clickstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
)

// DefaultFile is the store's name beside an origin's SQLite database.
const DefaultFile = "clicks.db"

// Link names the link of some clicks.
type Link struct{ Domain, Slug string }

// Total is how often people have clicked a link. Bots do not count.
type Total struct {
	Link
	Clicks int64
}

// Day is how often people clicked on a UTC day.
type Day struct {
	Date   string `json:"value"`
	Clicks int64  `json:"clicks"`
}

const secondsPerDay = 24 * 60 * 60

func dayNumber(t time.Time) int64 { return t.Unix() / secondsPerDay }

func dayOf(number, count int64) Day {
	return Day{Date: time.Unix(number*secondsPerDay, 0).UTC().Format(time.DateOnly), Clicks: count}
}

// Store is safe for concurrent use.
type Store interface {
	// Add returns once the clicks are safe. One that is there already changes nothing. It may reorder them.
	Add(ctx context.Context, events []clicks.Event) error
	// Count is the store's stats.Source.
	Count(ctx context.Context, query *stats.Query) (*stats.Report, error)
	// Totals returns those of the links that have any.
	Totals(ctx context.Context, links []Link) (map[Link]int64, error)
	// MostClicked returns the totals above zero that follow one, or for nil the first. The highest come
	// first, and then they are in order of domain and slug. Unless domains is nil, they are of those only.
	MostClicked(ctx context.Context, domains []string, after *Total, limit int) ([]Total, error)
	// Days returns the days from since on that have clicks, in order. A tag other than "" counts only
	// the clicks that have it, and domains is as in MostClicked.
	Days(ctx context.Context, domains []string, tag string, since time.Time) ([]Day, error)
	// Recent visits the newest clicks that people made on a link. The Event is reused between calls.
	Recent(ctx context.Context, link Link, limit int, visit func(*clicks.Event)) error
	// Has reports whether a link has any click, even a bot's.
	Has(ctx context.Context, link Link) (bool, error)
	// Erase deletes a link's clicks for good.
	Erase(ctx context.Context, link Link) error
	// Tidy deletes the UTC days that had ended by cutoff, unless that is zero, and finishes what Erase put off.
	Tidy(ctx context.Context, cutoff time.Time) error
	Close() error
}

// Open opens sqlite:PATH, which it makes if need be, or the URL of ClickHouse.
func Open(ctx context.Context, url string) (Store, error) {
	if strings.HasPrefix(url, sqlitefile.Scheme) {
		path, err := sqlitefile.PathOf(url)
		if err != nil {
			return nil, err
		}
		return openSQLite(ctx, path)
	}
	db, err := clickhouse.New(url)
	if err != nil {
		return nil, fmt.Errorf("%w; for a file, write sqlite:PATH", err)
	}
	return newClickHouse(db), nil
}

// Parse reads lines of JSON, and counts those that are no clicks. A click without an id gets one from its content.
func Parse(lines []byte) (events []clicks.Event, rejected int) {
	events = make([]clicks.Event, 0, clicks.Batch(lines).Len())
	for line := range bytes.Lines(lines) {
		var event clicks.Event
		if clicklog.Parse(line, &event) != nil || event.Status < 0 || event.Status > math.MaxUint16 {
			rejected++
			continue
		}
		if event.ID == "" {
			sum := sha256.Sum256(bytes.TrimSpace(line))
			event.ID = hex.EncodeToString(sum[:16])
		}
		events = append(events, event)
	}
	return events, rejected
}
