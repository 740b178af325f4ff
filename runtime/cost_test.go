//go:build unix && !race

package runtime

import (
	"bufio"
	"context"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

type discard struct{}

func (discard) Write(_ context.Context, batch clicks.Batch) (int, error) { return batch.Len(), nil }
func (discard) Close(context.Context) error                              { return nil }

type inMemory struct{ *rules.Table }

func (m inMemory) Decide(e *rules.Evaluator, r *rules.Request) (rules.Decision, origin.Tier) {
	return e.Decide(m.Table, r), origin.Memory
}

// handlerOf returns a function that puts the requests, in turn, through the
// handler of a server that records clicks.
func handlerOf(t testing.TB, links []byte, requests []string) func() {
	plugins := []Plugin{{Name: "geoip", Provider: &stdvars.Places{}}, {
		Name: "all", Provider: stdvars.Devices{},
		Sink: func(context.Context, *Host, string) (clicks.Sink, error) { return discard{}, nil },
		Origin: func(_ context.Context, h *Host) (origin.Links, error) {
			set, err := linkfile.Loader{Compiler: h.Compiler}.Parse("links.yaml", links)
			if err != nil {
				return nil, err
			}
			return inMemory{set.Table}, nil
		},
	}}
	s, err := prepare(t.Context(), plugins, Options{
		Clicks: []string{
			"all",
		},
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
		Log:            slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.release(context.Background()); err != nil || s.queues[0].Counts().Delivered == 0 {
			t.Errorf("the clicks did not arrive: %v", err)
		}
	})
	contexts, next := make([]fasthttp.RequestCtx, len(requests)), 0
	for i, text := range requests {
		contexts[i].Init(&fasthttp.Request{}, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, nil)
		if err := contexts[i].Request.Read(bufio.NewReader(strings.NewReader(text))); err != nil {
			t.Fatal(err)
		}
	}
	handle := func() {
		ctx := &contexts[next%len(contexts)]
		next++
		ctx.Response.Header.Reset()
		s.serveFast(ctx)
		if !slices.Contains([]int{200, 301, 302, 451}, ctx.Response.StatusCode()) {
			t.Fatalf("%s: status %d", ctx.RequestURI(), ctx.Response.StatusCode())
		}
	}
	for range 3 * len(contexts) {
		handle()
	}
	return handle
}

func get(target string, headers ...string) string {
	return "GET " + target + " HTTP/1.1\r\n" + strings.Join(append(headers, "Host: go.example.com:443"),
		"\r\n") + "\r\n\r\n"
}

func sixRuleHandler(t testing.TB, links int) func() {
	requests := make([]string, 500)
	traffic := workload.NewTraffic(1, links)
	for i := range requests {
		visit := traffic.Next()
		requests[i] = get(visit.Target(), visit.Headers()...)
	}
	return handlerOf(t, workload.SixRules(0, links), requests)
}

func TestAllocationsOfAWarmRequest(t *testing.T) {
	const links = `
timezone: Europe/Berlin
links:
  3xAmP1e: /x
  shop: {to: "https://example.com/?cid=${click_id}", tags: [spring]}
  notes.txt: {body: Some text}
  app: {to: /x, status: 301, card: {title: Shop}, app: {store_id: 1, package: com.example.shop}}
  split: {split: [{to: /a}, {to: /b}]}
  docs: {to: "https://example.com/${language}?tag=a#top", forward_path: true, languages: [en, pt-BR, pt-PT], expires: 2999-01-01}
  timed: {to: /, rules: [{when: 'date < "2001-01-01" || clock > "23:59" || cookie("a") == "c" || ip in ["10.0.0.0/8"]', to: /x}]}
patterns:
  /blog/{year}/{name}.{type}: https://example.com/${path.name}?year=${path.year}
  /old{rest...}: https://example.com/${path}`
	one := func(request string) func() { return handlerOf(t, []byte(links), []string{request}) }
	for name, handle := range map[string]func(){
		"six rules": sixRuleHandler(t, 100),
		"split":     one(get("/split", "User-Agent: Mozilla/5.0 (Linux; Android 10; K)", `Sec-CH-UA-Platform: "Android"`, "X-Forwarded-For: 2a02:d180::1")),
		"pattern":   one(get("/Blog/2027/a%20b.html?utm_source=mail")),
		"rest":      one(get("/older/a/b")),
		"click_id":  one(get("/shop?a=1&amp;utm_source=chat.")),
		"body":      handlerOf(t, []byte(links), []string{get("/notes.txt"), get("/split")}),
		"permanent": one(get("/app", "User-Agent: Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0")),
		"app store": one(get("/app", "User-Agent: Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Safari/604.1")),
		"play":      one(get("/app?utm_source=mail&utm_term=a%26b+c", "User-Agent: Mozilla/5.0 (Linux; Android 10; K) Chrome/126.0.0.0")),
		"capitals":  one(get("/3xAmP1e")),
		"forwarded": one(get("/docs/a/b?tag=b&utm_source=mail", "Accept-Language: pt")),
		"timed":     one(get("/timed.", "Cookie: a=b")),
	} {
		// Two requests a run, since the average is rounded down and the body shares its handler with a click.
		if n := testing.AllocsPerRun(1000, func() { handle(); handle() }); n != 0 {
			t.Errorf("%s: %v allocations, want 0", name, n)
		}
	}
}

// BenchmarkHandler is a warm request from its parsed headers to its queued click.
func BenchmarkHandler(b *testing.B) {
	handle := sixRuleHandler(b, 10_000)
	b.ReportAllocs()
	for b.Loop() {
		handle()
	}
}
