package stats

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func by(names ...string) *Query { return &Query{By: names, Interval: auto, Zone: time.UTC} }

func reportOf(q *Query, events ...clicks.Event) *Report {
	t := newTally(q, newLinkFilter(nil))
	for _, e := range events {
		t.addClick(&click{Event: &e, visitor: visitorOf(&e)})
	}
	return t.report()
}

func TestSeries(t *testing.T) {
	for _, test := range []struct{ zone, interval, times, want string }{
		{
			"UTC", auto, "2026-03-01T10:59:59Z 2026-03-01T12:00:00Z",
			"2026-03-01T10:00:00Z=1 2026-03-01T11:00:00Z=0 2026-03-01T12:00:00Z=1",
		},
		{"Asia/Kathmandu", day, "2026-03-01T18:14:59Z 2026-03-01T18:15:00Z", "2026-03-01=1 2026-03-02=1"},
		{
			"Europe/Berlin", hour, "2026-10-25T00:30:00Z 2026-10-25T01:30:00Z",
			"2026-10-25T02:00:00+02:00=1 2026-10-25T02:00:00+01:00=1",
		},
		{"UTC", week, "2026-03-02T00:00:00Z 2026-03-01T23:59:59Z", "2026-02-23=1 2026-03-02=1"},
		{"UTC", month, "2025-12-31T00:00:00Z 2026-02-01T00:00:00Z", "2025-12=1 2026-01=0 2026-02=1"},
		{"UTC", auto, "2026-03-01T00:00:00Z 2026-03-03T01:00:00Z", "2026-03-01=1 2026-03-02=0 2026-03-03=1"},
	} {
		zone, err := timetext.Zone(test.zone)
		must(t, err)
		var events []clicks.Event
		for text := range strings.FieldsSeq(test.times) {
			at, err := time.Parse(time.RFC3339, text)
			must(t, err)
			events = append(events, clicks.Event{Time: at})
		}
		var got []string
		q := &Query{By: []string{byTime}, Interval: test.interval, Zone: zone}
		for _, row := range reportOf(q, events...).By[byTime] {
			got = append(got, fmt.Sprint(row.Value, "=", row.Clicks))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s by %s: got %v, want %s", test.zone, test.interval, got, test.want)
		}
	}
}

func TestVariantShowsItsShareOfItsSplitAndItsLastWeight(t *testing.T) {
	click := func(slug, variant string, weight float64, second time.Duration) clicks.Event {
		return clicks.Event{
			Slug:    slug,
			Rule:    "r",
			Variant: variant,
			Weight:  weight,
			Time:    fakeclicks.Start.Add(second * time.Second),
		}
	}
	q := by(byVariant)
	q.SplitLimit = 1
	rows := reportOf(q, click("x", "a", 50, 9), click("x", "a", 80, 1), click("x", "b", 50, 9),
		click("x", "", 0, 1), click("y", "a", 10, 1)).By[byVariant]
	got, _ := json.Marshal(rows)
	want := `[{"link":"x","rule":"r","value":"a","clicks":2,"visitors":1,"share":66.67,"weight":50},` +
		`{"link":"x","rule":"r","value":"b","clicks":1,"visitors":1,"share":33.33,"weight":50}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEndlessValuesStayWithinBoundsAndKeepTheCommonOnes(t *testing.T) {
	tally := newTally(by("referrer", "country"), newLinkFilter(nil))
	tally.allowedBytes = 100 * entryBytes
	for i := range 10_000 {
		e := clicks.Event{Time: fakeclicks.Start, Country: "DE", Referrer: strconv.Itoa(i)}
		if i%10 == 0 {
			e.Referrer = "common"
		}
		tally.addClick(&click{Event: &e})
		if len(tally.tables[0].entries) > 100 {
			t.Fatal("the table outgrew its bound")
		}
	}
	r := tally.report()
	first, lack := r.By["referrer"][0], r.Undercount["referrer"]
	if first.Value != "common" || first.Clicks > 1000 || first.Clicks+lack < 1000 || lack == 0 {
		t.Errorf("the top is %+v, at most %d short", first, lack)
	}
	if r.Total != 10_000 || r.By["country"][0].Clicks != 10_000 || r.Undercount["country"] != 0 {
		t.Errorf("other counts suffered: %d, %+v", r.Total, r.By["country"])
	}
}

func hostileEvents() (events []clicks.Event) {
	for i, text := range fakeclicks.Hostile {
		e := fakeclicks.Event(1_000_000 + 10*i)
		e.UTMCampaign = text
		e.Referrer = text
		e.Domain = ""
		e.Slug = strings.ReplaceAll(text, separator, "")
		events = append(events, e)
	}
	return events
}

func TestVisitorsTextStaysText(t *testing.T) {
	r := reportOf(by("campaign", byVariant), hostileEvents()...)
	var text, asJSON, asCSV bytes.Buffer
	must(t, r.WriteText(&text))
	must(t, r.WriteJSON(&asJSON))
	must(t, r.WriteCSV(&asCSV))
	for _, output := range []string{text.String(), asJSON.String(), asCSV.String()} {
		if strings.ContainsFunc(output,
			func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' || r == '\u2028' }) {
			t.Errorf("a control character is in %q", output)
		}
	}
	var decoded Report
	must(t, json.Unmarshal(asJSON.Bytes(), &decoded))
	sameValue := func(a, b Row) bool { return a.Value == b.Value }
	if !slices.EqualFunc(decoded.By["campaign"], r.By["campaign"], sameValue) ||
		len(r.By["campaign"]) != len(fakeclicks.Hostile) {
		t.Errorf("JSON changed the values: %+v", decoded.By["campaign"])
	}
	records, err := csv.NewReader(&asCSV).ReadAll()
	must(t, err)
	for _, cell := range slices.Concat(records...) {
		for part := range strings.SplitSeq(cell, ";") {
			if strings.IndexAny(strings.TrimSpace(part), "=+-@") == 0 {
				t.Errorf("a spreadsheet would run %q", cell)
			}
		}
	}
}
