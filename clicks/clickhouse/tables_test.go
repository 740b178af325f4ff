//go:build unix

package clickhouse

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// released has the checksum of each migration that databases in the field have run.
// To change a table, add a migration.
var released = []string{"9ddbd7e6150a4869", "b572c0df7f6ce242"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, server *servers.ClickHouse, database string) *Client {
	t.Helper()
	db, err := New(server.URL + "/" + database)
	must(t, err)
	return db
}

func migrated(t *testing.T, server *servers.ClickHouse) *Client {
	t.Helper()
	db := connect(t, server, "")
	must(t, Migrate(t.Context(), db))
	return db
}

func want(t *testing.T, server *servers.ClickHouse, sql, want string) {
	t.Helper()
	if got := server.Query(sql); got != want {
		t.Errorf("%s\ngot  %q\nwant %q", sql, got, want)
	}
}

func statements(t *testing.T) (all []string) {
	t.Helper()
	files, _ := fs.Glob(migrations, "migrations/*.sql")
	for _, file := range files {
		statement, err := migrations.ReadFile(file)
		must(t, err)
		all = append(all, strings.ReplaceAll(string(statement), "\r", ""))
	}
	return all
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	var sums []string
	for _, statement := range statements(t) {
		sums = append(sums, fmt.Sprintf("%.8x", sha256.Sum256([]byte(statement))))
	}
	if fmt.Sprint(sums) != fmt.Sprint(released) {
		t.Errorf("the migrations are %v, want %v", sums, released)
	}
}

func TestMigratesFromEveryVersionKeepingClicks(t *testing.T) {
	servers.EachClickHouse(t, testMigratesFromEveryVersionKeepingClicks)
}

func testMigratesFromEveryVersionKeepingClicks(t *testing.T, server *servers.ClickHouse) {
	all := statements(t)
	for from := 1; from <= len(all); from++ {
		db := connect(t, server, fmt.Sprint("from-", from))
		must(t, prepare(t.Context(), db))
		for _, statement := range all[:from] {
			server.Query(strings.ReplaceAll(statement, "$database", "`"+db.Database+"`"))
		}
		// As after a crash between a statement and its note, the last one runs again.
		server.Query(fmt.Sprintf("INSERT INTO %s (version) VALUES (%d)", db.Table(versions), from-1))
		server.Query("INSERT INTO " + db.Table(Clicks) + " (id, time, slug) VALUES ('old', 1700000000, 'docs')")

		must(t, Migrate(t.Context(), db))
		must(t, InsertClicks(t.Context(), db, []*Click{{Event: fakeclicks.Event(0)}}))
		must(t, InsertRejected(t.Context(), db, []*Rejected{{Time: fakeclicks.Start}}))
		want(t, server, "SELECT count() FROM "+db.Table(Clicks)+" FINAL", "2")
		want(t, server, "SELECT max(version) FROM "+db.Table(versions), fmt.Sprint(len(all)))
	}
}

func TestAUserWhoMayNotAddColumnsIsToldWhichRightItTakes(t *testing.T) {
	server := servers.RunClickHouse(t)
	migrated(t, server)
	server.Query("ALTER TABLE turnout.clicks DROP COLUMN tags")
	db := connect(t, server, "?readonly=1")
	if err := Migrate(t.Context(), db); !Denied(err) || !strings.Contains(err.Error(), "ALTER ADD COLUMN") {
		t.Fatalf("got %v", err)
	}
}

func TestIngestersMigrateSideBySide(t *testing.T) {
	servers.EachClickHouse(t, testIngestersMigrateSideBySide)
}

func testIngestersMigrateSideBySide(t *testing.T, server *servers.ClickHouse) {
	db := connect(t, server, "")
	var ingesters sync.WaitGroup
	for range 4 {
		ingesters.Go(func() { _ = Migrate(t.Context(), db) }) // one that loses a race tries again
	}
	ingesters.Wait()
	must(t, Migrate(t.Context(), db))
	want(t, server, "SHOW TABLES FROM turnout", "clicks\nrejected_clicks\nschema_versions")

	server.Query("INSERT INTO turnout.schema_versions (version) VALUES (999)")
	if err := Migrate(t.Context(), db); !errors.Is(err, ErrNewerSchema) {
		t.Errorf("a newer schema: %v", err)
	}
}

