//go:build unix

package stats

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/turnout-edge/turnout/internal/testkit/browser"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
)

func TestThePageInABrowser(t *testing.T) {
	const markup = `</bdi><script>document.title = "run"</script><img src=x>`
	events, orders := fakeclicks.Campaign(6000)
	for i := range 200 {
		events[i].UTMCampaign = markup
		events[i].Referrer = strings.Repeat("long", 60)
	}
	events[0].Slug, events[0].Rule, events[0].Variant, events[0].Bot = markup, markup, markup, false
	q := by(UsualInHTML...)
	q.Conversions = readList(t, orders+"secret-order,secret-id,1\n")
	r, err := fromFiles([]string{writeClickFile(t, events...)}, q)
	must(t, err)
	var page bytes.Buffer
	must(t, r.WriteHTML(&page))
	server := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page.Bytes()) }),
	)
	defer server.Close()

	tab := browser.NewTab(t)
	must(t, chromedp.Do(tab, chromedp.EmulateViewport(360, 740), chromedp.Navigate(server.URL)))
	text, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText"))
	must(t, err)
	for _, want := range []string{markup, "video wins", tooEarly, "United States", "newsletter", "1 unknown id"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(text, "secret-id") || strings.Contains(page.String(), "ZgotmplZ") {
		t.Error("the page quotes the conversions file, or has a value that the template refused")
	}
	for _, fault := range []string{
		`document.querySelector("script, link, [src], [href]") != null`,
		`document.documentElement.scrollWidth > 360`,
	} {
		if found, err := chromedp.Run(tab, chromedp.Evaluate[bool](fault)); found || err != nil {
			t.Errorf("%s, error %v", fault, err)
		}
	}
}

func TestEveryBreakdownIsOnThePage(t *testing.T) {
	for _, name := range Breakdowns {
		if _, ok := wordings[name]; !ok && !slices.Contains([]string{byTime, byVariant}, name) {
			t.Errorf("%s has no title", name)
		}
	}
	for _, r := range []*Report{reportOf(by(Breakdowns...)), reportOf(by(Breakdowns...), hostileEvents()...)} {
		must(t, r.WriteHTML(&bytes.Buffer{}))
	}
}
