//go:build unix

package console

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// someClicks has ten clicks by people on app, and some that must not count.
func someClicks() (events []clicks.Event) {
	add := func(n int, domain, rule, variant, to string, bot bool) {
		for range n {
			e := fakeclicks.Event(len(events))
			e.Time = fakeclicks.Start.Add(time.Duration(len(events)) * time.Second)
			e.Domain = domain
			e.Slug = "app"
			e.Rule = rule
			e.Variant = variant
			e.To = to
			e.Bot = bot
			events = append(events, e)
		}
	}
	add(3, "", "ios", "", "https://example.com/ios", false)
	add(2, "", "ios", "", "https://example.com/old-ios", false)
	add(3, "", "evening", "variant-1", "/a", false)
	add(1, "", "evening", "variant-2", "/b", false)
	add(1, "", "removed", "", "/removed", false)
	add(7, "", "default", "", "/", true)
	add(7, "other.example", "default", "", "/", false)
	return events
}

func trafficInFile(t *testing.T) Traffic {
	var text strings.Builder
	for _, e := range someClicks() {
		text.Write(fakeclicks.Line(e))
	}
	path := filepath.Join(t.TempDir(), "clicks.jsonl")
	write(t, path, text.String()+"{\"cut")
	traffic, skipped, err := TrafficOnce(t.Context(), stats.Files([]string{path}))
	if err != nil || skipped != 1 {
		t.Fatalf("skipped %d, %v", skipped, err)
	}
	return traffic
}

func checkShares(t *testing.T, traffic Traffic) {
	p := open(t, links)
	p.Traffic = traffic
	got := must(p.shares(t.Context(), "app"))
	evening := *got.of("evening")
	if got.Total != 10 || got.Gone != 1 || got.First != fakeclicks.Start.Unix() || got.Last != got.First+9 ||
		evening.Clicks != 4 || evening.Variants["variant-1"] != 3 || evening.Elsewhere != 0 ||
		got.of("ios").Elsewhere != 2 {
		t.Errorf("%+v", got)
	}
	if none := must(p.shares(t.Context(), "docs")); none.Total != 0 {
		t.Errorf("%+v", none)
	}
}

func TestTrafficInFiles(t *testing.T) {
	checkShares(t, trafficInFile(t))
	if _, _, err := TrafficOnce(t.Context(), stats.Files(open(t, links).current.Load().Paths)); err == nil {
		t.Error("a link file passed for a click file")
	}
}

func TestClicksFollowANumberedRuleThatMoved(t *testing.T) {
	p := open(t, `links:
  app:
    to: /
    rules:
      - {when: {country: DE}, to: /added}
      - {when: {os: ios}, to: /ios}
      - {when: bot, status: 403}
`)
	got := sharesOf(p.current.Load().entries[0].link, []stats.Answer{
		{Rule: "rule-1", To: "/ios", Clicks: 5}, {Rule: "rule-2", Status: 403, Clicks: 2},
		{Rule: "rule-4", To: "/gone", Clicks: 1},
	})
	if got.of("rule-1").Clicks != 0 || got.of("rule-2").Clicks != 5 || got.of("rule-3").Clicks != 2 || got.Gone != 1 {
		t.Errorf("%+v", got)
	}
}

func TestTrafficInClickHouse(t *testing.T) {
	servers.EachClickHouse(t, func(t *testing.T, server *servers.ClickHouse) {
		db := must(clickhouse.New(server.URL))
		var rows []*clickhouse.Click
		for _, e := range someClicks() {
			rows = append(rows, &clickhouse.Click{Event: e})
		}
		if err := clickhouse.Migrate(t.Context(), db); err != nil {
			t.Fatal(err)
		}
		for range 2 { // a replay counts once
			if err := clickhouse.InsertClicks(t.Context(), db, rows); err != nil {
				t.Fatal(err)
			}
		}
		checkShares(t, LiveTraffic(stats.ClickHouse(db)))
	})
}
