//go:build unix

package httpapi_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules/diff"
)

func TestLinksFromABackend(t *testing.T) {
	t.Parallel()
	runOnEachDatabase(t, map[string]func(*testing.T, testOrigin){
		"a token with an owner": aTokenWithAnOwner, "a list is one revision": aListIsOneRevision,
		"a refused list": aRefusedList, "slugs that are made up": madeUpSlugs, "ages": ages, "dry runs": dryRuns,
		"domains": domainsThatAreMeant, "many callers at once": manyCallersAtOnce,
	})
}

func (o testOrigin) link(path string) api.Link {
	return decode[api.Link](o.send("GET", "/v1/links/"+path, "", 200))
}

func aTokenWithAnOwner(t *testing.T, o testOrigin) {
	backend := o.as(backendToken)
	o.send("PUT", "/v1/links/theirs", linkTo(1), 201)
	backend.send("PUT", "/v1/links/own", linkTo(2), 201)
	backend.send("PATCH", "/v1/links/own", linkTo(3), 200)
	o.send("PATCH", "/v1/links/own", linkTo(4), 200)
	backup := o.send("GET", "/v1/backup", "", 200).Body.String()
	for _, refused := range [][3]string{
		{"PUT", "/v1/links/theirs", linkTo(1)}, {"PUT", "/v1/links/theirs", linkTo(5)}, {"PATCH", "/v1/links/theirs", "{}"},
		{"DELETE", "/v1/links/theirs"}, {"POST", "/v1/links/theirs/purge"}, {"POST", "/v1/links/theirs/warm"},
		{"POST", "/v1/revisions/1/revert"}, {"POST", "/v1/restore", backup}, {"POST", "/v1/apply?owner=files"},
		{"POST", "/v1/apply?owner=backend&adopt=true", o.operation("", "theirs", linkTo(5))},
		{"POST", "/v1/links/own/block"}, {"DELETE", "/v1/links/own/block"}, {"POST", "/v1/links/own/erase"},
	} {
		backend.send(refused[0], refused[1], refused[2], 403)
	}
	backend.send("POST", "/v1/revisions/4/revert", "", 200)
	equal(t, "links", o.state(), "own=3(backend) theirs=1(api)")
	equal(t, "the backend's revisions", len(o.history("?author=backend").Revisions), 3)
	equal(t, "others' revisions of its link", len(o.history("?author=token&slug=own&limit=1").Revisions), 1)
}

func listOf(count int, link func(int) string) string {
	links := make([]string, count)
	for i := range links {
		links[i] = link(i)
	}
	return "[" + strings.Join(links, ",") + "]"
}

func aListIsOneRevision(t *testing.T, o testOrigin) {
	once := o.with("Idempotency-Key", "import")
	first := once.send("POST", "/v1/links?domain=a.test", listOf(api.MaxBatch, linkTo), 201)
	created := decode[api.Created](first)
	equal(t, "links", len(created.Links), api.MaxBatch)
	for i, link := range created.Links {
		if numberIn(string(link.Spec)) != i || link.Revision != 1 || link.URL != "https://a.test/"+link.Slug {
			t.Fatalf("link %d is %+v %s", i, link.Meta, link.Spec)
		}
	}
	again := once.send("POST", "/v1/links?domain=a.test", listOf(api.MaxBatch, linkTo), 201)
	equal(t, "the repeat's answer is the first's", again.Body.String() == first.Body.String(), true)
	equal(t, "revisions", len(o.history("").Revisions), 1)
}

func aRefusedList(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/taken", linkTo(1), 201)
	const good = `{"slug":"a","to":"/a"}`
	for _, c := range []struct {
		second, says string
		status       int
	}{
		{`{"to":"not a url"}`, "links[1]: to: ", 422},
		{`{"to":"/b","max_visits":0}`, "links[1]: max_visits: ", 422},
		{`{"to":"/b","expires":"-2h"}`, "links[1]: expires: ", 422},
		{`{"to":"/b","domain":"no host"}`, "links[1]: domain: ", 422},
		{`{"to":"/b","tests":[{"expect":{"to":"/c"}}]}`, "links[1]: tests[0]: ", 422},
		{good, "links[1]: a: slug: it is given twice", 422},
		{`{"slug":"taken","to":"/b"}`, "links[1]: taken: slug: ", 409},
		{`{"slug":"b","to":"/b","aliases":["taken"]}`, "links[1]: b: aliases: ", 409},
		{`{"slug":5}`, "links[1]: ", 400},
		{`null`, "links[1]: ", 422},
	} {
		holds(t, o.send("POST", "/v1/links", "["+good+","+c.second+"]", c.status).Body.String(), c.says)
	}
	o.send("POST", "/v1/links", "[]", 400)
	o.send("POST", "/v1/links", "["+good+"]]", 400)
	o.send("POST", "/v1/links", listOf(api.MaxBatch+1, linkTo), 400)
	equal(t, "links", o.state(), "taken=1(api)")
}

func madeUpSlugs(t *testing.T, o testOrigin) {
	for query, length := range map[string]int{"": 8, "?slug_length=32": 32} {
		equal(t, "length", len(decode[api.Link](o.send("POST", "/v1/links"+query, linkTo(1), 201)).Slug), length)
	}
	for range 4 { // some of so many short slugs are sure to be drawn twice
		o.send("POST", "/v1/links?slug_length=4", listOf(api.MaxBatch, linkTo), 201)
	}
	for _, length := range []string{"0", "3", "33", "x"} {
		holds(t, o.send("POST", "/v1/links?slug_length="+length, linkTo(1), 400).Body.String(), "slug_length")
	}
	const aliased = `{"to":"/a","aliases":["one"]}`
	holds(t, o.send("POST", "/v1/links", "["+aliased+","+aliased+"]", 409).Body.String(), `belongs to the link links[0]"`)
	refused := decode[api.Error](o.send("POST", "/v1/links", `{"to":"not a url"}`, 422))
	equal(t, "the problem's link", refused.Problems[0].Link, api.ID{})
	equal(t, "the message starts with the field", strings.HasPrefix(refused.Message, "to: "), true)
}

