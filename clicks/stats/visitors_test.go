package stats

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/conversions"
	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
)

func writeClickFile(t *testing.T, events ...clicks.Event) string {
	t.Helper()
	var lines []byte
	for _, e := range events {
		lines = append(lines, fakeclicks.Line(e)...)
	}
	path := filepath.Join(t.TempDir(), "clicks.jsonl")
	must(t, os.WriteFile(path, lines, 0o600))
	return path
}

func readList(t *testing.T, text string) *conversions.List {
	t.Helper()
	list, err := conversions.Read("orders.csv", strings.NewReader(text))
	must(t, err)
	return list
}

// visit is click number id, that many seconds after the start.
func visit(id int, slug string, visitor int) clicks.Event {
	return clicks.Event{
		ID: strconv.Itoa(id), Time: fakeclicks.Start.Add(time.Duration(id) * time.Second),
		Slug: slug, IP: "192.0.2.0", UAHash: strconv.Itoa(visitor),
	}
}

func TestVisitorsAreExactAndThenWithinTheMargin(t *testing.T) {
	for _, n := range []int{1, exactVisitors, exactVisitors + 1, 40_000, 300_000} {
		var v visitors
		for i := range 2 * n {
			v.add(visitorOf(new(visit(i, "a", i%n))), finest)
		}
		got := v.count(int64(2 * n))
		off := 100 * math.Abs(float64(got)/float64(n)-1)
		if exact := n <= exactVisitors; exact != (v.estimated == 0) || exact && off > 0 || off > finest.marginPercent() {
			t.Errorf("%d visitors counted as %d", n, got)
		}
	}
}

func TestTooManyVisitorsMakeEstimatesCoarserAndSaySo(t *testing.T) {
	tally := newTally(by(byLink), newLinkFilter(nil))
	tally.allowedVisitorBytes = 200_000
	for i := range 90_000 {
		e := visit(i, strconv.Itoa(i%100), i)
		tally.addClick(&click{Event: &e, visitor: visitorOf(&e)})
	}
	if held := tally.tables[0].visitorBytes; held > 100*(4096+sketchBytes) {
		t.Errorf("the visitors take %d bytes", held)
	}
	r := tally.report()
	for _, row := range r.By[byLink] {
		if !row.Estimated || row.Clicks != 900 || 100*float64(900-row.Visitors)/900 > r.VisitorsMargin[byLink] {
			t.Errorf("%+v, with a margin of %v", row, r.VisitorsMargin)
		}
	}
}

func TestOneBusyVisitorNeitherLeadsNorWins(t *testing.T) {
	var events []clicks.Event
	orders := "click_id\n"
	for i := range 400 {
		e := visit(i, "sale", i)
		e.Variant = []string{"a", "b"}[i%2]
		if i >= 100 {
			e.UAHash, e.Variant, e.UTMSource = "keen", "a", "influencer"
			orders += e.ID + "\n"
		}
		events = append(events, e)
	}
	q := by("source", byVariant)
	q.Conversions = readList(t, orders)
	r, err := fromFiles([]string{writeClickFile(t, events...)}, q)
	must(t, err)
	if last := r.By["source"][1]; last.Value != "influencer" || last.Clicks != 300 || last.Visitors != 1 {
		t.Errorf("the sources are %+v", r.By["source"])
	}
	if a := r.By[byVariant][0]; a.Conversions != 300 || a.Converted != 1 || a.Rate.digits() != "1.96" ||
		r.Splits[0].Winner != "" {
		t.Errorf("a has %+v, and the verdict is %q", a.Outcome, r.Splits[0].Verdict)
	}
}

func TestADoubleClickIsOneVisitWhicheverFileComesFirst(t *testing.T) {
	older := writeClickFile(t, visit(1, "a", 1), visit(2, "a", 1))
	newer := writeClickFile(t, visit(1000, "a", 1), visit(1001, "a", 1), visit(1002, "b", 1))
	q := by("quality")
	q.RepeatWindow = quality.DefaultWindow
	for _, paths := range [][]string{{older, newer}, {newer, older}} {
		r, err := fromFiles(paths, q)
		must(t, err)
		if r.Total != 5 || r.Visits != 3 || r.Visitors != 1 || r.By["quality"][1].Value != "repeat" {
			t.Errorf("got %+v", r)
		}
	}
}
