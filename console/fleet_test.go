//go:build unix

package console

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/origin/httpapi"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/sqlite"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

const shopToken = "a-token-for-the-shop"

// testOrigin is a real origin that has a plugin which the playground lacks.
type testOrigin struct {
	t        *testing.T
	url      string
	listings atomic.Int64
	isDown   atomic.Bool
}

func startOrigin(t *testing.T) *testOrigin {
	log := slog.New(slog.DiscardHandler)
	folder := t.TempDir()
	write(t, folder+"/tokens.yaml", "shop: {token: "+shopToken+", access: read, domains: [shop.example]}")
	database := must(sqlite.Open(t.Context(), "sqlite:"+folder+"/turnout.db", log))
	t.Cleanup(database.Close)
	origin := httpapi.New(service.New(service.Options{
		Store: database, Compiler: withPlans(), Token: servers.Token, ReadToken: servers.ReadToken,
		Tokens: must(tokens.Watch(t.Context(), folder+"/tokens.yaml", log)), Log: log, Metrics: prometheus.NewRegistry(),
	}))
	o := &testOrigin{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Header.Get("Authorization") != "Bearer "+servers.Token {
			t.Errorf("the playground sent %s %s", r.Method, r.URL)
		}
		if r.URL.Path == "/v1/links" && !r.URL.Query().Has("domain") {
			o.listings.Add(1)
		}
		if o.isDown.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		origin.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	o.url = server.URL
	return o
}

func (o *testOrigin) client(token string) *client.Client {
	c := must(client.New(client.Config{URL: o.url, Token: token, Silence: time.Minute}))
	o.t.Cleanup(c.Close)
	return c
}

func (o *testOrigin) open(token string) *Playground {
	p := must(OpenOrigin(o.t.Context(), stdvars.Compiler(), o.client(token), o.url))
	o.t.Cleanup(func() { p.Close(context.Background()) })
	return p
}

func (o *testOrigin) send(method, slug, body string) {
	o.t.Helper()
	r := servers.Do(method, o.url+"/v1/links/"+slug, body, "Authorization: Bearer "+servers.Token)
	if r.Status/100 != 2 {
		o.t.Fatalf("%s %s: %d %s", method, slug, r.Status, r.Body)
	}
}

func (o *testOrigin) put(slug, body string) { o.send(http.MethodPut, slug, body) }

func TestAnOriginIsFollowed(t *testing.T) {
	o := startOrigin(t)
	if _, err := OpenOrigin(t.Context(), stdvars.Compiler(), o.client("wrong"), o.url); err == nil {
		t.Error("a wrong token was not reported")
	}
	o.put("app", `{"to": "https://example.com/one"}`)
	o.put("old", `{"to": "https://example.com/old"}`)
	p := o.open(servers.ReadToken)
	answers := func(v visit, want string) {
		t.Helper()
		servers.Eventually(t, v.Link+" to give "+want, func() bool {
			a, err := p.try(v)
			return strings.Contains(fmt.Sprint(a.Summary, err), want)
		})
	}

	t.Log("small writes are read one by one")
	o.put("app", `{"to": "https://example.com/two", "title": "Shop"}`)
	o.send(http.MethodDelete, "old", "")
	answers(visit{Link: "app"}, "/two")
	answers(visit{Link: "old"}, "there is no link")
	if o.listings.Load() != 1 || p.current.Load().list(listQuery{text: "shop", chosen: ""}).Matches != 1 {
		t.Errorf("listed %d times", o.listings.Load())
	}
	if h := must(p.history(t.Context(), "old")); len(h.Revisions) != 2 || h.Revisions[0].Change != "deleted" {
		t.Errorf("%+v", h)
	}

	t.Log("a large write is read whole")
	var many []api.Operation
	for i := range 100 {
		many = append(many, api.Operation{ID: api.ID{Slug: fmt.Sprint("n", i)}, Link: []byte(`{"to":"/n"}`)})
	}
	must(o.client(servers.Token).Apply(t.Context(), api.Batch{Owner: "files"}, slices.Values(many)))
	answers(visit{Link: "n99"}, "/n")

	t.Log("no other link answers for one that does not compile here")
	o.put("pro", `{"to": "/a", "aliases": ["paid"], "rules": [{"when": {"plan": "pro"}, "to": "/b"}]}`)
	answers(visit{Link: "app", Path: "/paid"}, "pro cannot be tried")

	t.Log("an outage is shown, and the token never is")
	page := serve(t, p)
	o.isDown.Store(true)
	servers.Eventually(t, "the outage", func() bool {
		return strings.Contains(servers.Get(page+"/api/state").Body, "cannot be read")
	})
	answers(visit{Link: "app"}, "/two")
	for _, path := range []string{"/", "/api/state", "/api/links", "/api/history?link=app"} {
		if body := servers.Get(page + path).Body; body == "" || strings.Contains(body, servers.ReadToken) {
			t.Errorf("%s: %s", path, body)
		}
	}
	o.isDown.Store(false)
	servers.Eventually(t, "the outage's end", func() bool { return !strings.Contains(p.current.Load().Trouble, "read") })
}

func TestALimitedTokenSaysWhatItCannotKnow(t *testing.T) {
	o := startOrigin(t)
	o.put("docs?domain=shop.example", `{"to": "https://example.com/docs", "forward_path": true}`)
	o.put("docs%2Fold", `{"to": "https://example.com/archive"}`)
	limited := o.open(shopToken)
	for path, isUnsure := range map[string]bool{"/docs": false, "/docs/old": true, "/nothing": true} {
		notes := must(limited.try(visit{Link: "shop.example/docs", Path: path})).Notes
		if strings.Contains(fmt.Sprint(notes), "cannot read") != isUnsure {
			t.Errorf("%s: %q", path, notes)
		}
	}
	a := must(o.open(servers.ReadToken).try(visit{Link: "shop.example/docs", Path: "/docs/old"}))
	if a.Summary != "https://example.com/archive" || strings.Contains(fmt.Sprint(a.Notes), "cannot read") {
		t.Errorf("%s, %q", a.Summary, a.Notes)
	}
}

func TestAPasswordsHashStaysOffThePage(t *testing.T) {
	o := startOrigin(t)
	hash := passhash.Hash("open sesame")
	o.put("vault", `{"to": "https://example.com/vault", "password_hash": "`+hash+`"}`)
	page := serve(t, o.open(servers.ReadToken))
	for _, r := range []servers.Response{
		servers.Get(page + "/api/history?link=vault"),
		servers.Do(http.MethodPost, page+"/api/visit", `{"link": "vault"}`),
	} {
		if !strings.Contains(r.Body, "example.com/vault") || strings.Contains(r.Body, hash[len(hash)-20:]) {
			t.Error(r.Body)
		}
	}
}
