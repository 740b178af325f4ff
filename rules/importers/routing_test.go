package importers_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules/importers"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

func load(t *testing.T, format, text string) (set *linkfile.Set, report importers.Report, out string) {
	t.Helper()
	out, report, err := importText(format, text)
	if err == nil {
		set, err = loader.Parse("links.yaml", []byte(out))
	}
	if err != nil {
		t.Fatalf("%v\n%.2000s\n%.2000s", err, text, out)
	}
	return set, report, out
}

// form is a source as a format writes it, what it matches, and how a destination uses its capture.
type form struct{ source, expression, reference string }

var forms = map[string][]form{
	"netlify": {
		{"/", `/()`, ""}, {"/a", `/a/?()`, ""}, {"/a/b", `/a/b/?()`, ""}, {"/c/", `/c/?()`, ""},
		{"/*", `/(.*)`, ":splat"}, {"/a/*", `/a(?:/(.*))?`, ":splat"}, {"/a/b/*", `/a/b(?:/(.*))?`, ":splat"},
		{"/c/*", `/c(?:/.*)?()`, ""}, {"/a*", `/a.*()`, ""}, {"/:x", `/([^/]+)/?`, ":x"},
		{"/:x/b", `/([^/]+)/b/?`, ":x"}, {"/a/:x", `/a/([^/]+)/?`, ":x"}, {"/:x/b/*", `/([^/]+)/b(?:/.*)?`, ":x"},
		{"/:y/:x/c", `/[^/]+/([^/]+)/c/?`, ":x"}, {"/a/*/c", `/a(?:/(.+))?/c/?`, ":splat"},
	},
	"vercel": {
		{"/a", `/a()`, ""}, {"/a/", `/a/()`, ""}, {"/a/b", `/a/b()`, ""}, {"/(.*)", `/(.*)`, "$1"},
		{"/a/:p*", `/a(?:/(.+))?`, ":p*"}, {"/a/:p+", `/a/(.+)`, ":p+"}, {"/:x/b/:p+", `/([^/]+)/b/.+`, ":x"},
		{"/:x(a|c)/b", `/(a|c)/b`, ":x"}, {"/a/:x?", `/a(?:/([^/]+))?`, ":x"}, {`/:x/:n(\\d+)`, `/[^/]+/(\d+)`, ":n"},
		{"/:p*.html", `/(.+)\.html`, ":p*"}, {"/:x/b", `/([^/]+)/b`, ":x"},
		{"/:p((?!a/).*)", `/((?:[^a].*|a[^/].*|a)?)`, ":p"},
	},
}

// redirect is an entry of a redirect table, read in the plainest way.
type redirect struct {
	form
	host, country, to string
}

func (r redirect) written(format string) string {
	to := r.to + "/" + r.reference
	if format == "netlify" {
		from, condition := r.source, ""
		if r.host != "" {
			from = "https://" + r.host + from
		}
		if r.country != "" {
			condition = " Country=" + r.country
		}
		return from + " " + to + " 302" + condition
	}
	var has []string
	if r.host != "" {
		has = append(has, `{"type": "host", "value": "`+r.host+`"}`)
	}
	if r.country != "" {
		has = append(has, `{"type": "header", "key": "x-vercel-ip-country", "value": "`+r.country+`"}`)
	}
	return fmt.Sprintf(`{"source": "%s", "destination": "%s", "has": [%s]},`, r.source, to, strings.Join(has, ","))
}

