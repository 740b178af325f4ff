package online

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/report"
)

// world is a made-up internet. Whatever is dialled, only its loopback server is reached.
type world struct {
	Checker
	offline bool

	mutex             sync.Mutex
	dialled, requests []string
}

func newWorld(t *testing.T) *world {
	w := &world{}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.Checker = Checker{Timeout: time.Minute, RequestTimeout: time.Minute, Progress: io.Discard, Network: Network{
		Lookup: w.lookup,
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			w.record(&w.dialled, address)
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}}
	return w
}

func (w *world) record(list *[]string, text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	*list = append(*list, text)
}

func (w *world) lookup(_ context.Context, host string) ([]netip.Addr, error) {
	switch {
	case w.offline || host == "missing.test":
		return nil, &net.DNSError{IsNotFound: true}
	case host == "servfail.test":
		return nil, &net.DNSError{IsTemporary: true}
	case host == "inside.test":
		return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("11.0.0.1")}, nil
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.record(&w.requests, r.Host+r.RequestURI+r.Header.Get("Authorization"))
	status, err := strconv.Atoi(r.URL.Path[1:])
	switch {
	case r.Method != http.MethodGet || !strings.HasPrefix(r.UserAgent(), "Turnout/"):
		out.WriteHeader(http.StatusMethodNotAllowed)
	case err == nil:
		out.WriteHeader(status)
	case r.URL.Path == "/go":
		http.Redirect(out, r, r.FormValue("to"), http.StatusFound)
	case r.URL.Path == "/loop", r.URL.Path == "/cookie" && len(r.Cookies()) == 0:
		out.Header().Set("Set-Cookie", "a=b")
		http.Redirect(out, r, r.URL.Path, http.StatusFound)
	case strings.HasPrefix(r.URL.Path, "/grow"):
		http.Redirect(out, r, r.URL.Path+"x", http.StatusFound)
	case r.URL.Path == "/endless":
		out.(http.Flusher).Flush()
		<-r.Context().Done()
	}
}

