//go:build unix

package fleet

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const asBrowser = "User-Agent: Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:133.0) Gecko/20100101 Firefox/133.0"

func TestALimitIsExactOnSeveralPOPsAndOrigins(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	second := *f
	second.URL = "http://" + servers.Addr(t)
	f.RunOrigin(strings.TrimPrefix(second.URL, "http://"))
	pops := []*servers.POP{f.RunPOP(), second.RunPOP()}
	f.Put("rush", `{"to":"/prize","aliases":["hurry"],"max_visits":50,"expired_to":"/late"}`)
	f.Put("away", `{"to":"/prize","max_visits":50}`)
	f.Put("free", to("/free"))
	f.Settle()

	var mu sync.Mutex
	got := map[string]int{}
	var visitors sync.WaitGroup
	for i := range 16 {
		visitors.Go(func() {
			for range 10 {
				r := servers.Get(pops[i%2].URL+[]string{"/rush", "/hurry"}[i/8], asBrowser)
				mu.Lock()
				got[fmt.Sprint(r.Status, r.Location, " ", r.Header.Get("Cache-Control"))]++
				mu.Unlock()
			}
		})
	}
	visitors.Wait()
	if want := map[string]int{
		"302/prize private, no-store": 50,
		"302/late private, no-store":  110,
	}; !maps.Equal(
		got,
		want,
	) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantStatus(t, f.API("GET", "/v1/links/rush", ""), 200, `"visits_left":0`)

	f.Origin.Kill()
	wantStatus(t, servers.Get(pops[0].URL+"/away", asBrowser), 503)
	wantRedirect(t, pops[0], "/free", "/free")
	wantRedirect(t, pops[1], "/away", "/prize", asBrowser)
}

func TestNobodySpendsAVisitByAccident(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	pop := f.RunPOP()
	f.Put("once", `{"to":"/secret","max_visits":1}`)
	f.Put(
		"twice",
		`{"to":"/secret","max_visits":2,"card":{"title":"A card"},"rules":[{"when":{"query":{"no":"1"}},"status":403}]}`,
	)
	f.Settle()
	for _, c := range []struct {
		method, path, header string
		status               int
	}{
		{"GET", "/once", asBrowser, 200},
		{"HEAD", "/twice", asBrowser, 200},
		{"GET", "/twice", "User-Agent: curl/8.5.0", 200},
		{"GET", "/twice", "User-Agent: Slackbot-LinkExpanding 1.0", 200},
		{"GET", "/twice?no=1", asBrowser, 403},
	} {
		r := servers.Do(c.method, pop.URL+c.path, "", c.header)
		if r.Status != c.status || strings.Contains(fmt.Sprint(r.Body, r.Header), "secret") {
			t.Errorf("%+v: got %+v", c, r)
		}
	}
	wantStatus(t, f.API("GET", "/v1/links/twice", ""), 200, `"visits_left":2`)
	if r := servers.Do("POST", pop.URL+"/once", "", asBrowser); r.Status != 303 || r.Location != "/secret" {
		t.Errorf("the button got %+v", r)
	}
	wantStatus(t, servers.Do("POST", pop.URL+"/once", "", asBrowser), 410)
	wantStatus(t, servers.Get(pop.URL+"/once", asBrowser), 410)
	wantText(t, wantExit(t, f, 1, "serve", "--listen", servers.Addr(t), "--admin", "", "--clicks", "none",
		links(t, "links: {a: {to: /a, max_visits: 1}}")), "only an origin can count")
}

func TestABlockReachesEveryPOP(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), servers.RunRedis(t).URL())
	pops := []*servers.POP{f.RunPOP(), f.RunPOP(onDemand)}
	file := []byte("domain: a.test\nlinks: {app: {to: /app, aliases: [get], tests: [{expect: {to: /app}}]}}")
	f.Apply(file)
	wantAll := func(status int) {
		t.Helper()
		for _, pop := range pops {
			wantStatus(t, servers.Get(pop.URL+"/app", "Host: a.test"), status)
			wantStatus(t, servers.Get(pop.URL+"/get", "Host: a.test"), status)
		}
	}
	wantAll(302)
	wantText(
		t,
		wantExit(t, f, 0, "block", "https://a.test/app", "--wait", "-m", "phishing"),
		"Blocked a.test/app",
		"2 POPs",
	)
	wantAll(410)
	f.Apply(bytes.ReplaceAll(file, []byte("/app"), []byte("/new")))
	wantAll(410)
	wantText(t, wantExit(t, f, 0, "log", "a.test/app", "--author", "token"), "token  block", "phishing")
	wantText(t, wantExit(t, f, 0, "unblock", "a.test/app", "--wait"), "Unblocked")
	wantAll(302)
}
