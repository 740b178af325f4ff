package console

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

const links = `links:
  app:
    to: https://example.com/download
    rules:
      - {name: embargo, when: {country: KP}, status: 451}
      - {name: ios, when: {os: ios}, to: https://example.com/ios}
      - {name: evening, when: country == "DE" && hour >= 18, split: [/a, /b]}
  docs:
    to: https://example.com/docs
    title: The User Manual
    aliases: [manual]
    rules: [{name: <img src=x>, when: {plan: pro}, to: "/<b>pro</b>"}]
  short: https://example.com/short?id=${click_id}
  flow: {to: https://example.com/flow}
  beta:   # tested already
      to: https://example.com/stable
      rules:
      - {name: tester, when: cookie("beta") == "1", to: https://example.com/beta}
      - {name: staff, when: header("X-Team") == "a", to: https://example.com/staff}
      - {name: robots, when: bot, status: 403}
      - {name: phone, when: {device: mobile}, to: https://example.com/phone}
      - {name: twitter, when: {referrer: t.co}, to: https://example.com/twitter}
      tests:
      - {expect: {rule: default}}
  sale:
    to: https://example.com/${language}/sale
    timezone: Asia/Tokyo
    languages: [en, de]
    starts: 2099-03-01
    pending_to: https://example.com/soon
patterns:
  /blog/{year}/{slug}: https://example.com/posts/${path.slug}
  /blog/{rest...}: https://example.com/blog
`

// plans stands for a plugin's provider.
type plans struct{}

func (plans) Variables() []rules.Variable {
	return []rules.Variable{{Name: "plan", Type: rules.Text, Values: []string{"free", "pro"}}}
}
func (plans) Provide(*rules.Request, *rules.Values) error { return nil }

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withPlans() *rules.Compiler {
	return must(rules.NewCompiler(&stdvars.Places{}, stdvars.Devices{}, plans{}))
}

func open(t testing.TB, text string) *Playground {
	t.Helper()
	path := filepath.Join(t.TempDir(), "links.yaml")
	write(t, path, text)
	p := must(Open(withPlans(), []string{path}))
	t.Cleanup(func() { p.Close(context.Background()) })
	if faults := p.current.Load().Faults; len(faults) > 0 {
		t.Fatal(faults)
	}
	return p
}

func appLinks() string { return string(must(os.ReadFile("../examples/links/app-links.yaml"))) }

type pins = map[string]string

func TestCopiedTestsPassWhereTheyAreToBePasted(t *testing.T) {
	const shared = `---
domain: [a.example, b.example, c.example, d.example]
links:
  ab: {split: [/a, /b, /c, /d]}
  base: &base
    to: /base
    tests: [{expect: {to: /base}}]
  heir:
    <<: *base
`
	text := links + "---\n" + appLinks() + shared
	p := open(t, text)
	for want, v := range map[string]visit{
		"bucket:":                    {Link: "b.example/ab"},
		"heir":                       {Link: "b.example/heir"},
		"now:":                       {Link: "app", Given: pins{"country": "DE"}},
		"variant: variant-2":         {Link: "app", Given: pins{"country": "DE", "now": "2027-03-01 19:00", "bucket": "70"}},
		"    tests:\n      - {given": {Link: "app", Given: pins{"country": "kp", "os": ""}},
		"/download?utm_source":       {Link: "app", Path: "?utm_source=a,b"},
		"rule: ios":                  {Link: "app", Headers: iPhone},
		`{link: "short"`:             {Link: "short"},
		`{link: "flow"`:              {Link: "flow"},
		"path: /manual":              {Link: "manual"},
		"{Cookie: beta=1}":           {Link: "beta", Headers: "Cookie: session=secret; beta=1; a=b\nAuthorization: secret"},
		"/posts/caf%C3%A9":           {Link: "/blog/{rest...}", Path: "/blog/2027/café"},
		"status: 404":                {Link: "app", Path: "https://other.example/nothing"},
		"page: card":                 {Link: "shop.example.link/p/shoes", As: "preview"},
		"page: json":                 {Link: "shop.example.link/p/shoes", As: "app", Headers: iPhone},
		"page: open":                 {Link: "shop.example.link/chat/{id:[0-9]+}"},
		"page: body":                 {Link: "shop.example.link/.well-known/assetlinks.json"},
	} {
		a, err := p.try(v)
		if err != nil || !strings.Contains(a.Test, want) || strings.Contains(a.Test, "secret") {
			t.Errorf("%+v: test %q, %v; want %q in it", v, a.Test, err, want)
			continue
		}
		edited := text + a.Test
		if a.Line != 0 {
			edited = strings.Join(slices.Insert(slices.Collect(strings.Lines(text)), a.Line, a.Test), "")
		}
		loader := linkfile.Loader{Compiler: p.compiler}
		set, err := loader.Parse("links.yaml", []byte(edited))
		if err != nil || len(set.Tests) <= len(must(loader.Parse("links.yaml", []byte(text))).Tests) {
			t.Errorf("%s: %s\n%v", a.Where, a.Test, err)
			continue
		}
		for _, result := range ruletest.Run(p.compiler, set.Table, set.Tests) {
			if !result.Passed() {
				t.Errorf("%s\n%s", a.Test, result.Failure())
			}
		}
	}
}

