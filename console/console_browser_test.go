//go:build unix

package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/browser"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

func TestTheConsoleInABrowser(t *testing.T) {
	t.Parallel()
	ctx := browser.NewTab(t)
	for name, test := range map[string]func(*testing.T, tab, *site){
		"the first link": testFirstLink, "a rule and its effect": testRuleAndEffect, "every field": testEveryField,
		"nothing is lost": testNothingIsLost, "what the form does not show": testUnshownKeys, "an import": testImport,
		"lists and numbers": testListsAndNumbers, "taking down": testTakingDown, "markup": testConsoleMarkup,
	} {
		t.Run(name, func(t *testing.T) {
			b, s := tab{t, ctx}, startSite(t, nil)
			b.do(chromedp.EmulateViewport(1280, 900))
			b.visit(s.url + s.Invite(servers.Token))
			b.shows("#invited", "It works once")
			b.click("#invited button")
			b.shows("#found", "No links yet")
			test(t, b, s)
			b.visit("about:blank")
		})
	}
}

// field selects a control of the editor by the path of its key.
func field(path string) string { return fmt.Sprintf(`[id="f-%s"]`, path) }

// enter types into a field and leaves it.
func (b tab) enter(selector, text string) {
	b.t.Helper()
	b.holds(
		fmt.Sprintf(
			`(e => e && (e.closest("details")?.setAttribute("open", ""), true))(document.querySelector(%q))`,
			selector,
		),
	)
	b.paste(selector, text)
	b.holds(`(document.activeElement.blur(), true)`)
}

// choose sets a menu, or a picker of times.
func (b tab) choose(selector, value string) {
	b.t.Helper()
	const script = `(e => (e.value = %q, ["input", "change"].every(name => e.dispatchEvent(new Event(name, {bubbles: true})))))` +
		`(document.querySelector(%q))`
	b.holds(fmt.Sprintf(script, value, selector))
}

func (b tab) confirm(says string) {
	b.t.Helper()
	b.click("dialog[open] #confirm")
	b.shows("#toast", says)
}

func (b tab) edit(s *site, name string) {
	b.visit(s.url + Path + "#view=edit&link=" + url.QueryEscape(name))
	b.shows("#editor", "Review and save")
}

func wantSpec(t *testing.T, s *site, path, want string) {
	t.Helper()
	var got, wanted any
	must(0, errors.Join(json.Unmarshal([]byte(s.spec(path)), &got), json.Unmarshal([]byte(want), &wanted)))
	if !reflect.DeepEqual(got, wanted) {
		t.Errorf("%s is\n%s\nwant\n%s", path, s.spec(path), want)
	}
}

func testFirstLink(_ *testing.T, b tab, _ *site) {
	b.inspect("empty")
	b.holds(`!document.cookie && !location.href.includes("invitation")`)
	b.do(chromedp.Focus("#long-url"), chromedp.KeyEvent("not a url"+kb.Enter))
	b.holds(
		`document.querySelector("#shorten .error").textContent && document.getElementById("long-url").value == "not a url"`,
	)
	b.paste("#long-url", "example.com/sale")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.shows("#toast", "http://127.0.0.1:8080/")
	b.shows("#rows li", "https://example.com/sale")
	b.click("#rows .name")
	b.shows("#location", "https://example.com/sale")
	b.click("#qr")
	b.holds(`document.querySelector("dialog img").naturalWidth > 0`)
	b.inspect("qr")
	b.holds(`(history.back(), true)`)
	b.shows("#rows li", "live")
	b.click("#sign-out button")
	b.shows("#sign-in", "Sign in with the token")
	b.inspect("sign-in")
}

