package stats

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/clicks"
)

func valuesOf(rows []Row) string {
	var values []string
	for _, row := range rows {
		values = append(values, strings.TrimSpace(fmt.Sprint(row.Value, "=", row.Clicks, " ", row.Remark())))
	}
	return strings.Join(values, ", ")
}

func TestTotalsEqualTheShops(t *testing.T) {
	a, b, c := visit(1, "sale", 1), visit(2, "sale", 2), visit(3, "sale", 3)
	q := by(byLink)
	q.Conversions = readList(t, strings.NewReplacer("A", a.ID, "B", b.ID, "C", c.ID).Replace(
		"order,click_id,total\n1,A,100\n2,A,100\n2,A,100\n2,A,-30\n3,B,50\n3,A,5\n9,C,-10\n4,,7\n5,lost,8\n"))
	r, err := fromFiles([]string{writeClickFile(t, a, b, c)}, q)
	must(t, err)
	if r.Conversions != 3 || r.Converted != 2 || *r.Worth != 215 || r.IDs.UncountedValue != 15 || r.IDs.Repeated != 1 {
		t.Errorf("got %+v worth %v, and %+v", r.Outcome, *r.Worth, r.IDs)
	}
	var page bytes.Buffer
	must(t, r.WriteHTML(&page))
	if !strings.Contains(page.String(), "Only 3 of the 4 ids") {
		t.Error("the page does not warn of the unknown id")
	}
}

func TestOneThingIsOneRow(t *testing.T) {
	r := reportOf(by("campaign", "referrer", byLink),
		clicks.Event{Slug: "a", To: "/?utm_campaign=Winter-${country}", Country: "DE", Referrer: "l.facebook.com"},
		clicks.Event{Slug: "blocked", Status: 403, UTMCampaign: "Spring", Referrer: "m.facebook.com", ID: "1"},
		clicks.Event{Slug: "blocked", Status: 403, UTMCampaign: "spring", Referrer: "m.me", ID: "2"},
	)
	for name, want := range map[string]string{
		"campaign": "spring=2, Winter-DE=1", "referrer": "facebook.com=2, m.me=1", byLink: "a=1, blocked=2 all refused",
	} {
		if got := valuesOf(r.By[name]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheChartSpansThePeriodAskedFor(t *testing.T) {
	at := func(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }
	q := by(byTime)
	q.Since = at(10, 12)
	q.Now = at(14, 12)
	r := reportOf(q, clicks.Event{Time: at(1, 0)}, clicks.Event{Time: at(7, 0)}, clicks.Event{Time: at(10, 0)},
		clicks.Event{Time: at(12, 1)}, clicks.Event{Time: at(12, 2)}, clicks.Event{Time: at(12, 3)})
	const want = "2026-03-10=0 in part, 2026-03-11=0, 2026-03-12=3, 2026-03-13=0, 2026-03-14=0 in part"
	if got := valuesOf(r.By[byTime]); got != want {
		t.Errorf("got %s", got)
	}
	for _, write := range []func(io.Writer) error{r.WriteText, r.WriteHTML} {
		var out bytes.Buffer
		must(t, write(&out))
		if !strings.Contains(html.UnescapeString(out.String()), "+50.0% from 2") {
			t.Errorf("the change is missing:\n%s", &out)
		}
	}
}

func TestAPercentIsRoundedOnce(t *testing.T) {
	for share, want := range map[Percent]string{
		4.4451: "4.4% 4.45", 0.0043: "0.0043% 0.0043", 0.26: "0.26% 0.26", 0: "0.0% 0", 99.96: ">99.9% 99.96",
	} {
		if got := share.String() + " " + share.digits(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
