//go:build unix

package runtime_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
	"github.com/turnout-edge/turnout/rules/visitor"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugins/standard"
)

// site is a running server, with its log and its clicks in files.
type site struct {
	*runtime.Server
	url, folder string
	stop        func() error
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func linkFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "links.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func startSite(t *testing.T, path string, options runtime.Options, more ...runtime.Plugin) site {
	folder := t.TempDir()
	log, err := os.Create(filepath.Join(folder, "log"))
	must(t, err)
	options.Paths = []string{path}
	options.Listen = "127.0.0.1:0"
	options.Admin = "127.0.0.1:0"
	options.Log = slog.New(slog.NewTextHandler(log, nil))
	options.Clicks = []string{"file:" + filepath.Join(folder, "clicks")}
	server, err := runtime.Start(t.Context(), append(standard.Plugins(), more...), options)
	must(t, err)
	stop := sync.OnceValue(func() error { defer log.Close(); return server.Stop(context.Background()) })
	t.Cleanup(func() { must(t, stop()) })
	return site{server, "http://" + server.Addr(), folder, stop}
}

func (s site) count(file, text string) int {
	data, _ := os.ReadFile(filepath.Join(s.folder, file))
	return strings.Count(string(data), text)
}

func TestServerAnswersReportedCasesAsTheTestRunnerDoes(t *testing.T) {
	path := servers.Data(t, "cases/reported.yaml")
	set, err := linkfile.Load(path)
	must(t, err)
	var now atomic.Int64
	s := startSite(t, path,
		runtime.Options{TrustedProxies: visitor.LocalProxies, Now: func() time.Time { return time.Unix(now.Load(), 0) }})
	for _, want := range ruletest.Run(set.Compiler, set.Table, set.Tests) {
		pinned, _ := time.Parse(time.RFC3339, want.Test.Given["now"])
		now.Store(pinned.Unix())
		var headers []string
		if want.Test.Given["country"] == "NO" {
			headers = append(headers, "X-Forwarded-For: 129.240.0.1")
		}
		for name, value := range want.Test.Request.Headers {
			headers = append(headers, name+": "+value)
		}
		r, _ := ruletest.Request(set.Compiler, want.Case)
		got := servers.Get(s.url+r.Path+"?"+r.Query, headers...)
		if !want.Passed() || got.Status != want.Got.Status || got.Location != want.Got.Location {
			t.Errorf("%s: the server gave %d %s\n%s", want.Position, got.Status, got.Location, want.Failure())
		}
	}
}

type gateFunc func(*runtime.Visit) *runtime.Answer

func (g gateFunc) Check(v *runtime.Visit) *runtime.Answer { return g(v) }

func TestAnswersAndTheirClicks(t *testing.T) {
	gate := runtime.Plugin{Name: "gate", Gate: gateFunc(func(v *runtime.Visit) *runtime.Answer {
		switch v.Request.Query {
		case "panic":
			panic("broken plugin")
		case "held":
			return &runtime.Answer{Status: 401, Body: []byte("held")}
		}
		return nil
	})}
	s := startSite(t,
		linkFile(t, "links: {a: /x, old: {to: /x, expires: 2001-01-01}, law: {rules: [{when: 'true', status: 451}]}}"),
		runtime.Options{}, gate)
	for _, c := range []struct {
		method, path string
		status       int
		body         string
	}{
		{"GET", "/a?panic", 503, "Try again"},
		{"GET", "/a?held", 401, "held"},
		{"GET", "/a", 302, ""},
		{"HEAD", "/a", 302, ""},
		{"POST", "/a", 405, "GET or HEAD"},
		{"GET", "/old", 410, "expired"},
		{"GET", "/law", 451, "legal"},
		{"GET", "/metrics", 404, "not found"},
		{"GET", "/a?" + strings.Repeat("q", 32<<10), 431, "32 KiB"},
	} {
		got := servers.Do(c.method, s.url+c.path, "")
		if got.Status != c.status || !strings.Contains(got.Body, c.body) ||
			got.Header.Get("Cache-Control") != "private, no-store" {
			t.Errorf("%s %.20s: got %+v", c.method, c.path, got)
		}
	}
	must(t, s.stop())
	if n := s.count("clicks", "\n"); n != 3 {
		t.Errorf("got %d clicks, want the GET's 302, the 410 and the 451", n)
	}
}

func TestStopDrainsARequestAndItsClick(t *testing.T) {
	entered := make(chan bool)
	release := make(chan bool)
	stopped := make(chan error)
	s := startSite(
		t,
		linkFile(t, "links: {a: /x}"),
		runtime.Options{},
		runtime.Plugin{Name: "slow", Gate: gateFunc(func(*runtime.Visit) *runtime.Answer {
			close(entered)
			<-release
			return nil
		})},
	)
	go func() { <-entered; stopped <- s.stop() }()
	go func() { <-s.Done(); close(release) }()
	got := servers.Get(s.url + "/a")
	must(t, <-stopped)
	if got.Status != 302 || s.count("clicks", "\n") != 1 {
		t.Errorf("got %+v and %d clicks", got, s.count("clicks", "\n"))
	}
}

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	path := linkFile(t, "links: {a: '/${ip}'}")
	lines := []string{
		"X-Forwarded-For: 192.0.2.1",
		"X-Forwarded-For: 192.0.2.2, 192.0.2.3:80",
		"X-Forwarded-For: 127.0.0.9",
	}
	got := servers.Get(startSite(t, path, runtime.Options{TrustedProxies: visitor.LocalProxies}).url+"/a", lines...)
	if got.Location != "/192.0.2.3" {
		t.Errorf("behind a trusted proxy: %s", got.Location)
	}
	s := startSite(t, path, runtime.Options{})
	for range 2 {
		got := servers.Get(s.url+"/a", lines...)
		if got.Location != "/127.0.0.1" || s.count("log", "--trusted-proxy") != 1 {
			t.Errorf("behind another: %s, with %d hints", got.Location, s.count("log", "--trusted-proxy"))
		}
	}
}

func TestEditsGoLive(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "links.yaml")
	data := filepath.Join(folder, "..data")
	swap := func(text string) { // as Kubernetes updates a ConfigMap
		must(t, os.Symlink(filepath.Dir(linkFile(t, text)), data+"_tmp"))
		must(t, os.Rename(data+"_tmp", data))
	}
	swap("links: {a: /1}")
	must(t, os.Symlink("..data/links.yaml", path))
	s := startSite(t, folder, runtime.Options{})
	serves := func(want string) {
		servers.Eventually(t, want, func() bool { return servers.Get(s.url+"/a").Location == want })
	}
	failures := func(n int) {
		servers.Eventually(t, "a failed reload", func() bool {
			return s.count("log", "reload failed") >= n &&
				servers.Metric(s.AdminAddr(), "turnout_reload_failures_total") >= float64(n)
		})
	}
	swap("links: {a: /2}")
	serves("/2")
	must(t, os.Rename(linkFile(t, "links: {a: /3}"), path))
	serves("/3")
	must(t, os.Rename(linkFile(t, "links: {a: nowhere}"), path))
	failures(1)
	s.Reload()
	failures(2)
	serves("/3")
}