func testRuleAndEffect(t *testing.T, b tab, s *site) {
	s.api(
		"PUT",
		"links/spring?domain=go.example.com",
		`{"to":"https://example.com/sale","title":"Spring sale","tags":["spring"]}`,
	)
	s.click(0, 1000, func(i int, e *clicks.Event) {
		e.Domain, e.Slug, e.To, e.Country = "go.example.com", "spring", "https://example.com/sale", []string{"DE", "US", "US", "BR"}[i%4]
	})
	b.edit(s, "go.example.com/spring")
	b.click("#section-rules summary")
	b.click("#add-rule")
	b.enter(field("rules[0].when.country"), "germany")
	b.click("#review")
	b.shows(`[data-field="rules[0].to"] .error`, "Give it a destination")
	b.inspect("problem")
	b.enter(field("rules[0].to"), "example.de/angebot")
	b.choose("#given-country", "DE")
	b.shows("#location", "https://example.de/angebot")
	b.click("#keep")
	b.shows("#section-tests", "Country DE must get https://example.de/angebot")
	b.click("#toast button")
	b.click("#review")
	b.shows("#share", "25% of real traffic")
	b.shows("dialog", "From now on: https://example.de/angebot")
	b.shows("dialog", "Visitors in Germany")
	b.shows("dialog", "Its test passes")
	b.paste("dialog input", "A page in German")
	b.inspect("review")
	b.confirm("Saved.")
	b.shows("#section-rules summary", "1 rule")
	b.holds(`document.getElementById("unsaved").textContent == ""`)
	b.shows("#location", "https://example.com/sale")
	b.inspect("editor")

	t.Log("a test stops a change that breaks it")
	b.enter(field("rules[0].to"), "https://example.de/anders")
	b.click("#review")
	b.shows(`[data-field="tests[0]"] .error`, "fails")
	b.click("#discard")
	b.click("#undo")
	b.shows("#toast", "Undone.")
	wantSpec(
		t,
		s,
		"spring?domain=go.example.com",
		`{"to":"https://example.com/sale","title":"Spring sale","tags":["spring"]}`,
	)
	b.click("#toast button")
	b.click("#tab-history")
	b.shows("#revisions", "A page in German")
	b.inspect("history")
	b.click("#tab-try")
	b.shows("#traffic", "1,000 clicks")
	b.inspect("try")
}

func testEveryField(t *testing.T, b tab, s *site) {
	b.paste("#long-url", "example.com/a?x=%2F#top")
	b.click("#shorten a")
	b.enter(field("utm_source"), "mail & more")
	b.choose(field("kind"), "split")
	b.click("#add-rule")
	b.choose(field("rules[0].when.term0"), "query")
	b.click("#add-rule")
	b.choose(field("rules[1].when.term0"), "os")
	b.click(`[data-field="rules[1].when.os"] [value=ios]`)
	b.click(`[id="not-f-rules[1].when"]`)
	b.choose(field("rules[1].kind"), "refusal")
	for _, typed := range [][2]string{
		{"split[1].to", "/b"}, {"split[0].weight", "3"}, {"split[1].weight", "1"}, {"slug", "all"}, {"domain", "a.test"},
		{"title", "All"}, {"tags", "x, y"}, {"rules[0].when.name0", "v"}, {"rules[0].when.query.", "2"}, {"rules[0].to", "/v2"},
		{"rules[1].when.not.country", "fr"}, {"timezone", "Europe/Berlin"}, {"expired_to", "/late"}, {"max_visits", "5"},
		{"card.title", "A card"}, {"app.store_id", "123456789"}, {"aliases", "every"}, {"password_hash", "open sesame"},
	} {
		b.enter(field(typed[0]), typed[1])
	}
	b.choose(field("expires_time"), "09:00")
	b.click("#review")
	b.shows(`[data-field="expires"] .error`, "Fill in all of this")
	b.choose(field("expires"), "2099-03-01")
	b.click("#up-1")
	b.inspect("new")
	b.click("#review")
	b.shows("dialog", "first link on a.test")
	b.confirm("Created.")
	b.shows("#heading", "5 visits left")
	var stored rules.Spec
	must(0, json.Unmarshal([]byte(s.spec("all?domain=a.test")), &stored))
	if !passhash.Matches(stored.PasswordHash, "open sesame") {
		t.Errorf("the hash is %q", stored.PasswordHash)
	}
	wantSpec(t, s, "all?domain=a.test", `{"title":"All","tags":["x","y"],"aliases":["every"],"timezone":"Europe/Berlin",
		"split":[{"name":"A","to":"https://example.com/a?x=%2F&utm_source=mail%20%26%20more#top","weight":3},{"name":"B","to":"/b","weight":1}],
		"rules":[{"when":{"os":"ios","not":{"country":"FR"}},"status":403},{"when":{"query":{"v":"2"}},"to":"/v2"}],
		"expires":"2099-03-01 09:00","expired_to":"/late","max_visits":5,"card":{"title":"A card"},"app":{"store_id":"123456789"},
		"password_hash":"`+stored.PasswordHash+`"}`)
}

