//go:build unix

package console

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/internal/testkit/browser"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
)

// tab is a page in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

var pageWait = flag.Duration("page-wait", time.Minute, "how long a page may take to show what a test expects")

func (b tab) holds(expression string) {
	b.t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if held, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); held {
			return
		}
		if time.Since(began) > *pageWait {
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.hash + '\\n' + document.body.innerText"))
			b.t.Fatalf("timed out waiting for %s\nThe page shows:\n%.1500s", expression, shown)
		}
	}
}

func (b tab) shows(selector, text string) {
	b.t.Helper()
	const script = "[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))"
	b.holds(fmt.Sprintf(script, selector, text))
}

// paste puts text into a field at once, as the clipboard does.
func (b tab) paste(selector, text string) {
	b.t.Helper()
	const script = `(e => (e.focus(), e.select(), document.execCommand("insertText", false, %s)))` +
		`(document.querySelector(%q))`
	b.holds(fmt.Sprintf(script, must(json.Marshal(text)), selector))
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`(e => e && (e.click(), true))(document.querySelector(%q))`, selector))
}

// visit opens a URL as a colleague would, without this tab's history.
func (b tab) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

func (b tab) url() string {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href")))
}

func serve(t *testing.T, p *Playground) string {
	server := httptest.NewServer(p.Handler())
	t.Cleanup(server.Close)
	return server.URL
}

// The tests share one Chromium, since starting it is the slow part.
func TestInABrowser(t *testing.T) {
	ctx := browser.NewTab(t)
	for name, test := range map[string]func(*testing.T, tab){
		"keyboard":        testKeyboard,
		"edits":           testEdits,
		"reload and Back": testReloadAndBack,
		"shared URLs":     testSharedURLs,
		"pasting":         testPasting,
		"search":          testSearch,
		"pages":           testPatternsAndPages,
		"splits":          testSplitsAndTraffic,
		"a hanging store": testHangingClicks,
		"overrides":       testPastedQueryAndOverrides,
		"a phone":         testPhone,
		"markup":          testMarkupStaysText,
		"read only":       testReadOnlyPages,
		"an origin":       testOriginsPage,
	} {
		t.Run(name, func(t *testing.T) {
			b := tab{t, ctx}
			b.do(chromedp.EmulateViewport(1280, 900))
			test(t, b)
		})
	}
}

func testKeyboard(t *testing.T, b tab) {
	b.visit(serve(t, open(t, links)))
	b.shows("#location", "https://example.com/download")
	b.do(chromedp.Focus("#given-country"), chromedp.KeyEvent("North K"))
	b.shows("#answer", "451")
	b.shows("#flow .matched", "embargo")
	b.holds(`[...document.querySelectorAll("#grid button")].filter(b => b.tabIndex == 0).length == 1`)
	b.do(chromedp.Focus("#cell-0-1"), chromedp.KeyEvent(kb.ArrowLeft+strings.Repeat(kb.ArrowDown, 3)+kb.Enter))
	b.shows("#location", "https://example.com/ios")
	b.shows("#flow .missed", "if country is KP")
	b.holds(`document.activeElement.matches("#grid tr:last-child button[aria-current=true]")`)
	b.do(chromedp.Focus("#copy"), chromedp.KeyEvent(kb.Enter))
	b.shows("#test", "rule: ios")
	b.holds(`document.getElementById("copy").textContent != "Copy"`)

	t.Log("a plugin's variable is an input, and a file's text stays text")
	b.do(chromedp.Focus("#links :checked"), chromedp.KeyEvent(kb.ArrowDown))
	b.shows("#location", "https://example.com/docs")
	b.do(chromedp.Focus("summary"), chromedp.KeyEvent(kb.Enter), chromedp.Focus("#given-plan"), chromedp.KeyEvent("p"))
	b.shows("#flow .matched", "<img src=x>")
	b.shows("#chips", "plan: pro")
	b.holds(`!document.querySelector("img, #location b")`)

	t.Log("a mistake in the form is explained")
	b.paste("#given-now", "soon")
	b.shows("#answer", `"soon" is not a date`)
	b.click("#clear")
	b.shows("#location", "https://example.com/docs")
}

func testEdits(t *testing.T, b tab) {
	p := open(t, links)
	path := p.current.Load().Paths[0]
	server := httptest.NewServer(p.Handler())
	defer server.Close()
	b.visit(server.URL + "/#link=docs")
	write(t, path, strings.Replace(links, "KP", "UK", 1))
	b.shows("#faults", `did you mean "GB"`)
	b.shows("#location", "https://example.com/docs")
	write(t, path, strings.Replace(links, "  docs:", "  guide:", 1))
	b.shows("#answer", `There is no link "docs"`)
	b.holds(`document.getElementById("faults").hidden && location.hash == "#link=docs"`)
	server.Close()
	b.shows("#faults", "turnout play has stopped")
}

