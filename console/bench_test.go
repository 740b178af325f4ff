//go:build unix

package console

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/browser"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/tokens"
)

var (
	manyLinks  = flag.Int("links", 1_000_000, "how many links BenchmarkPages stores")
	manyClicks = flag.Int("clicks", 10_000_000, "how many clicks it stores, of which a hundredth are one link's")
)

// BenchmarkPages reports how long Chromium takes from a navigation until each page shows, at the median of five.
func BenchmarkPages(b *testing.B) {
	s := startSite(b, nil)
	for first := 0; first < *manyLinks; first += 100_000 {
		var lines strings.Builder
		for i := first; i < min(first+100_000, *manyLinks); i++ {
			fmt.Fprintf(&lines, `{"domain":"a.test","slug":"l%07d","link":{"to":"https://example.com/%[1]d"}}`+"\n", i)
		}
		operations := func(yield func(api.Operation, error) bool) {
			for line := range strings.Lines(lines.String()) {
				var operation api.Operation
				if err := json.Unmarshal([]byte(line), &operation); !yield(operation, err) {
					return
				}
			}
		}
		must(
			s.Origin.Apply(
				b.Context(),
				service.Caller{Access: tokens.Write},
				api.Batch{Owner: "files", Verbatim: true},
				operations,
			),
		)
	}
	// The clicks come link by link, which fills the store several times as fast as visitors would.
	const perLink = 500
	for first := 0; first < *manyClicks; first += 20 * perLink {
		events := make([]clicks.Event, 20*perLink)
		for i := range events {
			link := (first + i) / perLink
			if link%100 == 0 {
				link = 0
			}
			events[i] = fakeclicks.Event(first + i)
			events[i].Domain, events[i].Slug, events[i].Tags = "a.test", fmt.Sprintf("l%07d", link), []string{"sale"}
			events[i].Time = time.Now().Add(-80 * time.Minute * time.Duration(perLink-i%perLink))
		}
		must(0, s.Origin.Clicks.Add(b.Context(), events))
	}
	ctx := browser.NewTab(b)
	must(0, chromedp.Do(ctx, chromedp.Navigate(s.url+s.Invite(servers.Token)),
		chromedp.Click("#invited button"), chromedp.WaitVisible("#rows")))
	for _, page := range [][3]string{
		{"list", "view=links", "#rows"}, {"search", "view=links&q=example.com/12345", "#rows"},
		{"by-clicks", "view=links&sort=clicks", "#rows"}, {"link", "view=edit&link=a.test/l0000000", "#location"},
		{"link-chart", "view=link-numbers&link=a.test/l0000000", ".chart"}, {"tag-chart", "view=numbers&tag=sale", ".chart"},
	} {
		var times []float64
		for range 5 {
			must(0, chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(s.url+Path+"#"+page[1])))
			shownAt := 0.0
			for script := fmt.Sprintf("document.querySelector(%q) ? performance.now() : 0", page[2]); shownAt == 0; {
				time.Sleep(10 * time.Millisecond)
				shownAt = must(chromedp.Run(ctx, chromedp.Evaluate[float64](script)))
			}
			times = append(times, shownAt)
		}
		slices.Sort(times)
		b.ReportMetric(times[2], page[0]+"-ms")
	}
}
