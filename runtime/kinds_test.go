//go:build unix

package runtime_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugintest"
)

const (
	asCrawler = "User-Agent: Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
	asIPhone  = "User-Agent: Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 " +
		"(KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	asAndroid = "User-Agent: Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 " +
		"(KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36"
	wantsJSON = "Accept: application/json"
)

// shop is a server that is asked as go.example.com.
type shop struct {
	*plugintest.Server
	t *testing.T
}

func openShop(t *testing.T, links string, options runtime.Options, plugins ...runtime.Plugin) shop {
	t.Helper()
	options.Log = slog.New(slog.DiscardHandler)
	server, err := plugintest.Start(links, options, plugins...)
	must(t, err)
	s := shop{server, t}
	t.Cleanup(func() { s.clicks() })
	return s
}

func (s shop) ask(method, target, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(s.t.Context(), method, "https://go.example.com"+target,
		strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return s.Do(request)
}

func (s shop) get(target string, headers ...string) *httptest.ResponseRecorder {
	return s.ask(http.MethodGet, target, "", headers...)
}

// clicks stops the server.
func (s shop) clicks() []clicks.Event {
	events, err := s.Stop()
	must(s.t, err)
	return events
}

func cheapHash(t *testing.T, password string) []byte {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	must(t, err)
	return hash
}

// answerKind is one way to answer. Each gives away the word "hidden".
type answerKind struct {
	name, keys string
	headers    []string
	status     int
	// location is what a gate finds at the start of Decision.Location.
	location   string
	click, bot bool
}

const (
	hiddenURL = "https://hidden.example/"
	toHidden  = "to: '" + hiddenURL + "'"
	appKeys   = toHidden + ", app: {store_id: 1, package: com.hidden}"
)

var answerKinds = []answerKind{
	{name: "redirect", keys: toHidden, status: 302, location: hiddenURL, click: true},
	{name: "body", keys: "body: hidden", status: 200},
	{name: "open", keys: toHidden + ", open: 'shop://hidden'", status: 200, location: hiddenURL, click: true},
	{
		name: "card", keys: toHidden + ", card: {title: Teaser}", headers: []string{asCrawler},
		status: 200, location: hiddenURL, click: true, bot: true,
	},
	{
		name: "store", keys: appKeys, headers: []string{asAndroid},
		status: 302, location: "https://play.google.com/", click: true,
	},
	{
		name: "json", keys: appKeys, headers: []string{"User-Agent: okhttp/4.12.0", wantsJSON},
		status: 200, location: hiddenURL, click: true,
	},
}

// byLocation is a gate that knows of redirects alone. It turns away those who
// name the start of the link's destination.
var byLocation = runtime.Plugin{Name: "gate", Gate: gateFunc(func(v *runtime.Visit) *runtime.Answer {
	barred, found := v.Request.Param("bar")
	if found && strings.HasPrefix(v.Decision.Location, barred) {
		return &runtime.Answer{Status: http.StatusUnauthorized}
	}
	return nil
})}

func TestEveryKindOfAnswerIsGuarded(t *testing.T) {
	hash := cheapHash(t, "s\u00e9same")
	for _, kind := range answerKinds {
		t.Run(kind.name, func(t *testing.T) {
			s := openShop(t, fmt.Sprintf(`
links:
  free: {%[1]s}
  embargo: {%[1]s, rules: [{when: 'true', status: 451}]}
  over: {%[1]s, expires: 2001-01-01}
  soon: {%[1]s, starts: 2999-01-01}
  locked: {%[1]s, password_hash: '%[2]s'}
patterns:
  /locked/{id}: {%[1]s, password_hash: '%[2]s'}`, kind.keys, hash), runtime.Options{}, byLocation)

			const right, decomposed = "password=s%C3%A9same", "password=se%CC%81same"
			isCard := kind.name == "card"
			unlocked := http.StatusSeeOther
			if kind.status == http.StatusOK {
				unlocked = http.StatusOK
			}
			locked := "Password required"
			if isCard {
				locked = "Teaser"
			}
			var wantClicks []string
			for _, c := range []struct {
				method, target, form string
				status               int
				says                 string
				reveals, click       bool
			}{
				{"GET", "/free", "", kind.status, "", true, kind.click},
				{"PUT", "/free", "", 405, "", false, false},
				{"OPTIONS", "/free", "", 204, "", false, false},
				{"POST", "/free", right, unlocked, "", true, kind.click},
				{"GET", "/free?bar=" + kind.location, "", 401, "", false, false},
				{"GET", "/embargo", "", 451, "legal", false, true},
				{"GET", "/over", "", 410, "expired", false, true},
				{"GET", "/soon", "", 404, "not started", false, false},
				{"GET", "/locked", "", 200, locked, false, isCard},
				{"GET", "/locked%22", "", 200, locked, false, isCard},
				{"GET", "/locked/7", "", 200, locked, false, isCard},
				{"HEAD", "/locked", "", 200, "", false, false},
				{"POST", "/locked", "password=wrong", 403, "wrong", false, false},
				{"POST", "/locked", right, unlocked, "", !isCard, kind.click},
				{"POST", "/locked/7", decomposed, unlocked, "", !isCard, kind.click},
				{"POST", "/locked?bar=" + kind.location, right, 401, "", false, false},
			} {
				got := s.ask(c.method, c.target, c.form, kind.headers...)
				text := fmt.Sprint(got.Header(), got.Body)
				reveals := strings.Contains(strings.ReplaceAll(text, "document.hidden", ""), "hidden")
				if got.Code != c.status || reveals != c.reveals || !strings.Contains(text, c.says) {
					t.Errorf("%+v: got %d %s", c, got.Code, text)
				}
				if c.click {
					wantClicks = append(wantClicks, fmt.Sprint(c.status, kind.bot))
				}
			}
			var gotClicks []string
			for _, click := range s.clicks() {
				gotClicks = append(gotClicks, fmt.Sprint(click.Status, click.Bot))
			}
			if !slices.Equal(gotClicks, wantClicks) {
				t.Errorf("the clicks' statuses and bot flags are %q, want %q", gotClicks, wantClicks)
			}
		})
	}
}

func TestSiteFilesAreNeverClicks(t *testing.T) {
	s := openShop(t, "{not_found: /home, links: {robots.txt: /elsewhere}}", runtime.Options{})
	for path, want := range map[string]int{
		"/favicon.png": 404, "/site.webmanifest": 404,
		"/favicon.ico": 404, "/apple-touch-icon-120x120.png": 404, "/.well-known/security.txt": 404, "/robots.txt": 302,
	} {
		if got := s.get(path).Code; got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
	if events := s.clicks(); len(events) > 0 {
		t.Errorf("got %v", events)
	}
}

func TestOnlyThePasswordFormIsKeptFromA307sDestination(t *testing.T) {
	s := openShop(t, "links: {api: {to: /x, status: 307}}", runtime.Options{})
	for body, want := range map[string]int{
		"password=a": 303, "password=a&turnout_referrer=b": 303, "user=b&password=a": 307, `{"a": "password="}`: 307, "": 307,
	} {
		if got := s.ask(http.MethodPost, "/api", body).Code; got != want {
			t.Errorf("%q: got %d, want %d", body, got, want)
		}
	}
}