func TestAnswersAreThoseOfRealVisitors(t *testing.T) {
	p := open(t, links)
	for want, v := range map[string]visit{
		"https://example.com/soon":    {Link: "sale"},
		"https://example.com/en/sale": {Link: "sale", Given: pins{"date": "2099-03-15"}},
		"https://example.com/de/sale": {Link: "sale", Given: pins{"date": "2099-03-15", "language": "de-DE"}},
		"https://example.com/phone":   {Link: "beta", Given: pins{"os": "ios"}},
		"Forbidden":                   {Link: "beta", As: "search"},
		"https://example.com/twitter": {Link: "beta", Given: pins{"referrer": "t.co"}},
		"/b":                          {Link: "app", Given: pins{"country": "DE", "clock": "19:30", "bucket": "75"}},
	} {
		if a, err := p.try(v); err != nil || a.Summary != want {
			t.Errorf("%+v: %q, %v; want %q", v, a.Summary, err, want)
		}
	}
	if _, err := p.try(visit{Link: "app", Given: pins{"date": "2027-03-01", "weekday": "mon", "hour": "7"}}); err != nil {
		t.Errorf("a Monday morning: %v", err)
	}
}

func TestEachCellOfTheGridIsWhatThatVisitorGets(t *testing.T) {
	p := open(t, `links:
  app:
    to: /elsewhere
    rules:
      - {name: safari, when: {browser: safari, country: DE}, to: /safari}
      - {name: europe, when: {continent: EU}, split: [/a, /b]}
      - {name: phone, when: {device: mobile}, status: 403}
`)
	for _, v := range []visit{{Link: "app", Headers: iPhone}, {Link: "app", Given: pins{"continent": "EU"}}} {
		g := must(p.try(v)).Grid
		if len(g.Rows) < 2 {
			t.Fatalf("%+v", g)
		}
		for _, row := range g.Rows {
			for i, cell := range row.Cells {
				v.Given = maps.Clone(g.Devices[i].Given)
				v.Given["country"] = row.Countries[0].Value
				a, err := p.try(v)
				if err != nil || a.Status != cell.Status || cell.To != "" && a.Summary != cell.To {
					t.Errorf("%v: the cell has %+v, but the answer is %q, %v", v.Given, cell, a.Summary, err)
				}
			}
		}
	}
}

func TestAnAnswerHasTheStatusAndTheClickOfAServer(t *testing.T) {
	p := open(t, appLinks()+`---
links:
  locked: {to: /in, password_hash: "$argon2id$v=19$m=19456,t=2,p=1$JxQ5UQ+qJHXOqPTfMujEvw$ohD9d7ofWuwIx5LGgWghe9PeDH/Mw3xMn3M8n+sdumQ"}
`)
	if a := must(p.try(visit{Link: "locked"})); a.Status != http.StatusSeeOther {
		t.Errorf("a protected link shows %d", a.Status)
	}
	a := must(p.try(visit{Link: "shop.example.link/chat/{id:[0-9]+}"}))
	if !slices.ContainsFunc(a.Flow, func(s step) bool { return s.Status == http.StatusOK && s.Counted }) {
		t.Errorf("a rule with open is shown as no click: %+v", a.Flow)
	}
}

func TestAnAnswerSaysWhereAServersDiffers(t *testing.T) {
	p := open(t, links)
	for want, v := range map[string]visit{
		"an id of its own": {Link: "short"},
		"with 412":         {Link: "flow", Headers: "Sec-Purpose: prefetch;prerender"},
	} {
		if notes := must(p.try(v)).Notes; len(notes) != 1 || !strings.Contains(notes[0], want) {
			t.Errorf("%+v: %q; want %q", v, notes, want)
		}
	}
}

