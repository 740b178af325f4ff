//go:build unix

package stats

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// sources is the same clicks in a file and in ClickHouse.
type sources struct {
	path string
	db   *clickhouse.Client
}

func store(t *testing.T, url string, events []clicks.Event) sources {
	t.Helper()
	db, err := clickhouse.New(url)
	must(t, err)
	must(t, clickhouse.Migrate(t.Context(), db))
	repeats := quality.NewRepeats(quality.DefaultWindow)
	var rows []*clickhouse.Click
	for _, e := range events {
		rows = append(rows, &clickhouse.Click{Event: e, Marks: quality.Marks{Repeat: repeats.Seen(&e)}})
	}
	must(t, clickhouse.InsertClicks(t.Context(), db, rows))
	must(t, clickhouse.InsertClicks(t.Context(), db, rows[:len(rows)/3])) // a replay
	return sources{writeClickFile(t, events...), db}
}

func (s sources) ask(t *testing.T, q *Query) (files, stored *Report) {
	t.Helper()
	q.RepeatWindow = quality.DefaultWindow
	files, err := fromFiles([]string{s.path}, q)
	must(t, err)
	stored, err = fromClickHouse(t.Context(), s.db, q)
	must(t, err)
	return files, stored
}

func (s sources) agree(t *testing.T, name string, q *Query, total int64) {
	t.Helper()
	files, stored := s.ask(t, q)
	var want, got bytes.Buffer
	must(t, files.WriteJSON(&want))
	must(t, stored.WriteJSON(&got))
	same := 0
	for same < min(want.Len(), got.Len()) && want.Bytes()[same] == got.Bytes()[same] {
		same++
	}
	if from := max(same-200, 0); files.Total != total || got.String() != want.String() {
		t.Errorf("%s: %d clicks, want %d; the files say\n%.400s\nand ClickHouse\n%.400s",
			name, files.Total, total, want.Bytes()[from:], got.Bytes()[from:])
	}
}

// variedEvents has fewer visitors than are counted exactly. They come back on other days, with other spellings.
func variedEvents() []clicks.Event {
	events := hostileEvents()
	for i := range 3000 {
		e := fakeclicks.Event(i * 2003)
		e.IP, e.UAHash = "192.0.2.0", fakeclicks.Event(i/7%150).UAHash
		e.Time = fakeclicks.Start.Add(time.Duration(i/7)*3*time.Hour + time.Duration(i%7)*time.Second)
		if e.Variant != "" && i > 2000 {
			e.Weight = 100.0 / 3
		}
		e.UTMSource = []string{"", "chat", "chat.", "", "chat)"}[i%5]
		e.To += []string{"", "?utm_source=chat&utm_campaign=a+b#c", "?x=1?utm_medium=m&amp;utm_campaign=a%20b"}[i/5%3]
		if i%11 == 0 {
			e.To = "/?utm_campaign=Winter-${country:-all}-${query.a}&utm_medium=${device}"
			e.UTMSource = "Chat"
			e.Referrer = []string{"l.facebook.com", "m.facebook.com", "m.me"}[i%3]
		}
		e.Tags = [][]string{nil, {"x"}, {"x", "y", "x"}}[i%3]
		e.InApp = []string{"", "instagram"}[i%2]
		events = append(events, e)
	}
	for i, slug := range []string{"a*b", "axb", "*", "/blog/{year}", "a_%b"} {
		e := visit(i, slug, i)
		e.Domain, e.Path = "old.example.com", "/blog/2027"
		events = append(events, e)
	}
	return events
}

func TestFilesAndClickHouseAgree(t *testing.T) {
	servers.EachClickHouse(t, testFilesAndClickHouseAgree)
}

