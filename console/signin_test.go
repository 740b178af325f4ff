//go:build unix

package console

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// person is a browser without scripts.
type person struct {
	*http.Client
	site *site
}

func (s *site) newPerson() person { return person{&http.Client{Jar: must(cookiejar.New(nil))}, s} }

// do returns the status, the fragment of the URL at which it ended, and the body.
func (p person) do(method, path, body string, headers ...string) (status int, fragment, text string) {
	request := must(http.NewRequestWithContext(p.site.t.Context(), method, p.site.url+Path+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response := must(p.Do(request)) //nolint:bodyclose // closed below
	defer response.Body.Close()
	return response.StatusCode, response.Request.URL.Fragment, string(must(io.ReadAll(response.Body)))
}

func (p person) wants(status int, method, path, body string, headers ...string) string {
	p.site.t.Helper()
	got, _, text := p.do(method, path, body, headers...)
	if got != status {
		p.site.t.Errorf("%s %s: got %d %s, want %d", method, path, got, text, status)
	}
	return text
}

func (p person) endsAt(fragment, method, path, body string) {
	p.site.t.Helper()
	if _, got, _ := p.do(method, path, body); got != fragment {
		p.site.t.Errorf("%s %s %s: ended at #%s, want #%s", method, path, body, got, fragment)
	}
}

func TestAnInvitationWorksOnce(t *testing.T) {
	s := startSite(t, nil)
	_, form, _ := strings.Cut(s.Invite(servers.Token), "#")
	first, second := s.newPerson(), s.newPerson()
	first.do("GET", "sign-in?"+form, "")
	first.wants(401, "GET", "api/state", "")
	first.endsAt("", "POST", "sign-in", form)
	first.wants(200, "GET", "api/state", "")
	second.endsAt("failed=invitation", "POST", "sign-in", form)
	second.endsAt("failed=token", "POST", "sign-in", "token="+servers.POPToken)
	second.wants(401, "GET", "v1/links", "", "Authorization", "Bearer "+servers.Token)

	stolen := first.Jar.Cookies(must(url.Parse(s.url + Path)))[0].String()
	first.do("POST", "sign-out", "")
	second.wants(401, "GET", "api/state", "", "Cookie", stolen)
}

func TestTicketsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		invitations, who := newTickets(invitationLife), identity{secret: "s"}
		text := invitations.issue(who)
		time.Sleep(invitationLife - time.Second)
		early := invitations.find(text, false)
		time.Sleep(2 * time.Second)
		if late := invitations.find(text, false); early != who || late == who {
			t.Errorf("got %v, and then %v", early, late)
		}
	})
}

func TestOtherSitesCannotUseASession(t *testing.T) {
	s := startSite(t, nil)
	r := servers.Do(
		"POST",
		s.url+Path+"sign-in",
		"token="+servers.Token,
		"Content-Type: application/x-www-form-urlencoded",
		"Origin: https://links.test",
		"Sec-Fetch-Site: same-origin",
	)
	cookie := must(http.ParseSetCookie(r.Header.Get("Set-Cookie")))
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode ||
		strings.Contains(cookie.Value, servers.Token) {
		t.Errorf("the cookie is %s", cookie)
	}
	p := s.newPerson()
	p.endsAt("", "POST", "sign-in", "token="+servers.Token)
	for _, from := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://evil.test"}} {
		p.wants(403, "POST", "v1/links", `{"to":"/a"}`, from...)
		p.wants(403, "GET", "v1/links", "", from...)
		p.wants(403, "POST", "sign-in", "token="+backendToken, from...)
		p.wants(200, "GET", "", "", from...)
	}
	if r := servers.Get(s.url+"/v1/links", "Cookie: "+cookie.Name+"="+cookie.Value); r.Status != 401 {
		t.Errorf("the API itself took the cookie: %d", r.Status)
	}
	if r := servers.Get(s.url + "/"); r.Location != Path {
		t.Errorf("/ leads to %q", r.Location)
	}
}

func TestALimitedTokenSeesOnlyItsDomain(t *testing.T) {
	s := startSite(t, nil)
	s.api("PUT", "links/a?domain=hidden.test", `{"to":"https://example.com/hidden"}`)
	s.api("PUT", "links/b", `{"to":"https://example.com/hidden"}`)
	s.api("PUT", "links/a?domain=shop.test", `{"to":"https://example.com/shop"}`)
	s.click(0, 7, func(_ int, e *clicks.Event) { e.Domain, e.Slug = "hidden.test", "a" })
	p := s.newPerson()
	p.endsAt("", "POST", "sign-in", "token="+backendToken)
	for _, asked := range [][3]string{
		{"GET", "api/state"}, {"GET", "api/links?q=a"}, {"GET", "api/links?q=hidden.test/a"}, {"GET", "api/link?link=hidden.test/a"},
		{"GET", "api/link?link=b"}, {"GET", "api/history?link=hidden.test/a"}, {"GET", "api/traffic?link=shop.test/a"}, {"GET", "api/days"},
		{"POST", "api/visit", `{"link":"shop.test/a","path":"https://hidden.test/a"}`},
		{"POST", "api/visit", `{"path":"/b","draft":{"domain":"hidden.test","slug":"c","spec":{"to":"/c"}}}`},
	} {
		_, _, text := p.do(asked[0], asked[1], asked[2])
		if strings.Contains(text, "example.com/hidden") ||
			strings.Contains(text, `"clicks":`) && !strings.Contains(text, `"clicks":0`) ||
			asked[1] == "api/state" && strings.Contains(text, "hidden") {
			t.Errorf("%v: got %s", asked, text)
		}
	}
	p.wants(403, "DELETE", "v1/links/a", "")
	p.wants(201, "PUT", "v1/links/own", `{"to":"/a"}`)
}

func TestOpenIDConnect(t *testing.T) {
	provider := must(mockoidc.Run())
	defer provider.Shutdown() //nolint:errcheck // the test is over
	s := startSite(t, &OIDC{Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret})
	signIn := func(email string, verified bool, fragment string) person {
		t.Helper()
		provider.QueueUser(&mockoidc.MockUser{Subject: email, Email: email, EmailVerified: verified})
		p := s.newPerson()
		p.endsAt(fragment, "GET", "oidc?view=view%3Dnew", "")
		return p
	}
	signIn("marketing@example.com", false, "failed=unverified&view=new").wants(401, "GET", "api/state", "")
	signIn("a@example.com.evil.test", true, "failed=person&view=new").wants(401, "GET", "api/state", "")
	s.newPerson().endsAt("failed=provider", "GET", "oidc/callback?code=x&state=", "")
	s.newPerson().endsAt("failed=token", "POST", "sign-in", "token=marketing@example.com")

	reader := signIn("support@example.com", true, "view=new")
	reader.wants(200, "GET", "api/links", "")
	reader.wants(403, "PUT", "v1/links/a", `{"to":"/a"}`)
	writer := signIn("marketing@example.com", true, "view=new")
	writer.wants(201, "PUT", "v1/links/a", `{"to":"/a"}`)
	if log := s.api("GET", "revisions", ""); !strings.Contains(log, `"author":"marketing@example.com"`) {
		t.Errorf("the history is %s", log)
	}

	s.setPeople("marketing: {email: marketing@example.com, access: read}")
	servers.Eventually(t, "the reader to be dropped", func() bool {
		status, _, _ := reader.do("GET", "api/links", "")
		return status == 401
	})
	writer.wants(403, "PUT", "v1/links/b", `{"to":"/a"}`)
}
