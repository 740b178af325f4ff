//go:build unix

package runtime_test

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/rules/visitor"
	"github.com/turnout-edge/turnout/runtime"
)

// h3Site is a site with HTTPS, and a visitor who keeps their session.
type h3Site struct {
	site
	t       *testing.T
	visitor *tls.Config
}

func startH3Site(t *testing.T, links string, options runtime.Options, more ...runtime.Plugin) h3Site {
	certificate := servers.NewCertificate(t, "go.test")
	options.HTTPS.Listen = cmp.Or(options.HTTPS.Listen, servers.Addr(t))
	options.HTTPS.CertFile, options.HTTPS.KeyFile = certificate.CertFile, certificate.KeyFile
	options.TrustedProxies = visitor.LocalProxies
	return h3Site{startSite(t, linkFile(t, links), options, more...), t, servers.Visitor("go.test", certificate.Roots)}
}

func (s h3Site) dial(addr string) *servers.HTTP3 {
	s.t.Helper()
	c, err := servers.DialHTTP3(s.t, addr, s.visitor)
	must(s.t, err)
	return c
}

func (s h3Site) ask(c *servers.HTTP3) *servers.HTTP3 {
	s.t.Helper()
	if got := c.Do("GET", "/a", ""); got.Location != "/to" {
		s.t.Fatalf("got %+v", got)
	}
	return c
}

// becomeKnown leaves the visitor with a session, and the site with no click.
func (s h3Site) becomeKnown() {
	c := s.dial(s.HTTPSAddr())
	c.Do("GET", "/none", "")
	servers.Eventually(s.t, "a session ticket", func() bool {
		_, found := s.visitor.ClientSessionCache.Get("go.test")
		return found
	})
	c.Close()
}

func (s h3Site) responses() float64 { return servers.Metric(s.AdminAddr(), "turnout_responses_total") }
func (s h3Site) clicks() float64 {
	return servers.Metric(s.AdminAddr(), "turnout_clicks_accepted_total")
}

func awaitEnd(t *testing.T, c *servers.HTTP3) {
	t.Helper()
	servers.Eventually(t, "the connection to end", func() bool { return c.Context().Err() != nil })
}

func TestHTTP3AnswersAndClicksAreThoseOfHTTP1(t *testing.T) {
	t.Parallel()
	links := `
links:
  a: /to
  shop:
    to: https://example.com/shop
    rules:
      - {when: {country: GB}, status: 451}
      - {when: {cookie: {beta: 1}}, to: /beta}
      - {when: {os: ios}, to: /ios}
      - {when: {language: de}, to: /de}
      - {when: {referrer: news.example}, to: /news}
  moved: {to: /new, status: 308}
  old: {to: /x, expires: 2001-01-01}
  notes.txt: {body: Some text}
  docs: {to: /manual, forward_path: true, card: {title: Docs}}
  deck: {to: /secret, password_hash: '` + passhash.Hash("open") + `'}
patterns:
  /issue/{id}: /bugs/${path.id}`
	const form = "Content-Type: application/x-www-form-urlencoded"
	options := runtime.Options{CORSOrigins: []string{"*"}, Now: func() time.Time { return time.Unix(2e9, 0) }}
	overTCP, overQUIC := startH3Site(t, links, options), startH3Site(t, links, options)
	c := overQUIC.dial(overQUIC.HTTPSAddr())
	for _, r := range []struct {
		status             int
		method, path, body string
		headers            []string
	}{
		{302, "GET", "/a?utm_source=mail&x=%2F+y", "", nil},
		{302, "HEAD", "/A.", "", nil},
		{451, "GET", "/shop", "", []string{"X-Forwarded-For: 81.2.69.142"}},
		{302, "GET", "/shop", "", []string{"Cookie: other=2", "Cookie: beta=1"}},
		{302, "GET", "/shop", "", []string{"User-Agent: Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Safari/604.1"}},
		{302, "GET", "/shop", "", []string{"Accept-Language: de-AT,en;q=0.5"}},
		{302, "GET", "/shop", "", []string{"Referer: https://news.example/a"}},
		{412, "GET", "/shop", "", []string{"Sec-Purpose: prefetch"}},
		{308, "PUT", "/moved", "data", nil},
		{405, "POST", "/a", "data", nil},
		{204, "OPTIONS", "/a", "", []string{"Access-Control-Request-Method: GET"}},
		{410, "GET", "/old", "", nil},
		{404, "GET", "/none", "", nil},
		{404, "HEAD", "/none", "", nil},
		{200, "GET", "/notes.txt", "", nil},
		{302, "GET", "/docs/a%2Fb//c%20d/%C3%A9", "", nil},
		{200, "GET", "/docs", "", []string{"User-Agent: facebookexternalhit/1.1"}},
		{302, "GET", "/issue/7", "", nil},
		{200, "GET", "/deck", "", nil},
		{403, "POST", "/deck", "password=wrong", []string{form}},
		{303, "POST", "/deck", "password=open", []string{form}},
	} {
		want, _ := servers.DoOver(overTCP.HTTPSAddr(), overTCP.visitor, r.method, r.path, r.body, r.headers...)
		got := c.Do(r.method, r.path, r.body, r.headers...)
		for _, name := range []string{"Date", "Alt-Svc", "Content-Length"} {
			want.Header.Del(name)
			got.Header.Del(name)
		}
		if got.Status != r.status || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v:\nHTTP/3   %+v\nHTTP/1.1 %+v", r, got, want)
		}
	}
	clicksOf := func(s h3Site) string {
		must(t, s.stop())
		data, err := os.ReadFile(filepath.Join(s.folder, "clicks"))
		must(t, err)
		return regexp.MustCompile(`"id":"\w+"`).ReplaceAllString(string(data), "")
	}
	if got, want := clicksOf(overQUIC), clicksOf(overTCP); got != want || strings.Count(got, "\n") != 12 {
		t.Errorf("the clicks of HTTP/3:\n%s\nand of HTTP/1.1:\n%s", got, want)
	}
}

