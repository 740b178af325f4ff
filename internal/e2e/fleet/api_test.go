//go:build unix

package fleet

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
)

func TestAPI(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	pop := f.RunPOP(onDemand)
	head := func() string { return f.API("GET", "/v1/status", "").Body[:len(`{"revision":00`)] }

	t.Run("tokens", func(t *testing.T) {
		reader := "Authorization: Bearer " + servers.ReadToken
		wantStatus(t, servers.Get(f.URL+"/v1/links"), 401)
		wantStatus(t, servers.Get(f.URL+"/v1/links", "Authorization: Bearer wrong"), 401)
		wantStatus(t, servers.Get(f.URL+"/v1/links", reader), 200, `"links":[]`)
		for _, write := range []string{"POST /v1/links", "PUT /v1/links/a", "PATCH /v1/links/a", "DELETE /v1/links/a", "POST /v1/links/a/purge", "POST /v1/links/a/warm", "POST /v1/apply"} {
			method, path, _ := strings.Cut(write, " ")
			wantStatus(t, servers.Do(method, f.URL+path, to("https://example.com/"), reader), 403)
		}
	})

	t.Run("create", func(t *testing.T) {
		made := f.API("POST", "/v1/links", to("https://example.com/made"))
		wantStatus(t, made, 201, `"owner":"api"`)
		wantRedirect(t, pop, strings.TrimPrefix(made.Location, "/v1/links"), "https://example.com/made")
		wantStatus(t, f.API("POST", "/v1/links", `{"slug": "one", "aliases": ["uno"], "to": "https://example.com/1"}`), 201)
		wantStatus(t, f.API("POST", "/v1/links", `{"slug": "one", "to": "https://example.com/2"}`), 409)
		wantStatus(t, f.API("POST", "/v1/links", `{"slug": "uno", "to": "https://example.com/2"}`), 409,
			"belongs to the link one")
		wantStatus(t, f.API("PUT", "/v1/links/two", `{"aliases": ["one"], "to": "https://example.com/2"}`), 409,
			`"field":"aliases"`)
	})

	t.Run("any slug", func(t *testing.T) {
		for slug, path := range map[string]string{"/": "/", "a/b": "/a/b", "a/purge": "/a/purge", "☕": "/%E2%98%95", "100%": "/100%25", "*": "/nothing-here"} {
			route := "/v1/links/" + url.PathEscape(slug)
			target := "https://example.com/?" + url.QueryEscape(slug)
			wantStatus(t, f.API("PUT", route+"?domain=Go.Example.com", to(target)), 201, `"domain":"go.example.com"`)
			wantStatus(t, f.API("GET", route, ""), 404)
			wantStatus(t, f.API("GET", route+"/cache-status?domain=go.example.com", ""), 200)
			f.Settle()
			wantRedirect(t, pop, path, target, "Host: go.example.com")
		}
		wantStatus(t, f.API("PUT", "/v1/links/emoji", `{"to": "https://example.com/\ud83d\ude00"}`), 201)
		wantRedirect(t, pop, "/emoji", "https://example.com/%F0%9F%98%80")
	})

	t.Run("a refusal names the field and stores nothing", func(t *testing.T) {
		before := head()
		for body, field := range map[string]string{
			`{"to": "javascript:x"}`: "to",
			`{"too": "/a"}`:          "too",
			`{"rules": [{"when": {"country": ["DE", "UK"]}, "to": "/a"}]}`: "rules[0].when.country[1]",
			`{"to": "/a", "tests": [{"expect": "/a"}, {"expect": "/b"}]}`:  "tests[1]",
		} {
			wantStatus(t, f.API("PUT", "/v1/links/bad", body), 422, `"field":"`+field+`"`)
		}
		wantStatus(t, f.API("PUT", "/v1/links/bad", `{"to": `), 400)
		for _, query := range []string{"domain=x.test;v=1", "domain=x.test%", "dommain=x.test", "domain=&domain=x.test"} {
			wantStatus(t, f.API("DELETE", "/v1/links/one?"+query, ""), 400)
		}
		wantStatus(t, f.API("PUT", "/v1/links/bad", `null`), 422)
		wantStatus(t, f.API("PUT", "/v1/links/bad", `{"slug": "other", "to": "/a"}`), 422)
		wantStatus(t, f.API("PUT", "/v1/links/%01", to("/a")), 422)
		wantStatus(t, f.API("PUT", "/v1/links/bad", `{"title": "`+strings.Repeat("x", 9<<20)+`"}`, "Expect: 100-continue"),
			413, "8.0 MiB")
		wantStatus(t, f.API("GET", "/v1/links/bad", ""), 404)
		if after := head(); after != before {
			t.Errorf("the revision moved from %s to %s", before, after)
		}
	})

	t.Run("tests see the links as they will be", func(t *testing.T) {
		const ambiguous = `{"to": "/1", "tests": [{"request": {"path": "/AB3"}, "expect": {"status": 404}}]}`
		wantStatus(t, f.API("PUT", "/v1/links/aB3", ambiguous), 422)
		f.Put("ab3", to("/2"))
		f.Put("aB3", ambiguous)
	})

	t.Run("preconditions and patches", func(t *testing.T) {
		first := f.API("PUT", "/v1/links/p", `{"to": "/1", "title": "t", "status": 307}`, "If-None-Match: *")
		tag := first.Header.Get("ETag")
		wantStatus(t, first, 201)
		wantStatus(t, f.API("PUT", "/v1/links/p", to("/2"), "If-None-Match: *"), 412)
		wantStatus(t, f.API("GET", "/v1/links/p", "", "If-None-Match: "+tag), 304)
		if again := f.API("PUT", "/v1/links/p", first.Body); again.Body != first.Body {
			t.Errorf("putting back what was read changed\n%s to\n%s", first.Body, again.Body)
		}
		wantStatus(t, f.API("PATCH", "/v1/links/p", `{"to": "/2", "status": null}`, "If-Match: "+tag), 200,
			`"title":"t","to":"/2"}`)
		wantStatus(t, f.API("PATCH", "/v1/links/p", to("/3"), "If-Match: "+tag), 412)
		wantStatus(t, f.API("DELETE", "/v1/links/p", "", "If-Match: "+tag), 412)
		f.Settle()
		wantRedirect(t, pop, "/p", "/2")
		wantStatus(t, f.API("DELETE", "/v1/links/p", ""), 204)
		wantStatus(t, f.API("PATCH", "/v1/links/p", to("/3")), 404)
		f.Settle()
		wantStatus(t, f.API("GET", "/v1/links/p/cache-status", ""), 200, `"propagated":true`, `"pop":"pop-1"`)
		wantStatus(t, servers.Get(pop.URL+"/p"), 404)
	})

	t.Run("paging", func(t *testing.T) {
		var want, got []string
		for i := range 7 {
			want = append(want, fmt.Sprint("n", i))
			wantStatus(t, f.API("PUT", "/v1/links/"+want[i]+"?domain=pages.example", to("/")), 201)
		}
		for page, first := (api.List{}), true; first || page.Next != ""; first = false {
			body := f.API("GET", "/v1/links?domain=pages.example&limit=3&cursor="+page.Next, "").Body
			page = (api.List{})
			if json.Unmarshal([]byte(body), &page) != nil {
				t.Fatal(body)
			}
			for _, link := range page.Links {
				got = append(got, link.Slug)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})

	t.Run("warm and prewarm", func(t *testing.T) {
		f.Put("hot", `{"to": "/hot", "prewarm": true}`)
		f.Put("cold", to("/cold"))
		late := f.RunPOP(onDemand)
		wantStatus(t, f.API("POST", "/v1/links/cold/warm", ""), 200)
		f.Settle()
		servers.Eventually(t, "both links to be fetched", func() bool { return metric(late, "origin_request_total") == 2 })
		wantRedirect(t, late, "/hot", "/hot")
		wantRedirect(t, late, "/cold", "/cold")
		if calls := metric(late, "origin_request_total"); calls != 2 {
			t.Errorf("%v calls to the origin, want only the two that warmed", calls)
		}
	})

	t.Run("purge", func(t *testing.T) {
		wantRedirect(t, pop, "/one", "https://example.com/1")
		misses := metric(pop, "l1_miss_total")
		wantStatus(t, f.API("POST", "/v1/links/one/purge", ""), 200)
		f.Settle()
		wantRedirect(t, pop, "/one", "https://example.com/1")
		if metric(pop, "l1_miss_total") != misses+1 {
			t.Error("the purged link was still served from memory")
		}
		servers.Eventually(t, "purges to be limited", func() bool {
			// One at a time, a slow machine would stay below the limit.
			var limited atomic.Bool
			var purges sync.WaitGroup
			for range 40 {
				purges.Go(func() {
					r := f.API("POST", "/v1/links/one/purge", "")
					if r.Status == 429 && r.Header.Get("Retry-After") != "" {
						limited.Store(true)
					}
				})
			}
			purges.Wait()
			return limited.Load()
		})
	})
}

func TestASecondOriginSharesTheDatabase(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	pop, second := f.RunPOP(), servers.Addr(t)
	f.RunOrigin(second)
	f.Put("a", to("/1"))
	wantRedirect(t, pop, "/a", "/1")
	wantExit(t, f, 0, "apply", "--origin", "http://"+second, "--adopt", "--wait", links(t, "links: {a: /2}"))
	wantRedirect(t, pop, "/a", "/2")
}