func TestBadVisitsSayWhy(t *testing.T) {
	p := open(t, links)
	for want, v := range map[string]visit{
		"renamed or deleted":            {Link: "nothing-like-it"},
		`did you mean "docs"`:           {Link: "dcos"},
		"is not a header":               {Link: "app", Headers: "Accept: */*\nsome words"},
		"the path starts with /":        {Link: "app", Path: "a=1"},
		"no kind of visitor":            {Link: "app", As: "dog"},
		`country: "UK" is not`:          {Link: "app", Given: pins{"country": "UK"}},
		"DE and the continent AS":       {Link: "app", Given: pins{"country": "DE", "continent": "AS"}},
		"ios and the device desktop":    {Link: "app", Given: pins{"device": "desktop"}, Headers: iPhone},
		"2027-03-01 and the weekday":    {Link: "app", Given: pins{"date": "2027-03-01", "weekday": "fri"}},
		"hour 9 and the clock 19:00":    {Link: "app", Given: pins{"hour": "9", "clock": "19:00"}},
		"safari and the os windows":     {Link: "app", Given: pins{"browser": "safari", "os": "windows"}},
		"language de and the locale fr": {Link: "app", Given: pins{"language": "de", "locale": "fr-FR"}},
	} {
		if _, err := p.try(v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v; want %q", v, err, want)
		}
	}
}

func TestASharedVisitKeepsItsAnswerAndNoSecret(t *testing.T) {
	p := open(t, links)
	const secrets = "\nCookie: id=secret\nAuthorization: Bearer secret\nX-Api-Key: secret\nX-Unread: secret"
	for _, headers := range []string{"User-Agent: " + iPhone, "X-Team: a", "Referer: https://u:secret@t.co/a?code=secret"} {
		sent := must(p.try(visit{Link: "beta", Headers: headers + secrets}))
		if url := string(must(json.Marshal(sent.Shared))); strings.Contains(url, "secret") {
			t.Errorf("shared: %s", url)
		}
		if got := must(p.try(sent.Shared)); got.Summary != sent.Summary || got.Summary == "https://example.com/stable" {
			t.Errorf("%s: the sender saw %s, and the colleague %s", headers, sent.Summary, got.Summary)
		}
		if !slices.Contains(sent.Shared.Withheld, "Cookie") || slices.Contains(sent.Shared.Withheld, "Authorization") {
			t.Errorf("only what the link reads is worth a warning, not %v", sent.Shared.Withheld)
		}
	}
	if now := must(p.try(visit{Link: "sale"})).Shared.Given["now"]; !strings.HasSuffix(now, "+09:00") {
		t.Errorf("the time that gave the answer is shared as %q", now)
	}
}

func TestRulesAreSaidInWords(t *testing.T) {
	var said []string
	for _, link := range []string{"beta", "app", "sale"} {
		for _, step := range must(open(t, links).try(visit{Link: link, Given: pins{"now": "2027-03-01 09:00"}})).Flow {
			said = append(said, step.InWords+"; "+step.Reason)
		}
	}
	for _, want := range []string{
		"if the visitor is a bot; the visitor is not a bot",
		"if the cookie beta is 1; the cookie beta is missing",
		"if country is DE and hour is at least 18; country is unknown, hour is 9",
		"before 2099-03-01 00:00 JST; ",
	} {
		if !slices.Contains(said, want) {
			t.Errorf("no %q in %q", want, said)
		}
	}
}

func TestSearchPutsTheBestFirst(t *testing.T) {
	many := strings.ReplaceAll(string(workload.Plain(0, 5000)), "\n  l", "\n  app-l")
	s := open(t, "domain: app.example.com\n"+many+strings.TrimPrefix(links, "links:\n")).current.Load()
	last := "app-" + workload.Slug(4999)
	for text, want := range map[string]string{
		"app": "app", "APP": "app", "/app": "app", last: last, "user manual": "docs", "manual": "docs",
		"https://app.example.com/docs?utm_source=a": "docs", "app.example.com/Docs/": "docs",
		"https://app.example.com/blog/2027/hello": "/blog/{year}/{slug}",
	} {
		if found := s.list(
			listQuery{text: text, chosen: ""},
		).Rows; len(found) == 0 || len(found) > listedLinks ||
			found[0].Slug != want {
			t.Errorf("%q does not list %s first", text, want)
		}
	}
	if all := s.list(
		listQuery{text: "", chosen: "app.example.com/manual"},
	); len(all.Links) != listedLinks ||
		all.Rows[0].Slug != "docs" {
		t.Errorf("listed %d, first %v", len(all.Links), all.Links[0])
	}
}

