//go:build linux

package clickstore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, path string) clickstore.Store {
	store := must(clickstore.Open(t.Context(), "sqlite:"+path))
	t.Cleanup(func() { must(0, store.Close()) })
	return store
}

func reportOf(t *testing.T, source stats.Source, request stats.Request) string {
	request.By = stats.Breakdowns
	return must(must(source(t.Context(), must(request.Query()))).Print(stats.JSON)).Output
}

func TestTheStoreCountsAsAFileDoesWhateverTheOrderAndRepeats(t *testing.T) {
	file := filepath.Join(t.TempDir(), "clicks.jsonl")
	must(0, os.WriteFile(file, fakeclicks.Lines(0, 3000), 0o600))
	store := open(t, filepath.Join(t.TempDir(), "clicks.db"))
	for _, part := range [][2]int{{2000, 3000}, {0, 1500}, {1000, 2500}} {
		events, _ := clickstore.Parse(fakeclicks.Lines(part[0], part[1]))
		must(0, store.Add(t.Context(), events))
	}
	for _, request := range []stats.Request{
		{}, {IncludeBots: true}, {Links: []string{"app", "go.example.com/d*"}},
		{Since: "2026-03-01 00:00:30", Until: "2026-03-01 00:01:00"},
	} {
		if got, want := reportOf(t, store.Count, request), reportOf(t, stats.Files([]string{file}), request); got != want {
			t.Errorf("%+v: the store says\n%s\nand the file\n%s", request, got, want)
		}
	}
}

func TestTidyingDeletesWholeDays(t *testing.T) {
	store := open(t, filepath.Join(t.TempDir(), "clicks.db"))
	var events []clicks.Event
	for i, slug := range []string{"old", "both", "both", "both"} {
		at := fakeclicks.Start.Add(time.Duration(i) * 13 * time.Hour)
		events = append(events, clicks.Event{ID: fmt.Sprint(i), Slug: slug, Time: at})
	}
	must(0, store.Add(t.Context(), events))
	must(0, store.Tidy(t.Context(), fakeclicks.Start.Add(47*time.Hour)))
	want := []clickstore.Total{{Link: clickstore.Link{Slug: "both"}, Clicks: 2}}
	if got := must(store.MostClicked(t.Context(), nil, nil, 10)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDailyTotalsAndRecentClicks(t *testing.T) {
	check := func(t *testing.T, store clickstore.Store) {
		event := func(i int, domain string, bot bool, tags ...string) clicks.Event {
			at := fakeclicks.Start.Add(time.Duration(i) * 13 * time.Hour)
			return clicks.Event{ID: fmt.Sprint(i), Domain: domain, Slug: "a", Time: at, Bot: bot, Tags: tags, Weight: 50}
		}
		for range 2 {
			must(0, store.Add(t.Context(), []clicks.Event{
				event(
					0,
					"",
					false,
					"x",
					"x",
				),
				event(1, "a.test", false, "x"),
				event(2, "a.test", false),
				event(3, "a.test", true),
			}))
		}
		wantDays := func(domains []string, tag, want string) {
			t.Helper()
			if got := fmt.Sprint(must(store.Days(t.Context(), domains, tag, time.Time{}))); got != want {
				t.Errorf("%v, tag %q: got %s, want %s", domains, tag, got, want)
			}
		}
		wantDays(nil, "", "[{2026-03-01 2} {2026-03-02 1}]")
		wantDays(nil, "x", "[{2026-03-01 2}]")
		wantDays([]string{"a.test"}, "x", "[{2026-03-01 1}]")
		link, newest := clickstore.Link{Domain: "a.test", Slug: "a"}, ""
		must(
			0,
			store.Recent(
				t.Context(),
				link,
				1,
				func(e *clicks.Event) { newest += fmt.Sprint(e.ID, " ", e.Weight, e.Time.UTC().Hour()) },
			),
		)
		if newest != "2 50 2" {
			t.Errorf("the newest click is %q", newest)
		}
		must(0, store.Erase(t.Context(), link))
		wantDays(nil, "", "[{2026-03-01 1}]")
	}
	check(t, open(t, filepath.Join(t.TempDir(), "clicks.db")))
	servers.EachClickHouse(
		t,
		func(t *testing.T, db *servers.ClickHouse) { check(t, must(clickstore.Open(t.Context(), db.URL))) },
	)
}

func TestTheStoreLeavesRoomOnItsDisk(t *testing.T) {
	disk := servers.SmallDisk(t, 8)
	store := open(t, filepath.Join(disk, "clicks.db"))
	var err error
	for first := 0; err == nil && first < 1_000_000; first += 200 {
		events, _ := clickstore.Parse(fakeclicks.Lines(first, first+200))
		err = store.Add(t.Context(), events)
	}
	if err == nil {
		t.Fatal("a million clicks fit")
	}
	must(0, os.WriteFile(filepath.Join(disk, "a link's write"), make([]byte, 200<<10), 0o600))
}