func testNothingIsLost(t *testing.T, b tab, s *site) {
	s.api("PUT", "links/a", `{"to":"https://example.com/1"}`)
	b.edit(s, "a")
	b.enter(field("to"), "https://example.com/2")
	isKept := `document.getElementById("f-to")?.value == "https://example.com/2"`

	s.away.Store(true)
	b.click("#review")
	b.shows("#form-problem", "cannot be reached")
	s.away.Store(false)
	b.do(chromedp.Reload())
	b.holds(isKept)
	b.shows("#location", "/2")

	s.sessions.mu.Lock()
	clear(s.sessions.live)
	s.sessions.mu.Unlock()
	b.enter(field("password_hash"), "open sesame")
	b.shows("#sign-in-problem", "Your session has ended")
	b.paste("[name=token]", "wrong")
	b.click("#by-token button")
	b.shows("#sign-in-problem", "not a token")
	b.paste("[name=token]", servers.Token)
	b.click("#by-token button")
	b.holds(isKept)

	b.click("#review")
	b.shows(`[data-field="password_hash"] .error`, "Type the password again")
	b.enter(field("password_hash"), "on second thought")
	b.do(chromedp.Focus(field("password_hash")), chromedp.KeyEvent(kb.End+strings.Repeat(kb.Backspace, 20)))
	b.enter(field("tags"), "mine")
	b.click("#add-rule")
	for _, other := range []string{"Form", "YAML"} {
		b.click("#switch-view")
		b.shows("#switch-view", other)
	}
	b.click("#drop-rule-0")

	s.api("PATCH", "links/a", `{"title":"Theirs","tags":["theirs"]}`)
	b.click("#review")
	b.shows("dialog", "Somebody else has changed this link")
	s.api("PATCH", "links/a", `{"to":"https://example.com/3"}`)
	b.click("#confirm")
	b.shows("dialog", "Yours replaces their destination")
	b.confirm("Saved.")
	wantSpec(t, s, "a", `{"to":"https://example.com/2","title":"Theirs","tags":["theirs","mine"]}`)
}

func testUnshownKeys(t *testing.T, b tab, s *site) {
	const rest = `"to":"/${values.v}/${path.id}","pattern":true,"values":{"v":"x"},"forward_query":["a"],"priority":2,"languages":["de"],
		"lists":{"dach":["DE","AT"]},"expires":"2099-01-01","rules":[{"when":"hour > 3","body":"late"},
		{"when":{"country":"dach","not":"bot","cookie":{"c":["1,2",""]}},"to":"/d","status":307,"disabled":true}]`
	s.api(
		"POST",
		"apply?owner=files",
		`{"slug":"/p/{id}","pattern":true,"link":{`+strings.ReplaceAll(rest, "\n", "")+`}}`,
	)
	const path = "p%2F%7Bid%7D?pattern=true"
	b.edit(s, "/p/{id}")
	b.shows(".notice", "comes from link files")
	b.shows("#editor", "It also has")
	b.enter(field("title"), "One")
	b.click("#review")
	b.shows("dialog", "the same answer")
	b.confirm("Saved.")
	wantSpec(t, s, path, `{"title":"One",`+rest+`}`)

	b.holds(`document.getElementById("unsaved")?.textContent == ""`)
	b.click("#switch-view")
	b.holds(`document.getElementById("yaml")`)
	text := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.getElementById("yaml").value`)))
	b.paste("#yaml", strings.Replace(text, "title: One", "titel: Two", 1))
	b.click("#review")
	b.shows("#form-problem", `did you mean "title"`)
	b.inspect("yaml")
	b.paste("#yaml", strings.Replace(text, "title: One", "title: Two", 1))
	b.click("#review")
	b.click("dialog[open] #confirm")
	b.holds(`document.getElementById("unsaved")?.textContent == ""`)
	wantSpec(t, s, path, `{"title":"Two",`+rest+`}`)
	b.click("#show-yaml")
	b.shows("dialog pre", "title: Two")
}

func testImport(t *testing.T, b tab, s *site) {
	s.api("PUT", "links/taken", `{"to":"/old"}`)
	b.click("#nav-import")
	b.paste("#import-text", "slug\turl\nspring\thttps://example.com/a\ntaken\thttps://example.com/b\nbad\tnot a url\n")
	b.click("#import-preview")
	b.shows("#import-result", "1 link can be imported")
	b.shows("#preview", "short name is taken")
	b.shows("#import-result .note", "line 4")
	b.inspect("import")
	b.click("#import-store")
	b.shows("#rows", "https://example.com/a")
	wantSpec(t, s, "taken", `{"to":"/old"}`)
	for pasted, shown := range map[string]string{
		"URL\nhttps://example.com/1,5\n\nexample.com/two": "https://example.com/two",
		"summer\thttps://example.com/c":                   "summer",
	} {
		b.click("#nav-import")
		b.paste("#import-text", pasted)
		b.click("#import-preview")
		b.click("#import-store")
		b.shows("#rows", shown)
	}
}

func testListsAndNumbers(_ *testing.T, b tab, s *site) {
	for i := range rowsOnAPage {
		s.api(
			"PUT",
			fmt.Sprintf("links/order-%02d?domain=shop.test", i),
			fmt.Sprintf(`{"to":"https://shop.example.com/orders/%d"}`, i),
		)
	}
	s.api("POST", "links?domain=go.example.com", `[
		{"slug":"spring","title":"Spring sale","tags":["spring"],"split":[{"name":"A","to":"https://example.com/a"},{"name":"B","to":"https://example.com/b"}]},
		{"slug":"launch","to":"https://example.com/launch","starts":"2099-01-01","tags":["spring"]},
		{"slug":"winter","to":"https://example.com/winter","expires":"2020-01-01"},
		{"slug":"invite","to":"https://example.com/join","max_visits":1},
		{"slug":"reported","to":"https://example.net/"}]`)
	s.api("POST", "links/reported/block?domain=go.example.com", "")
	must(
		s.Origin.Visit(
			s.t.Context(),
			service.Caller{Access: tokens.POP},
			store.ID{Domain: "go.example.com", Slug: "invite"},
			true,
		),
	)
	s.click(0, 900, func(i int, e *clicks.Event) {
		e.Domain, e.Slug, e.Tags, e.Variant, e.Weight = "go.example.com", "spring", []string{"spring"}, "AB"[i%2:i%2+1], 50
	})
	s.click(900, 100, func(_ int, e *clicks.Event) { e.Domain, e.Slug = "shop.test", "order-07" })
	b.do(chromedp.Reload())
	for name, state := range map[string]string{"spring": "live", "launch": "scheduled", "winter": "expired", "invite": "used up", "reported": "blocked"} {
		b.holds(fmt.Sprintf(`[...document.querySelectorAll("#rows li")].some(row =>
			row.querySelector(".name").textContent.endsWith(%q) && row.querySelector(".badge").textContent == %q)`, name, state))
	}
	b.inspect("list")
	rows := func(count int) { b.holds(fmt.Sprint(`document.querySelectorAll("#rows li").length == `, count)) }
	b.click("#found > a")
	rows(5)
	b.choose("#sort", "clicks")
	b.shows("#rows li:nth-child(2)", "100 clicks")
	b.click("#rows .tag")
	rows(2)
	b.holds(`(history.back(), true)`)
	rows(rowsOnAPage)
	b.paste("#filter-q", "https://shop.test/order-07")
	rows(1)
	b.choose("#domain-filter", "go.example.com")
	b.shows("#found", "No link matches")

	b.click("#nav-numbers")
	b.shows(".figures", "1,000clicks")
	b.shows("#breakdowns", "United States")
	b.holds(`document.querySelectorAll(".chart div").length == 30`)
	b.inspect("numbers")
	b.choose("#numbers-tag", "spring")
	b.shows(".figures", "900clicks")
	b.click("#breakdowns a")
	b.shows("#heading", "go.example.com/spring")
	b.shows("#breakdowns", "A, set to get 50%")
	b.shows(".figures", "900clicks")
	b.inspect("link-numbers")
	b.holds(`(URL.createObjectURL = blob => (blob.text().then(text => window.csv = text), "data:,"), true)`)
	b.click("#csv")
	b.holds(`window.csv.includes("total,,900")`)
	b.holds(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`)
}