func TestEachFieldHasItsColumnAndAReplayKeepsMarks(t *testing.T) {
	servers.EachClickHouse(t, testEachFieldHasItsColumnAndAReplayKeepsMarks)
}

func testEachFieldHasItsColumnAndAReplayKeepsMarks(t *testing.T, server *servers.ClickHouse) {
	db := migrated(t, server)
	event := clicks.Event{
		ID:          "id",
		Time:        time.Date(2026, 3, 1, 23, 4, 5, 678e6, time.UTC),
		POP:         "pop",
		Domain:      "domain",
		Slug:        "slug",
		Rule:        "rule",
		Variant:     "variant",
		Weight:      12.5,
		To:          "to",
		Status:      307,
		Country:     "country",
		Device:      "device",
		OS:          "os",
		Browser:     "browser",
		Language:    "language",
		Referrer:    "referrer",
		UTMSource:   "source",
		UTMMedium:   "medium",
		UTMCampaign: "campaign",
		IP:          "ip",
		UAHash:      "hash",
		Tags:        []string{"a", "b"},
		InApp:       "app",
		Path:        "path",
	}
	must(t,
		InsertClicks(t.Context(), db, []*Click{{event, quality.Marks{ASN: 4_200_000_000, Repeat: true, Anonymous: true}}}))
	must(t, InsertClicks(t.Context(), db, []*Click{{Event: event}}))
	want(
		t,
		server,
		"SELECT * FROM turnout.clicks FINAL FORMAT JSONEachRow",
		`{"id":"id","time":"2026-03-01 23:04:05","millisecond":678,"pop":"pop","domain":"domain","slug":"slug","rule":"rule","variant":"variant",`+
			`"weight":12.5,"to":"to","status":307,"country":"country","device":"device","os":"os","browser":"browser","language":"language",`+
			`"referrer":"referrer","bot":0,"utm_source":"source","utm_medium":"medium","utm_campaign":"campaign","ip":"ip","ua_hash":"hash",`+
			`"asn":4200000000,"is_repeat":1,"is_hosting":0,"is_anonymous":1,"quality":50,"tags":["a","b"],"in_app":"app","path":"path"}`,
	)
}

func TestExpireDeletesOnlyWholeDaysPast(t *testing.T) {
	servers.EachClickHouse(t, testExpireDeletesOnlyWholeDaysPast)
}

func testExpireDeletesOnlyWholeDaysPast(t *testing.T, server *servers.ClickHouse) {
	db := migrated(t, server)
	var rows []*Click
	for i := range daysPerInsert + 5 {
		rows = append(rows, &Click{Event: fakeclicks.Event(i)})
		rows[i].Time = fakeclicks.Start.AddDate(0, 0, i).Add(23 * time.Hour)
	}
	must(t, InsertClicks(t.Context(), db, rows))
	must(t, InsertRejected(t.Context(), db, []*Rejected{{Time: rows[0].Time}, {Time: rows[9].Time, Offset: 1}}))
	if dropped, err := Expire(t.Context(), db, time.Now().AddDate(-100, 0, 0)); dropped != 0 || err != nil {
		t.Errorf("a century's retention dropped %d partitions, error %v", dropped, err)
	}
	if dropped, err := Expire(t.Context(), db, rows[3].Time.Add(time.Minute)); dropped != 4 || err != nil {
		t.Errorf("dropped %d partitions, error %v", dropped, err)
	}
	want(t, server, "SELECT count(), min(time) FROM turnout.clicks", "52\t2026-03-04 23:00:00")
	want(t, server, "SELECT kafka_offset FROM turnout.rejected_clicks", "1")
}