func check(t *testing.T, c Checker, text string) (findings report.Findings) {
	t.Helper()
	set, err := linkfile.Loader{}.Parse("links.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	c.Check(t.Context(), set, &findings)
	return findings
}

func linksTo(urls ...string) string {
	var text strings.Builder
	text.WriteString("links:\n")
	for i, to := range urls {
		fmt.Fprintf(&text, "  l%d: %q\n", i, to)
	}
	return text.String()
}

func TestVerdicts(t *testing.T) {
	for to, want := range map[string]verdict{
		"a.test/200":                            {alive, ""},
		"a.test/endless":                        {alive, ""},
		"a.test/cookie":                         {alive, ""},
		"bücher.test/é x?q=é x":                 {alive, ""},
		"a.test/go?to=shop://chat":              {alive, ""},
		"a.test/404":                            {dead, "404 Not Found"},
		"a.test/410":                            {dead, "410 Gone"},
		"a.test/loop":                           {dead, "redirect loop"},
		"a.test/grow":                           {dead, "more than 20 redirects"},
		"a.test/go?to=http://u:p@b.test/404?t=": {dead, "404 Not Found, after a redirect to http://b.test/404"},
		"missing.test":                          {dead, "no such host"},
		"servfail.test":                         {unsure, "may be offline"},
		"a.test/401":                            {unsure, "401 Unauthorized"},
		"a.test/403":                            {unsure, "403 Forbidden"},
		"a.test/429":                            {unsure, "429 Too Many Requests"},
		"a.test/503":                            {unsure, "503 Service Unavailable"},
		"a.test/302":                            {unsure, "302 Found"},
		"a.test/100%":                           {unsure, "well-formed URL"},
		"me:secret@a.test/404":                  {unsure, "http://a.test/404: 404 Not Found without its credentials"},
		"inside.test/404":                       {private, ""},
		"a.test/go?to=http://inside.test/404":   {private, ""},
		"a.test/go?to=http://[::1]/404":         {private, ""},
	} {
		w := newWorld(t)
		found := check(t, w.Checker, linksTo("http://"+to))
		o := found.Online
		counts := map[state]int{alive: o.Alive, dead: o.Dead, unsure: o.Unsure, private: o.Private}
		message := ""
		for _, d := range slices.Concat(found.Errors, o.Doubts) {
			message += d.Message
		}
		if counts[want.state] != 1 || !strings.HasSuffix(message, want.reason) {
			t.Errorf("%s: got %+v and %q, want %v", to, o, message, want)
		}
		if slices.ContainsFunc(w.dialled, func(address string) bool { return address != "11.0.0.1:80" }) {
			t.Errorf("%s: dialled %v", to, w.dialled)
		}
		if strings.Contains(fmt.Sprint(w.requests), "Basic") {
			t.Errorf("%s: sent credentials in %v", to, w.requests)
		}
	}
}

func TestEveryPlaceAndOneRequest(t *testing.T) {
	w := newWorld(t)
	found := check(t, w.Checker, `domain: [one.test, two.test]
links:
  a: http://a.test/404
  b:
    to: HTTP://A.test:80/404#part
    starts: 2030-01-01
    pending_to: http://a.test/x/../404
    expires: 2031-01-01
    expired_to: http://me:secret@a.test/404
    rules:
      - {when: {os: linux}, to: "http://a.test/410", disabled: true}
      - {when: {os: ios}, to: "http://a.test/404"}
      - when: {os: android}
        split:
          - {to: "http://a.test/404"}
          - {to: "http://a.test/404#b"}
  c:
    split:
      - {to: "mailto:me@a.test"}
      - {to: "http://a.test/404"}
  d: {to: "http://a.test/410", disabled: true}
  e: http://a.test/${country}
  f: /a
`)
	var lines []int
	for _, d := range found.Errors {
		lines = append(lines, d.Line)
		if strings.Contains(d.Error(), "secret") {
			t.Errorf("a password is shown: %v", d)
		}
	}
	if want := []int{3, 5, 7, 9, 12, 15, 16, 20}; !slices.Equal(lines, want) {
		t.Errorf("lines %v, want %v", lines, want)
	}
	if !slices.Equal(w.requests, []string{"a.test/404"}) || found.Online.Templates != 1 {
		t.Errorf("requested %v, and found %+v", w.requests, found.Online)
	}
}

func TestOfflineNothingIsDead(t *testing.T) {
	w := newWorld(t)
	w.offline = true
	found := check(t, w.Checker, linksTo("http://a.test/", "http://missing.test/"))
	if len(found.Errors) > 0 || found.Online.Unsure != 2 {
		t.Errorf("got %v and %+v", found.Errors, found.Online)
	}
}

// net/http reads the proxy variables once for the process, so setting them here would show nothing.
func TestUsesNoProxy(t *testing.T) {
	if newProber(t.Context(), Checker{}).transport.Proxy != nil {
		t.Error("the transport can use a proxy")
	}
}

// Every server here is silent, and the clock is fake.
func TestBounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var urls []string
		for i := range 400 {
			urls = append(urls, fmt.Sprintf("http://11.0.0.%d/%d", i/20, i))
		}
		var mutex sync.Mutex
		firstRound := map[string]int{}
		var progress strings.Builder
		start := time.Now()
		c := Checker{Timeout: 25 * time.Second, RequestTimeout: 10 * time.Second, Progress: &progress}
		c.Network.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
			mutex.Lock()
			if time.Since(start) == 0 {
				firstRound[address]++
			}
			mutex.Unlock()
			<-ctx.Done()
			return nil, ctx.Err()
		}
		found := check(t, c, linksTo(urls...))
		if took := time.Since(start); took != c.Timeout || found.Online.Unsure != len(urls) {
			t.Errorf("took %s, with %d unsure", took, found.Online.Unsure)
		}
		if len(firstRound) != maxRequests/maxRequestsPerHost {
			t.Errorf("at once: %v", firstRound)
		}
		for address, n := range firstRound {
			if n != maxRequestsPerHost {
				t.Errorf("%s got %d requests at once", address, n)
			}
		}
		doubts := found.Online.Doubts
		if !strings.Contains(doubts[0].Message, "no answer") || !strings.Contains(doubts[399].Message, "not checked") {
			t.Errorf("got %v and %v", doubts[0], doubts[399])
		}
		if !strings.Contains(progress.String(), "checked 16 of 400 destinations") {
			t.Errorf("progress: %s", &progress)
		}
	})
}