func TestANewVisitorWaitsTwoRoundTrips(t *testing.T) {
	t.Parallel()
	s := startH3Site(t, echoLink, runtime.Options{})
	relay := servers.NewRelay(t, s.HTTPSAddr())
	answer := make(chan servers.Response, 1)
	go func() {
		if c, err := servers.DialHTTP3(t, relay.Addr, s.visitor); err == nil {
			answer <- c.Do("GET", "/a", "")
		}
		close(answer)
	}()
	servers.Eventually(t, "the server's hello", func() bool { return relay.Held() > 1500 })
	relay.Turn()
	servers.Eventually(t, "the client's reply", func() bool { return relay.Held() > 0 })
	relay.Turn()
	servers.Eventually(t, "the request", func() bool { return s.responses() == 1 })
	relay.Turn()
	if got := <-answer; got.Location != "/to" {
		t.Errorf("got %+v", got)
	}
}

// sendEarly sends a returning visitor's request through a relay, which has yet to pass anything back.
func (s h3Site) sendEarly(method, path string) (*servers.Relay, <-chan servers.Response) {
	s.becomeKnown()
	relay := servers.NewRelay(s.t, s.HTTPSAddr())
	c := s.dial(relay.Addr)
	answer := make(chan servers.Response, 1)
	go func() { answer <- c.Do(method, path, "") }()
	return relay, answer
}

func TestAReturningVisitorWaitsOneRoundTripAndAReplayIsNoClick(t *testing.T) {
	t.Parallel()
	s := startH3Site(t, echoLink, runtime.Options{})
	relay, answer := s.sendEarly("GET", "/a")
	servers.Eventually(t, "the early request", func() bool { return s.responses() == 2 })
	firstFlight := relay.Sent()
	relay.Turn()
	if got := <-answer; got.Location != "/to" || s.clicks() != 0 {
		t.Fatalf("after one round trip: %+v, and %v clicks", got, s.clicks())
	}
	relay.Turn()
	servers.Eventually(t, "the click", func() bool { return s.clicks() == 1 })

	replayer, err := net.Dial("udp", s.HTTPSAddr())
	must(t, err)
	defer replayer.Close()
	servers.Eventually(t, "a replay to be answered", func() bool {
		for _, packet := range firstFlight {
			_, _ = replayer.Write(packet)
		}
		return s.responses() > 2
	})
	must(t, s.stop())
	if clicks := s.count("clicks", "\n"); clicks != 1 {
		t.Errorf("%d clicks", clicks)
	}
}

