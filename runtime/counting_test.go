//go:build unix

package runtime_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/browser"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugintest"
)

func startCounting(t *testing.T, links string, options runtime.Options) (*plugintest.Server, func() []clicks.Event) {
	t.Helper()
	server, err := plugintest.Start(links, options)
	if err != nil {
		t.Fatal(err)
	}
	stop := func() []clicks.Event {
		recorded, err := server.Stop()
		if err != nil {
			t.Error(err)
		}
		return recorded
	}
	t.Cleanup(func() { stop() })
	return server, stop
}

func TestAClickHasItsIDInTheDestination(t *testing.T) {
	server, stop := startCounting(t, `
links:
  shop: {to: "https://shop.example/?cid=${click_id}", tags: [spring, "a\"b"]}
patterns:
  /p/{id}: https://shop.example/${click_id}`, runtime.Options{})
	var locations []string
	for _, target := range []string{"/shop", "/shop&utm_source=chat.", "/p/7?secret=1"} {
		r := httptest.NewRequest(http.MethodGet, target, nil)
		r.Header.Set("User-Agent", "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) Mobile/15E148 Instagram 300.0")
		locations = append(locations, server.Do(r).Header().Get("Location"))
	}
	got := stop()
	if len(got) != 3 || got[0].ID == got[1].ID {
		t.Fatalf("got %+v", got)
	}
	for i, click := range got {
		if len(click.ID) != 32 || !strings.Contains(locations[i], click.ID) {
			t.Errorf("the click %s went to %s", click.ID, locations[i])
		}
	}
	if c := got[1]; !slices.Equal(c.Tags, []string{"spring", `a"b`}) || c.InApp != "instagram" || c.Path != "" ||
		c.UTMSource != "chat" {
		t.Errorf("got %+v", c)
	}
	if c := got[2]; c.Slug != "/p/{id}" || c.Path != "/p/7" || c.Tags != nil {
		t.Errorf("got %+v", c)
	}
}

func TestPreloadsAreDeclinedAndMissingPathsListed(t *testing.T) {
	admin := servers.Addr(t)
	server, stop := startCounting(t, "links: {a: /x}", runtime.Options{Admin: admin})
	for name, value := range map[string]string{
		"Sec-Purpose": "prefetch;prerender", "Purpose": "prefetch", "X-Purpose": "preview", "X-Moz": "prefetch",
		"Next-Router-Prefetch": "1",
	} {
		r := httptest.NewRequest(http.MethodGet, "/a", nil)
		r.Header.Set(name, value)
		if got := server.Do(r); got.Code != http.StatusPreconditionFailed || got.Header().Get("Location") != "" {
			t.Errorf("%s: got %d", name, got.Code)
		}
	}
	for _, target := range []string{"/b", "/typo?secret=1", "/typo", "/favicon.ico"} {
		server.Do(httptest.NewRequest(http.MethodGet, target, nil))
	}
	const want = `{"paths":[{"path":"/typo","count":2},{"path":"/b","count":1}]}` + "\n"
	if got := servers.Get("http://" + admin + "/missing").Body; got != want {
		t.Errorf("/missing is %s", got)
	}
	metrics := servers.Get("http://" + admin + "/metrics").Body
	if !strings.Contains(metrics, `responses_total{status="412"} 5`) ||
		!strings.Contains(metrics, `responses_total{status="503"} 0`) {
		t.Errorf("the metrics are\n%s", metrics)
	}
	if got := stop(); len(got) != 0 {
		t.Errorf("got the clicks %+v", got)
	}
}

func TestChromiumCountsAPreloadOnlyWhenItIsFollowed(t *testing.T) {
	for _, action := range []string{"prefetch", "prerender"} {
		t.Run(action, func(t *testing.T) {
			server, stop := startCounting(t, "links: {followed: /site/end, abandoned: /site/end}", runtime.Options{})
			var preloads atomic.Int32
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch r.URL.Path {
				case "/site/start":
					fmt.Fprintf(w, `<!doctype html><a id=go href=/followed>go</a><script type=speculationrules>
						{%q: [{"urls": ["/followed", "/abandoned"]}]}</script>`, action)
				case "/site/end":
					fmt.Fprint(w, "<!doctype html><p id=end>end")
				default:
					answer := server.Do(r)
					maps.Copy(w.Header(), answer.Header())
					w.WriteHeader(answer.Code)
					_, _ = io.Copy(w, answer.Body)
					if r.Header.Get("Sec-Purpose") != "" {
						preloads.Add(1)
					}
				}
			}))
			defer site.Close()
			tab := browser.NewTab(t)
			if err := chromedp.Do(tab, chromedp.Navigate(site.URL+"/site/start")); err != nil {
				t.Fatal(err)
			}
			servers.Eventually(t, "both links to be preloaded", func() bool { return preloads.Load() >= 2 })
			if _, err := chromedp.Run(tab, chromedp.Evaluate[bool]("go.click(), true")); err != nil {
				t.Fatal(err)
			}
			servers.Eventually(t, "the destination", func() bool {
				arrived, _ := chromedp.Run(tab, chromedp.Evaluate[bool](`location.pathname == "/site/end"`))
				return arrived
			})
			if got := stop(); len(got) != 1 || got[0].Slug != "followed" {
				t.Errorf("got the clicks %+v", got)
			}
		})
	}
}
