//go:build unix

package console

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/httpapi"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/sqlite"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

const (
	backendToken = "shop-0123456789abcdef"
	peopleFile   = `shop: {token: ` + backendToken + `, access: write, owner: shop, domains: [shop.test]}
staff: {email: "*@example.com", access: read}
marketing: {email: Marketing@Example.com, access: write}
`
)

// site is an origin on SQLite with its console.
type site struct {
	*Console
	t          testing.TB
	url        string
	tokensFile string
	// away has every request fail, as when the connection is lost.
	away atomic.Bool
}

func startSite(t testing.TB, provider *OIDC) *site {
	folder, log := t.TempDir(), slog.New(slog.DiscardHandler)
	s := &site{t: t, tokensFile: filepath.Join(folder, "tokens.yaml")}
	s.setPeople(peopleFile)
	database := must(sqlite.Open(t.Context(), "sqlite:"+filepath.Join(folder, "turnout.db"), log))
	store := must(clickstore.Open(t.Context(), "sqlite:"+filepath.Join(folder, "clicks.db")))
	operations := service.New(service.Options{
		Store: database, Clicks: store, Compiler: stdvars.Compiler(), Log: log, Metrics: prometheus.NewRegistry(),
		Token: servers.Token, POPToken: servers.POPToken, Tokens: must(tokens.Watch(t.Context(), s.tokensFile, log)),
	})
	handler := httpapi.New(operations)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.away.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		operations.Close(context.Background())
		database.Close()
		_ = store.Close()
	})
	s.url = server.URL
	s.Console = Mount(
		Options{Origin: operations, API: handler, URL: must(url.Parse(s.url + "/")), OIDC: provider, PublicPort: "8080"},
	)
	return s
}

func (s *site) setPeople(text string) {
	must(
		0,
		errors.Join(os.WriteFile(s.tokensFile+".new", []byte(text), 0o600), os.Rename(s.tokensFile+".new", s.tokensFile)),
	)
}

// api calls the HTTP API with the token that may do everything.
func (s *site) api(method, path, body string) string {
	s.t.Helper()
	r := servers.Do(method, s.url+"/v1/"+path, body, "Authorization: Bearer "+servers.Token)
	if r.Status >= 300 {
		s.t.Fatalf("%s %s: %d %s", method, path, r.Status, r.Body)
	}
	return r.Body
}

// spec returns a stored link's own keys.
func (s *site) spec(path string) string {
	var link api.Link
	must(0, json.Unmarshal([]byte(s.api("GET", "links/"+path, "")), &link))
	return string(link.Spec)
}

// click stores clicks from the last four weeks, which edit may change.
func (s *site) click(first, count int, edit func(i int, e *clicks.Event)) {
	var lines []byte
	for i := first; i < first+count; i++ {
		e := fakeclicks.Event(i)
		e.Time = time.Now().Add(-time.Duration(math.Pow(float64(i*7919%1000)/1000, 1.6)*28*24) * time.Hour)
		e.Bot, e.Rule, e.Variant, e.Weight, e.Status = false, "default", "", 0, http.StatusFound
		edit(i, &e)
		lines = append(lines, fakeclicks.Line(e)...)
	}
	must(s.Origin.StoreClicks(s.t.Context(), service.Caller{Access: tokens.POP}, lines))
}

var screenshots = flag.String("screenshots", "", "a folder for pictures of every page, at both sizes")

// inspect runs axe-core on the page, on a desktop and in the dark on a phone, where it must also fit.
func (b tab) inspect(name string) {
	b.t.Helper()
	axe := must(os.ReadFile(filepath.Join(servers.NodeModules(b.t, "axe-core", "4.10.3"), "axe-core", "axe.min.js")))
	b.holds("window.axe || (function () {" + string(axe) + "\n}.call(window), true)")
	for _, screen := range []struct {
		width, height int64
		scheme        string
	}{{375, 760, "dark"}, {1280, 900, "light"}} {
		b.do(chromedp.EmulateViewport(screen.width, screen.height))
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		}))
		b.holds(`document.documentElement.scrollWidth <= innerWidth`)
		if *screenshots != "" {
			b.holds(`(scrollTo(0, 0), true)`)
			picture := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
			must(0, os.WriteFile(filepath.Join(*screenshots, fmt.Sprint(name, "-", screen.width, ".png")), picture, 0o600))
		}
		b.holds(`(window.faults = undefined, axe.run({preload: false}).then(r => window.faults = r.violations.map(
			v => v.id + ": " + v.nodes.map(n => n.target).slice(0, 3)).join("\n")), true)`)
		b.holds(`window.faults !== undefined`)
		if faults := must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("faults"))); faults != "" {
			b.t.Errorf("%s, %d wide:\n%s", name, screen.width, faults)
		}
	}
}
