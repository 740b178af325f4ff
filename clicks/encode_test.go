package clicks_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/debris"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/stdvars"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugins/geoip"
)

const (
	iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	links  = `
domain: go.example.com
links:
  app:
    aliases: [get]
    split:
      - {name: a, to: "https://example.com/a?x=1&y=2", weight: 1}
      - {name: a2, to: "https://example.com/b", weight: 7}
`
)

// newEncode returns what a server does with a request, as far as its click.
func newEncode(t testing.TB) func(*rules.Request) clicks.Batch {
	t.Helper()
	host, err := runtime.Open(
		t.Context(),
		[]runtime.Plugin{geoip.Plugin(), {Name: "device", Provider: stdvars.Devices{}}},
		runtime.Options{},
	)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close(t.Context()) })
	set, err := linkfile.Loader{Compiler: host.Compiler}.Parse("links.yaml", []byte(links))
	if err != nil {
		t.Fatal(err)
	}
	evaluator := host.Compiler.NewEvaluator()
	encoder := clicks.NewEncoder(host.Compiler)
	var decision rules.Decision
	return func(r *rules.Request) clicks.Batch {
		decision = evaluator.Decide(set.Table, r)
		return encoder.Encode(evaluator, r, &decision)
	}
}

type headers map[string]string

func (h headers) Get(name string) string { return h[name] }

func request(ip, query string) *rules.Request {
	return &rules.Request{
		Host:  "go.example.com",
		Path:  "/get",
		Query: query,
		IP:    netip.MustParseAddr(ip),
		POP:   "fra",
		Now:   time.Date(2027, 3, 1, 13, 0, 5, 123e6, time.FixedZone("", 3600)),
		Headers: headers{
			"User-Agent":      iPhone,
			"Accept-Language": "pt-BR",
			"Referer":         "https://www.news.example/story?user=7",
		},
	}
}

// decode also checks that the line says exactly what encoding/json would.
func decode(t *testing.T, line clicks.Batch) (event clicks.Event) {
	t.Helper()
	var got, want map[string]any
	if err := json.Unmarshal(line, &event); err != nil || line.Len() != 1 || !utf8.Valid(line) {
		t.Fatalf("%q: %v", line, err)
	}
	_, _ = json.Unmarshal(line, &got), json.Unmarshal(fakeclicks.Line(event), &want)
	if !maps.Equal(got, want) {
		t.Fatalf("got  %swant %s", line, fakeclicks.Line(event))
	}
	return event
}

func TestEncodeWritesTheEvent(t *testing.T) {
	line := newEncode(t)(request("8.8.8.8", "utm_source=mail&utm_medium=email&utm_campaign=spring+sale&secret=1"))
	got := decode(t, line)
	want := clicks.Event{
		ID:          got.ID,
		Time:        time.Date(2027, 3, 1, 12, 0, 5, 123e6, time.UTC),
		POP:         "fra",
		Domain:      "go.example.com",
		Slug:        "app",
		Rule:        "default",
		Variant:     "a2",
		Weight:      87.5,
		To:          "https://example.com/b",
		Status:      302,
		Country:     "US",
		Device:      "mobile",
		OS:          "ios",
		Browser:     "safari",
		Language:    "pt",
		Referrer:    "news.example",
		UTMSource:   "mail",
		UTMMedium:   "email",
		UTMCampaign: "spring sale",
		IP:          "8.8.8.0",
		UAHash:      got.UAHash,
	}
	if got.Variant == "a" {
		want.Variant = "a"
		want.Weight = 12.5
		want.To = "https://example.com/a?x=1&y=2"
	}
	if !reflect.DeepEqual(got, want) || len(got.ID) != 32 || len(got.UAHash) != 16 {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if events := slices.Collect(line.Events()); len(events) != 1 || !reflect.DeepEqual(events[0], want) {
		t.Errorf("Events gave %+v", events)
	}
}

func TestEncodeKeepsNoAddressOrUserAgent(t *testing.T) {
	encode := newEncode(t)
	for ip, network := range map[string]string{
		"203.0.113.77": "203.0.113.0", "::ffff:203.0.113.77": "203.0.113.0", "2001:db8:1:2:3:4:5:6": "2001:db8:1::", "fe80::1%eth0": "fe80::",
	} {
		line := encode(request(ip, ""))
		if got := decode(t, line).IP; got != network || bytes.Contains(line, []byte(ip)) ||
			bytes.Contains(line, []byte("Mozilla")) {
			t.Errorf("%s became %s", ip, line)
		}
	}
}

func TestEncodeGivesEachClickItsOwnID(t *testing.T) {
	seen := map[string]bool{}
	for range 2 {
		encode := newEncode(t)
		for range 300 {
			seen[decode(t, encode(request("8.8.8.8", ""))).ID] = true
		}
	}
	if len(seen) != 600 {
		t.Errorf("%d ids for 600 clicks", len(seen))
	}
}

func FuzzEncodeVisitorText(f *testing.F) {
	for _, text := range append(fakeclicks.Hostile, "\xff\xfe", "<&>", strings.Repeat("é", 500), "x"+strings.Repeat("日", 500)) {
		f.Add(text)
	}
	encode := newEncode(f)
	f.Fuzz(func(t *testing.T, text string) {
		r := request("8.8.8.8", "utm_campaign="+url.QueryEscape(text))
		r.Headers = headers{"User-Agent": text, "Accept-Language": text, "Referer": "https://" + text}
		got := decode(t, encode(r)).UTMCampaign
		want := debris.TrimValue(text)
		if utf8.ValidString(text) && (!strings.HasPrefix(want, got) || len(got) > 256 || len(got) < min(len(want), 253)) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