func TestTheFirstMatchingLineWins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for _, format := range []string{"netlify", "vercel"} {
		matchers := map[form]*regexp.Regexp{}
		for _, f := range forms[format] {
			matchers[f] = regexp.MustCompile("^" + f.expression + "$")
		}
		compared, excused := 0, 0
		for range 250 {
			var table []redirect
			text := ""
			for i := range 1 + random.IntN(6) {
				f := forms[format][random.IntN(len(forms[format]))]
				table = append(table, redirect{f, pick("", "", "a.example"), pick("", "", "DE", "FR"), fmt.Sprint("/to", i)})
				text += table[i].written(format) + "\n"
			}
			if format == "vercel" {
				text = `{"redirects": [` + text + "]}"
			}
			set, report, out := load(t, format, text)
			tangled := map[int]bool{}
			for _, loss := range report.Losses {
				tangled[loss.Line-1] = tangled[loss.Line-1] || strings.Contains(loss.Reason, "overlaps")
			}
			for range 60 {
				host := pick("a.example", "b.example")
				country := pick("DE", "FR", "US")
				path := ""
				for range random.IntN(4) {
					path += "/" + pick("a", "a", "b", "b", "c", "ax", "7", "x.html")
				}
				if path == "" {
					path = "/"
				}
				for i, r := range table {
					found := matchers[r.form].FindStringSubmatch(path)
					if found == nil || r.host != "" && r.host != host || r.country != "" && r.country != country {
						continue
					}
					compared++
					_, got := ask(t, set, "https://"+host+path, map[string]string{"country": country})
					if want := r.to + "/" + found[1]; got != want && tangled[i] {
						excused++
					} else if got != want {
						t.Fatalf("%s%s from %s goes to %q, want %q\n%s\n%s%v", host, path, country, got, want, text, out,
							report.Losses)
					}
					break
				}
			}
		}
		t.Logf("%s: %d requests, %d of them on lines listed as overlapping", format, compared, excused)
		if excused*200 > compared {
			t.Error("too many requests are excused")
		}
	}
}

func TestAHostThatMovesIsOneLink(t *testing.T) {
	text := "https://old.test/* https://new.test/:splat 301!\n"
	for i := range 100 {
		text += fmt.Sprintf("/page%d /to\n/docs%[1]d/* /to/:splat\n", i)
	}
	set, report, out := load(t, "netlify", text)
	if _, got := ask(t, set, "https://old.test/docs1/x/", nil); got != "https://new.test/docs1/x/" {
		t.Errorf("the old host goes to %s", got)
	}
	if report.Links != 201 || strings.Contains(out, "priority") {
		t.Errorf("want a link for each line, without priority:\n%s", out)
	}
}

func TestTheOutputKeepsToItsLimits(t *testing.T) {
	var text strings.Builder
	for i := range 5001 {
		fmt.Fprintf(&text, "s%d,/to\n", i)
	}
	if _, _, out := load(t, "csv", "slug,url\n"+text.String()); strings.Count(out, "---\n") != 1 {
		t.Error("5,001 links are not in two documents")
	}
	text.Reset()
	for i := range 130 {
		fmt.Fprintf(&text, `{"source": "/:page.v%d", "destination": "/to"},`, i)
	}
	if _, report, _ := load(t, "vercel", "["+text.String()+"]"); report.Links != 128 || len(report.Losses) != 2 {
		t.Errorf("of 130 patterns that are alike, %d are written, with %v", report.Links, report.Losses)
	}
}

func TestTooManyOverlapsAreRefused(t *testing.T) {
	var text strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&text, "/:lang/a%d /x\n/b%[1]d/:page /y\n", i)
	}
	if _, _, err := importText("netlify", text.String()); err == nil || !strings.Contains(err.Error(), "overlap") {
		t.Errorf("got %v", err)
	}
}

func TestVendorsOwnHeadersAndCookies(t *testing.T) {
	vercel, _, _ := load(t, "vercel", `[{"source": "/a", "destination": "/x",
		"has": [{"type": "header", "key": "x-vercel-ip-city", "value": "S%C3%A3o%20Paulo"}]}]`)
	if _, got := ask(t, vercel, "/a", map[string]string{"city": "São Paulo"}); got != "/x" {
		t.Errorf("a city leads to %q", got)
	}
	_, _, out := load(t, "netlify", "/a /de 302 Country=de\n/a /fr 302 Language=fr\n/a /other 302\n")
	set, err := loader.Parse("links.yaml", []byte(out+`---
tests:
  - {link: a, given: {country: DE}, expect: /de}
  - {link: a, given: {country: DE}, request: {headers: {Cookie: nf_country=us}}, expect: /other}
  - {link: a, given: {country: US}, request: {headers: {Cookie: nf_country=de}}, expect: /de}
  - {link: a, given: {language: en}, request: {headers: {Cookie: nf_lang=fr}}, expect: /fr}
`))
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range ruletest.Run(set.Compiler, set.Table, set.Tests) {
		if !result.Passed() {
			t.Error(result.Failure())
		}
	}
}