func testTakingDown(t *testing.T, b tab, s *site) {
	s.api("PUT", "links/%2F?domain=a.test", `{"to":"https://example.com/"}`)
	b.edit(s, "a.test/")
	b.click("#block")
	b.shows("dialog", "From now on: gone")
	b.confirm("Blocked.")
	b.shows("#heading .badge", "blocked")
	b.shows("#answer", "is blocked")
	b.click("#unblock")
	b.confirm("Unblocked.")
	b.shows("#heading .badge", "live")
	b.click("#delete")
	b.confirm("Deleted.")
	b.shows("#heading", "There is no such link")
	b.shows("#revisions li:first-child", "deleted")
	b.click("#revisions button")
	b.confirm("Undone.")
	b.shows("#heading .badge", "live")
	wantSpec(t, s, "%2F?domain=a.test", `{"to":"https://example.com/"}`)
}

func testConsoleMarkup(_ *testing.T, b tab, s *site) {
	s.api(
		"PUT",
		"links/"+url.PathEscape(markup)+"?message="+url.QueryEscape(markup),
		strings.ReplaceAll(
			`{"to":"/MARKUP","title":"MARKUP","tags":["MARKUP"],"rules":[{"name":"MARKUP","when":"bot","to":"/b"}]}`,
			"MARKUP",
			markup,
		),
	)
	s.click(
		0,
		5,
		func(_ int, e *clicks.Event) { e.Domain, e.Slug, e.Referrer, e.UTMCampaign = "", markup, markup, markup },
	)
	for view, selector := range map[string]string{"links": "#rows", "edit": "#flow", "history": "#revisions", "link-numbers": "#breakdowns"} {
		b.visit(s.url + Path + "#view=" + view + "&link=" + url.QueryEscape(markup))
		b.shows(selector, markup)
		b.holds(`!document.querySelector("img")`)
	}
}