func testFilesAndClickHouseAgree(t *testing.T, server *servers.ClickHouse) {
	db, err := clickhouse.New(server.URL)
	must(t, err)
	if _, err := fromClickHouse(t.Context(), db, by()); err == nil ||
		!strings.Contains(err.Error(), "turnout ingest makes it") {
		t.Errorf("before the first ingest: %v", err)
	}
	events := variedEvents()
	s := store(t, server.URL, events)
	berlin, err := timetext.Zone("Europe/Berlin")
	must(t, err)
	orders := "click_id,value\nunknown',1\n"
	for i := 0; i < len(events); i += 13 {
		orders += events[i].ID + ",0.10\n"
	}
	list := readList(t, orders)

	links := func(names ...string) func(*Query) {
		return func(q *Query) {
			q.By = []string{byLink}
			q.Links = names
			q.IncludeBots = true
		}
	}
	chart := func(interval string, zone *time.Location) func(*Query) {
		return func(q *Query) {
			q.By = []string{byTime}
			q.Interval, q.Zone = interval, zone
		}
	}
	for name, test := range map[string]struct {
		change func(*Query)
		total  int64
	}{
		"all":                  {func(*Query) {}, 2723},
		"with bots":            {func(q *Query) { q.IncludeBots, q.Limit = true, 2 }, 3023},
		"conversions":          {func(q *Query) { q.Conversions = list }, 2723},
		"hours":                {chart(hour, time.FixedZone("", 19800)), 2723},
		"days, a clock change": {chart(day, berlin), 2723},
		"months":               {chart(month, berlin), 2723},
		"a slug":               {links("app"), 1000},
		"with a host":          {links("go.example.com/app", "go.example.com/"), 1000},
		"a glob":               {links("d*s", "a_%*"), 1001},
		"a glob with a host":   {links("old.example.com/a*"), 3},
		"a glob is no host":    {links("old*"), 0},
		"a slug with a star":   {links("a*b", "blog/*"), 2},
		"not found":            {links("*"), 1},
		"a host's not found":   {links("go.example.com/*"), 0},
		"a pattern":            {links("old.example.com/blog/{year}"), 1},
		"hostile links":        {func(q *Query) { q.Links = fakeclicks.Hostile }, 17},
		"no such link":         {func(q *Query) { q.Links = []string{"' OR 1 = 1 --"} }, 0},
		"a tag": {func(q *Query) {
			q.Tags = []string{"y", "'"}
			q.IncludeBots = true
			q.Conversions = list
		}, 1000},
		"a window": {func(q *Query) {
			q.Since = events[1018].Time
			q.Until = events[1118].Time
			q.Conversions = list
			q.IncludeBots = true
		}, 100},
		"a wide window": {func(q *Query) { q.Since, q.Until = time.Unix(-5, 0), time.Unix(1<<33, 0) }, 2723},
	} {
		q := by(Breakdowns...)
		test.change(q)
		s.agree(t, name, q, test.total)
	}

	t.Run("estimates", func(t *testing.T) {
		events, _ := fakeclicks.Campaign(8000)
		files, stored := store(t, server.URL+"/large", events).ask(t, by(byLink))
		for _, r := range []*Report{files, stored} {
			if off := 100 * math.Abs(float64(r.Visitors)/7680-1); !r.Estimated || off > finest.marginPercent() ||
				r.Total != files.Total || r.Visits != files.Visits {
				t.Errorf("7,680 visitors: %+v", r)
			}
		}
	})

	t.Run("a table of the first release", func(t *testing.T) {
		events := slices.Clone(events)
		for i := range events {
			events[i].Tags, events[i].InApp, events[i].Path = nil, "", ""
		}
		old := store(t, server.URL+"/old", events)
		t0 := time.Now()
		for _, column := range []string{"tags", "in_app", "path"} {
			server.Query("ALTER TABLE old.clicks DROP COLUMN " + column)
			t.Log(time.Since(t0))
		}
		defer func() { t.Log(time.Since(t0)) }()
		q := by(Breakdowns...)
		q.Conversions = list
		old.agree(t, "as it is", q, 2723)
		tagged := by(byTime, byTag)
		tagged.Tags = []string{"x"}
		old.agree(t, "by a tag", tagged, 0)
		must(t, clickhouse.Migrate(t.Context(), old.db))
		old.agree(t, "migrated", q, 2723)
	})
}