func TestGuardedAnswersWaitForTheHandshake(t *testing.T) {
	t.Parallel()
	links := "links: {a: {to: /to, status: 307}, deck: {to: /secret, password_hash: '" + passhash.Hash("x") + "'}}"
	gate := runtime.Plugin{Name: "gate", Gate: gateFunc(func(*runtime.Visit) *runtime.Answer { return nil })}
	for _, c := range []struct {
		method, path string
		plugins      []runtime.Plugin
		status       int
	}{{"GET", "/deck", nil, 200}, {"POST", "/a", nil, 307}, {"GET", "/a", []runtime.Plugin{gate}, 307}} {
		s := startH3Site(t, links, runtime.Options{}, c.plugins...)
		relay, answer := s.sendEarly(c.method, c.path)
		servers.Eventually(t, "the server's hello", func() bool { return relay.Held() > 0 })
		time.Sleep(200 * time.Millisecond) // in which a server that did not wait would answer
		if s.responses() != 1 {
			t.Errorf("%+v was answered as early data", c)
		}
		relay.Turn()
		servers.Eventually(t, "the client's reply", func() bool { return relay.Held() > 0 })
		relay.Turn()
		servers.Eventually(t, "the answer", func() bool { return s.responses() == 2 })
		relay.Turn()
		if got := <-answer; got.Status != c.status {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestHTTP3HasTheLimitsOfHTTP1(t *testing.T) {
	t.Parallel()
	s := startH3Site(t, echoLink, runtime.Options{MaxConnections: 2})
	older := s.ask(s.dial(s.HTTPSAddr()))
	if got := older.Do("POST", "/a", strings.Repeat("b", 70_000)); got.Status != http.StatusRequestEntityTooLarge {
		t.Errorf("a large body got %+v", got)
	}
	if got := older.Do("GET", "/a", "", "Cookie: "+strings.Repeat("c", 31<<10)); got.Status != http.StatusFound {
		t.Errorf("headers within the limit got %+v", got)
	}
	if got := older.Do("GET", "/a", "", "Cookie: "+strings.Repeat("c", 33<<10)); got.Status == http.StatusFound {
		t.Errorf("large headers got %+v", got)
	}
	newer := s.ask(s.dial(s.HTTPSAddr()))
	s.awaitConnections(t, 2)
	if got := servers.Get(s.url+"/a", "Connection: close"); got.Location != "/to" {
		t.Errorf("a third connection got %+v", got)
	}
	awaitEnd(t, older)
	s.ask(newer)

	brief := startH3Site(t, echoLink, runtime.Options{IdleTimeout: time.Second})
	awaitEnd(t, brief.ask(brief.dial(brief.HTTPSAddr())))
	brief.awaitConnections(t, 0)
}

func TestHTTP3DrainsAndStops(t *testing.T) {
	t.Parallel()
	s := startH3Site(t, echoLink, runtime.Options{})
	s.visitor.ClientSessionCache = nil
	told, idle := s.ask(s.dial(s.HTTPSAddr())), s.ask(s.dial(s.HTTPSAddr()))
	s.Drain()
	awaitEnd(t, s.ask(told))
	s.ask(s.dial(s.HTTPSAddr()))
	must(t, s.stop())
	awaitEnd(t, idle)
	if clicks, late := s.count("clicks", "\n"), s.count("log", "did not finish"); clicks != 4 || late != 0 {
		t.Errorf("got %d clicks, and %d warnings of unfinished connections", clicks, late)
	}
}

func TestHTTP3IsOfferedOnlyWhereItIsServed(t *testing.T) {
	t.Parallel()
	offer := func(s h3Site, host string) string {
		got, _ := servers.DoOver(s.HTTPSAddr(), s.visitor, "GET", "/a", "", "Host: "+host)
		if got.Location != "/to" {
			t.Fatalf("got %+v", got)
		}
		return strings.ReplaceAll(got.Header.Get("Alt-Svc"), "; ma=2592000", "")
	}
	s := startH3Site(t, echoLink, runtime.Options{})
	port := servers.Port(s.HTTPSAddr())
	for host, want := range map[string]string{
		"go.test:" + port: `h3=":` + port + `"`,
		"go.test:8443":    `h3=":8443"`,
		"go.test":         `h3=":443", h3=":` + port + `"`,
	} {
		if got := offer(s, host); got != want {
			t.Errorf("%s is offered %s, want %s", host, got, want)
		}
	}
	if got := servers.Get(s.url + "/a").Header.Get("Alt-Svc"); got != "" {
		t.Errorf("the plain port offers %s", got)
	}

	addr := servers.Addr(t)
	taken, err := net.ListenPacket("udp", addr)
	must(t, err)
	defer taken.Close()
	blocked := startH3Site(t, echoLink, runtime.Options{HTTPS: runtime.HTTPS{Listen: addr}})
	off := startH3Site(t, echoLink, runtime.Options{HTTPS: runtime.HTTPS{NoHTTP3: true}})
	if offer(blocked, "go.test")+offer(off, "go.test") != "" || blocked.count("log", "HTTP/3 is off") != 1 {
		t.Error("a server without its UDP port offers HTTP/3, or does not warn")
	}
}
