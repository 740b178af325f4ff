//go:build unix

package httpapi_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/tokens"
)

func TestSearchesAndCounts(t *testing.T) {
	t.Parallel()
	runOnEachDatabase(t, map[string]func(*testing.T, testOrigin){
		"text and tags": textAndTags, "pages in each order": pagesInEachOrder, "stats": statsOfATokensDomains,
	})
}

// slugs reads every page of a list.
func (o testOrigin) slugs(query string) (slugs []string) {
	for cursor := ""; ; {
		page := decode[api.List](o.send("GET", "/v1/links?"+query+"&cursor="+cursor, "", 200))
		for _, link := range page.Links {
			slugs = append(slugs, link.Slug)
		}
		if cursor = page.Next; cursor == "" {
			return slugs
		}
	}
}

var lastClick atomic.Int64

// click stores some clicks that happen now.
func (o testOrigin) click(domain, slug string, count int) (lines clicks.Batch) {
	for range count {
		e := fakeclicks.Event(int(lastClick.Add(1)))
		e.Domain, e.Slug, e.Bot, e.Time = domain, slug, false, time.Now().UTC()
		lines = append(lines, fakeclicks.Line(e)...)
	}
	must(o.client.StoreClicks(o.t.Context(), lines))
	return lines
}

func (o testOrigin) total(query string) int {
	return decode[struct{ Total int }](o.send("GET", "/v1/stats"+query, "", 200)).Total
}

func textAndTags(t *testing.T, o testOrigin) {
	o.send("POST", "/v1/links", `[
		{"slug":"Spring","to":"https://example.com/100%25_off","tags":["sale"]},
		{"slug":"b","to":"/b","title":"Große ÉTÉ \"sale\"","aliases":["summer"],"tags":["sales"]},
		{"slug":"c","to":"/c","rules":[{"when":"bot","split":[{"name":"x","weight":1,"to":"https://example.org/SPRING"},{"name":"y","weight":1,"to":"/y"}]}]}
	]`, 201)
	o.send("PUT", "/v1/links/d", `{"to":"/was"}`, 201)
	o.send("PUT", "/v1/links/d", `{"to":"/is"}`, 200)
	for text, want := range map[string]string{
		"sPRing": "Spring c", "SUMM": "b", "été": "b", "GROSSE": "b", `"sale"`: "b", "%": "Spring", "_": "Spring",
		"is": "d", "was": "", "bot": "", "title": "", "spring OR b": "", `\`: "",
	} {
		equal(t, text, strings.Join(o.slugs("q="+url.QueryEscape(text)), " "), want)
	}
	equal(t, "by tag", o.slugs("tag=sale"), []string{"Spring"})
	equal(t, "by tag and text", o.slugs("tag=sale&q=summer"), nil)
	holds(t, o.send("GET", "/v1/links?sort=oldest", "", 400).Body.String(), "sort")
	o.send("GET", "/v1/links?sort=newest&cursor=L2E", "", 400)
	o.send("GET", "/v1/links?sort=newest&cursor=LTkwMDAwMDAwMDAwMDAwMDAwMC9hL2I", "", 400)
}

// There are too many links to sort at once, unless a search narrows them.
func pagesInEachOrder(t *testing.T, o testOrigin) {
	var all []string
	for batch := range 3 {
		o.send("POST", "/v1/links", listOf(700, func(i int) string {
			all = append(all, fmt.Sprintf("s%d-%03d", batch, i))
			return fmt.Sprintf(`{"slug":%q,"to":"/a"}`, all[len(all)-1])
		}), 201)
	}
	for slug, count := range map[string]int{"s1-005": 3, "s2-001": 2, "s0-009": 2, "deleted": 9} {
		o.click("", slug, count)
	}
	clicked := []string{"s1-005", "s0-009", "s2-001"}
	others := slices.DeleteFunc(slices.Clone(all), func(slug string) bool { return slices.Contains(clicked, slug) })
	equal(t, "by clicks", o.slugs("sort=clicks&limit=400"), append(clicked, others...))
	second := decode[api.List](o.send("GET", "/v1/links?sort=clicks&limit=2", "", 200)).Next
	equal(t, "after a tie", o.links("?sort=clicks&limit=2&cursor=" + second)[0].Slug, "s2-001")
	equal(t, "a few by clicks", o.slugs("sort=clicks&q=-005&limit=1"), []string{"s1-005", "s0-005", "s2-005"})
	equal(t, "clicks", *o.link("s1-005").Clicks, 3)
	equal(t, "by slug", o.slugs("limit=400"), all)
	o.send("PATCH", "/v1/links/s0-000", `{"to":"/b"}`, 200)
	slices.Reverse(all)
	equal(t, "the newest first", o.slugs("sort=newest&limit=400"), all)
}

func statsOfATokensDomains(t *testing.T, o testOrigin) {
	o.click("shop.test", "a", 2)
	o.click("", "b", 4)
	twice := o.click("other.test", "a", 8)
	equal(t, "rejected", must(o.client.StoreClicks(t.Context(), append(twice, "no click\n"...))), 1)
	for query, want := range map[string][2]int{
		"": {14, 2}, "?link=a": {10, 2}, "?link=other.test/a&link=b": {12, 0}, "?since=1h&by=link,os": {14, 2}, "?until=1h": {0, 0},
	} {
		equal(t, query, [2]int{o.total(query), o.as(shopToken).total(query)}, want)
	}
	for _, query := range []string{"by=nothing", "since=soon", "timezone=Mars", "interval=never", "conversions=orders.csv"} {
		field, _, _ := strings.Cut(query, "=")
		holds(t, o.send("GET", "/v1/stats?"+query, "", 400).Body.String(), field)
	}
	for _, caller := range []service.Caller{
		{Access: tokens.Write, Scope: []string{"shop.test"}}, {Access: tokens.Write, Owner: "backend"}, {Access: tokens.Read},
	} {
		_, err := o.service.StoreClicks(t.Context(), caller, twice)
		equal(t, "status", o.service.Refusal(err).Status, 403)
	}
}