func TestTheReleasedRoutesKeepTheirFields(t *testing.T) {
	handler := open(t, links).Handler()
	for _, c := range []struct {
		path, body string
		want       []string
	}{
		{"/", "", []string{"<title>"}},
		{"/style.css", "", []string{":root"}},
		{"/app.js", "", []string{"import"}},
		{"/draw.js", "", []string{"export"}},
		{"/api/state", "", []string{`"revision":"`, `"paths":["`, `"faults":[]`, `"moreFaults":0`}},
		{"/api/inputs", "", []string{`{"value":"DE","label":"Germany (DE)"}`}},
		{"/api/links?q=manual&chosen=app", "", []string{`"links":["docs"]`, `"matches":1`, `"hasChosen":true`}},
		{"/api/visit", `{"link": "app", "given": {"os": "ios"}, "suffix": "?a=1"}`, []string{
			`"status":302`, `"summary":"https://example.com/ios?a=1"`, `"when":"os == \"ios\""`, `"test":"`,
			`"status":302,"to":"https://example.com/ios"`,
		}},
		{"/api/visit", `{"link": "docs", "suffix": "/more"}`, []string{`"requested":"/docs/more"`}},
		{"/api/visit", `{"link": "docs", "suffix": "more"}`, []string{`"problem":"`}},
	} {
		request := httptest.NewRequest(http.MethodGet, "http://localhost"+c.path, strings.NewReader(c.body))
		if c.body != "" {
			request.Method = http.MethodPost
		}
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request)
		for _, want := range c.want {
			if !strings.Contains(recorder.Body.String(), want) {
				t.Errorf("%s %s: no %s in %.600s", c.path, c.body, want, recorder.Body)
			}
		}
	}
}

func TestOtherSitesCannotReadIt(t *testing.T) {
	handler := open(t, links).Handler()
	for _, c := range []struct {
		target, header, value string
		want                  int
	}{
		{"127.0.0.1:8070/api/links", "Origin", "http://127.0.0.1:8070", http.StatusOK},
		{"localhost:1/api/links", "Sec-Fetch-Site", "same-origin", http.StatusOK},
		{"[::1]:8070/api/links", "Accept", "*/*", http.StatusOK},
		{"localhost:1/", "Sec-Fetch-Site", "cross-site", http.StatusOK},
		{"rebound.example:8070/api/links", "Sec-Fetch-Site", "same-origin", http.StatusForbidden},
		{"127.0.0.1.example/", "Accept", "*/*", http.StatusForbidden},
		{"localhost:1/api/links", "Origin", "http://localhost:2", http.StatusForbidden},
		{"localhost:1/api/links", "Origin", "null", http.StatusForbidden},
		{"localhost:1/api/state", "Sec-Fetch-Site", "same-site", http.StatusForbidden},
		{"localhost:1/api/links", "Sec-Fetch-Site", "cross-site", http.StatusForbidden},
	} {
		recorder := httptest.NewRecorder()
		request := httptest.NewRequest(http.MethodGet, "http://"+c.target, nil)
		request.Header.Set(c.header, c.value)
		handler.ServeHTTP(recorder, request)
		if recorder.Code != c.want {
			t.Errorf("%+v: status %d", c, recorder.Code)
		}
	}
}

func BenchmarkHundredThousandLinks(b *testing.B) {
	p := open(b, string(workload.Plain(0, 99_000))+"---\n"+string(workload.SixRules(99_000, 100_000)))
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			entries, _ := loadFiles(p.compiler, p.current.Load().Paths)
			newCatalog(entries)
		}
	})
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			p.current.Load().list(listQuery{text: "l1", chosen: ""})
		}
	})
	b.Run("unknown-link", func(b *testing.B) {
		for b.Loop() {
			if _, err := p.try(visit{Link: "renamed"}); err == nil {
				b.Fatal("found")
			}
		}
	})
	b.Run("visit", func(b *testing.B) {
		for b.Loop() {
			must(p.try(visit{Link: workload.Slug(99_999), Headers: iPhone}))
		}
	})
}