func testReloadAndBack(t *testing.T, b tab) {
	b.visit(serve(t, open(t, links)) + "/#link=beta")
	b.shows("#location", "/stable")
	b.do(chromedp.Focus("#given-referrer"), chromedp.KeyEvent("t.co"))
	b.shows("#location", "/twitter")
	b.click("#paste summary")
	b.paste("#headers", "Cookie: beta=1")
	b.shows("#location", "/beta")
	b.do(chromedp.Reload())
	b.shows("#location", "/beta")
	b.shows("#chips", "pasted headers")
	for _, step := range [][2]string{{"back", "/twitter"}, {"back", "/stable"}, {"forward", "/twitter"}} {
		b.holds("(history." + step[0] + "(), true)")
		b.shows("#location", step[1])
	}
	b.holds(`document.getElementById("given-referrer").value == "t.co" && !document.getElementById("headers").value`)
}

func testSharedURLs(t *testing.T, b tab) {
	address := serve(t, open(t, links))
	b.visit(address + "/#link=beta")
	b.shows("#location", "/stable")
	b.paste("#path", "/beta?a=1&b=%2F")
	b.click("#paste summary")
	b.paste("#headers", chromiumCopies(t)["selected-whole-panel.txt"])
	b.shows("#location", "/phone?a=1&b=%2F")
	shared := b.url()
	if strings.Contains(shared, "secret") {
		t.Errorf("the URL is %s", shared)
	}
	b.visit(shared)
	b.shows("#location", "/phone?a=1&b=%2F")
	b.shows(".note", "shared without Cookie")

	b.visit(address + "/#link=manual")
	b.shows(".note", "manual is an alias of docs")
	b.holds(`(location.hash = "link=sale&given.date=2099-03-15&given.language=de-DE", true)`)
	b.shows("#location", "https://example.com/de/sale")
	b.shows("#time-caption", "Asia/Tokyo")
}

func testPasting(t *testing.T, b tab) {
	b.visit(serve(t, open(t, links)))
	b.shows("#location", "/download")
	b.click("#paste summary")
	for _, text := range append(slices.Collect(maps.Values(copies)), iPhone) {
		b.paste("#headers", text)
		b.shows("#location", "/ios")
		b.shows("#seen", "browser safari")
		b.click("#clear")
		b.shows("#location", "/download")
	}
	b.click("#links [value=beta]")
	for _, text := range chromiumCopies(t) {
		b.shows("#location", "/stable")
		b.paste("#headers", text)
		b.shows("#location", "/phone")
		b.shows("#seen", "os android")
		b.shows("#seen", "locale de-AT")
		b.click("#clear")
	}
}

func testSearch(t *testing.T, b tab) {
	b.visit(serve(t, open(t, links)))
	b.shows("#location", "/download")
	b.paste("#search", "User Man")
	b.shows("#location", "/docs")
	b.paste("#search", "zzz")
	b.shows("#answer", "No link matches")
	b.holds(`document.getElementById("details").hidden`)
	b.paste("#search", "https://go.example.com/blog/2027/hello")
	b.shows("#location", "https://example.com/posts/hello")
}

func testPatternsAndPages(t *testing.T, b tab) {
	address := serve(t, open(t, links+"---\n"+appLinks()))
	b.visit(address + "/#link=/blog/{rest...}")
	b.shows("#location", "https://example.com/blog")
	b.paste("#path", "/blog/2027/hello")
	b.shows(".note", "goes to /blog/{year}/{slug}")
	b.shows("#match dd", "2027")
	b.shows("#match button", "/blog/{rest...}")

	b.visit(address + "/#link=shop.example.link/p/shoes")
	b.shows("#location", "https://shop.example.com/shoes")
	b.click("#as [value=preview]")
	b.shows("#content", "Now in stock")
	b.click("#as [value=app]")
	b.shows("#location", "JSON that names")
	b.click(`#links [value$="robots.txt"]`)
	b.shows("#content", "Allow: /")
	b.click(`#links [value*="chat"]`)
	b.shows("#location", "opens shop://chat/")
}

func testSplitsAndTraffic(t *testing.T, b tab) {
	p := open(t, links+"---\nlinks: {terms: {body: Be kind.}}")
	p.Traffic = trafficInFile(t)
	b.visit(serve(t, p) + "/#link=app&given.country=DE&given.hour=19")
	b.shows("#grid button", "evening · split50% /a50% /b")
	for i, want := range []string{"/a", "/b"} {
		b.click(fmt.Sprintf("#variant-2-%d", i))
		b.shows("#location", want)
	}
	b.shows("#chips", "bucket: 75")
	b.shows("#traffic", "10 clicks by people")
	b.shows("[data-rule=evening] .share", "40%")
	b.shows("[data-variant=variant-1]", "got 75% of this rule")
	b.shows("[data-rule=embargo] .share", "0 clicks")
	b.shows("[data-rule=ios] .share", "2 got an earlier destination")
	b.click("#links [value=terms]")
	b.shows("[data-rule=default] .share", "not counted")
}