func ages(t *testing.T, o testOrigin) {
	link := decode[api.Link](o.send("PUT", "/v1/links/a", `{"to":"/a","starts":"2h","expires":"7d"}`, 201))
	at := func(age time.Duration) string { return link.Created.Add(age).Format(time.RFC3339) }
	holds(t, string(link.Spec), `"starts":"`+at(2*time.Hour), `"expires":"`+at(7*24*time.Hour))
	patched := decode[api.Link](o.send("PATCH", "/v1/links/a", `{"expires":"52w"}`, 200))
	holds(t, string(patched.Spec), `"starts":"`+at(2*time.Hour))
	equal(t, "created", patched.Created, link.Created)
	o.send("PUT", "/v1/links/a", o.send("GET", "/v1/links/a", "", 200).Body.String(), 200)
	o.send("POST", "/v1/apply?owner=files", `{"slug":"b","link":{"to":"/b","expires":"7d"}}`, 422)
}

func dryRuns(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	o.send("PUT", "/v1/links/a?domain=a.test", linkTo(2), 201)
	backup := o.send("GET", "/v1/backup", "", 200).Body.String()
	o.send("PUT", "/v1/links/a?domain=a.test", linkTo(3), 200)
	const own = "?domain=a.test&dry_run=true"
	for _, c := range [][4]string{
		{"POST", "/v1/links" + own, linkTo(4), "404 302/4"},
		{"POST", "/v1/links" + own, "[" + linkTo(4) + "]", "404 302/4"},
		{"PUT", "/v1/links/a" + own, linkTo(4), "302/3 302/4"},
		{"PATCH", "/v1/links/a" + own, `{"title":"A"}`, ""},
		{"DELETE", "/v1/links/a" + own, "", "302/3 302/1"},
		{"POST", "/v1/links/a/erase" + own, "", "302/3 302/1"},
		{"POST", "/v1/links/a/block" + own, "", "302/3 410"},
		{"DELETE", "/v1/links/a/block" + own, "", ""},
		{"POST", "/v1/links/a/purge" + own, "", ""},
		{"POST", "/v1/links/a/warm" + own, "", ""},
		{"POST", "/v1/revisions/3/revert?dry_run=true", "", "302/3 302/2"},
		{"POST", "/v1/restore?dry_run=true", backup, "302/3 302/2"},
		{"POST", "/v1/apply?owner=files&dry_run=true", o.operation("", "b", linkTo(4)), "404 302/4"},
	} {
		effect := decode[struct {
			Effect struct {
				Equal       bool
				Differences []diff.Difference
			}
		}](o.send(c[0], c[1], c[2], 200)).Effect
		got := ""
		for _, d := range effect.Differences {
			got = strings.ReplaceAll(
				fmt.Sprint(d.Before.Status, d.Before.To, " ", d.After.Status, d.After.To),
				"https://example.com",
				"",
			)
		}
		equal(t, c[0]+" "+c[1], got, c[3])
		equal(t, c[0]+" "+c[1]+" is equal", effect.Equal, c[3] == "")
	}
	equal(t, "links", o.state(), "a=1(api) a.test/a=3(api)")
	equal(t, "revisions", len(o.history("").Revisions), 3)
	equal(t, "blocked", o.link("a?domain=a.test").Blocked, false)
}

func domainsThatAreMeant(t *testing.T, o testOrigin) {
	shop := o.as(shopToken)
	shop.send("PUT", "/v1/links/a", linkTo(1), 201)
	equal(t, "domain", shop.link("a").Domain, "shop.test")
	equal(t, "revisions", len(shop.history("?slug=a&domain=").Revisions), 1)
	holds(t, o.send("POST", "/v1/links?domain=shpo.test", linkTo(1), 201).Body.String(), "the first link on shpo.test")
	equal(
		t,
		"warnings",
		decode[api.Link](o.send("POST", "/v1/links?domain=shop.test", linkTo(1), 201)).Warnings,
		[]api.Problem{},
	)
}

// Edits that wait together share a transaction, in which each must still stand or fall alone.
func manyCallersAtOnce(t *testing.T, o testOrigin) {
	var callers sync.WaitGroup
	var winners atomic.Int32
	for i := range 32 {
		callers.Go(func() {
			o.send("PUT", fmt.Sprint("/v1/links/good-", i), linkTo(i), 201)
			o.send("PUT", fmt.Sprint("/v1/links/bad-", i), `{"to":"/a","tests":[{"expect":{"to":"/b"}}]}`, 422)
			o.send("PUT", fmt.Sprint("/v1/links/tried-", i, "?dry_run=true"), linkTo(i), 200)
			if o.send("PUT", fmt.Sprint("/v1/links/rival-", i), `{"to":"/a","aliases":["one"]}`, 201, 409).Code == 201 {
				winners.Add(1)
			}
		})
	}
	callers.Wait()
	equal(t, "winners", winners.Load(), 1)
	equal(t, "links", len(o.links("")), 33)
	equal(t, "the last revision", o.history("").Revisions[0].Revision, 33)
}