func testHangingClicks(t *testing.T, b tab) {
	text := "links:\n"
	for i := range 10 {
		text += fmt.Sprintf("  l%d: /to%[1]d\n", i)
	}
	p := open(t, text)
	p.Traffic = func(ctx context.Context, _ api.ID) ([]stats.Answer, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	b.visit(serve(t, p))
	began := time.Now()
	for i := range 10 {
		b.click(fmt.Sprintf("#links [value=l%d]", i))
		b.shows("#location", fmt.Sprint("/to", i))
	}
	if time.Since(began) >= patience {
		t.Error("the page waited for the clicks")
	}
	b.visit("about:blank")
}

func testPastedQueryAndOverrides(t *testing.T, b tab) {
	b.visit(serve(t, open(t, links+"---\n{domain: other.test, not_found: /lost}")) + "/#link=app")
	b.do(chromedp.Focus("#path"))
	b.holds(`document.getElementById("path").value == ""`)
	b.click("#paste summary")
	b.paste(
		"#headers",
		"curl -e 'https://a.test/?b=1' 'https://go.test/app?utm_source=mail&token=secret' -A '"+iPhone+"'",
	)
	b.shows("#location", "/ios?utm_source=mail&token=secret")
	b.holds(`location.hash.includes("utm_source") && !location.hash.includes("secret")`)
	b.click("#grid tr:last-child td:last-child button")
	b.shows(".note", "The field os (macos) overrides the pasted request (ios)")
	b.paste("#search", "https://other.test/no/such")
	b.shows("#location", "/lost")
}

func testPhone(t *testing.T, b tab) {
	long := strings.Repeat("manual", 40)
	p := open(t, strings.ReplaceAll(links, "app", long)+"---\nlinks: {x"+long+": https://example.com/"+long+"}")
	b.do(chromedp.EmulateViewport(360, 740))
	b.visit(serve(t, p))
	b.shows("#location", "/download")
	b.holds(`innerWidth == 360 && document.documentElement.scrollWidth <= 360`)
	b.holds(`[...document.querySelectorAll("#links label, #grid button")].every(e => e.scrollWidth <= e.clientWidth)`)
	const inSight = `(box => box.top >= 0 && box.bottom <= innerHeight)` +
		`(document.getElementById(%q).getBoundingClientRect())`
	b.holds(fmt.Sprintf(inSight, "answer"))
	write(t, p.current.Load().Paths[0], "links: [")
	b.shows("#faults", "The files have errors")
	b.holds(`(scrollTo(0, 5000), scrollY > 500) && ` + fmt.Sprintf(inSight, "faults"))
	b.holds(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`)
}

const markup = "<img src=x>"

func testMarkupStaysText(t *testing.T, b tab) {
	address := serve(t, open(t, strings.ReplaceAll(`links:
  MARKUP: {body: MARKUP, content_type: text/html, title: MARKUP}
  card: {to: /card, card: {title: MARKUP, description: MARKUP, image: "https://example.com/a.png"}}
  split: {rules: [{name: MARKUP, when: {os: ios}, split: [{name: MARKUP, to: /a}, /b]}], to: /MARKUP}
`, "MARKUP", markup)))
	for selector, fragment := range map[string]string{
		"#content pre": "link=" + markup,
		"#content b":   "link=card&as=preview",
		"#grid":        "link=split",
		"#answer":      "link=no" + markup + markup,
		".note":        "link=card&withheld=" + markup,
		"#seen":        "link=card&given.referrer_url=https://a.example/" + markup,
		"#chips":       "link=card&given." + url.QueryEscape(markup) + "=1",
	} {
		b.visit(address + "/#" + fragment)
		b.shows(selector, markup)
		b.shows("#links", markup)
		b.holds(`!document.querySelector("img")`)
	}
}

func testOriginsPage(t *testing.T, b tab) {
	o := startOrigin(t)
	o.put("app", `{"to": "https://example.com/one"}`)
	b.visit(serve(t, o.open(servers.ReadToken)))
	b.shows("#location", "/one")
	o.put("app?message="+url.QueryEscape(markup), `{"to": "https://example.com/two"}`)
	b.shows("#location", "/two")
	b.shows("#revisions", markup)
	b.shows("#revisions", "was https://example.com/one, now https://example.com/two")
}

func testReadOnlyPages(t *testing.T, b tab) {
	b.visit(serve(t, open(t, links)))
	b.shows("#location", "/download")
	b.inspect("play")
	b.click("#nav-links")
	b.paste("#filter-q", "manual")
	b.holds(`document.querySelectorAll("#rows li").length == 1 && !document.getElementById("shorten")`)
	b.click("#rows .name")
	b.shows("#heading h2", "docs")
	b.click("#tab-edit")
	b.shows("#editor pre", "https://example.com/docs")
	b.holds(`document.getElementById("f-to").matches(":disabled") && !document.getElementById("review")`)
	b.inspect("play-settings")
}
