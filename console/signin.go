package console

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/tokens"
)

const (
	sessionLife    = 12 * time.Hour
	invitationLife = 10 * time.Minute
	sessionCookie  = origin.ConsoleCookiePrefix + "session"
	maxFormBytes   = 32 << 10
)

// Invite returns the path of a link with which one person can sign in, once and soon, as the token of a secret.
// Its code is in the fragment, which reaches no log, and only the page's button spends it.
func (c *Console) Invite(secret string) string {
	return Path + "#invitation=" + c.invitations.issue(identity{secret: secret})
}

// callerOf reports false for someone who may not read the API, or no longer.
func (c *Console) callerOf(who identity) (caller service.Caller, known bool) {
	if who.email != "" {
		caller, known = c.Origin.Person(who.email)
	} else {
		caller, known = c.Origin.Authenticate(who.secret)
	}
	return caller, known && caller.Require(tokens.Read) == nil
}

type sessionKey struct{}

func sessionOf(r *http.Request) *session {
	s, _ := r.Context().Value(sessionKey{}).(*session) // signedIn has set it
	return s
}

// signedIn tells everyone else how to sign in.
func (c *Console) signedIn(next http.Handler) http.Handler {
	type ways struct {
		OIDC bool `json:"oidc"`
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, known := c.callerOf(c.sessions.find(cookieOf(r, sessionCookie), false))
		if !known {
			reply(w, http.StatusUnauthorized, struct {
				Error  string `json:"error"`
				SignIn ways   `json:"signIn"`
			}{"sign in first", ways{c.OIDC != nil}})
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, &session{c, caller})))
	})
}

// signIn takes a plain form, so that no script ever handles a token.
func (c *Console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	who, failure := identity{secret: strings.TrimSpace(r.PostFormValue("token"))}, "token"
	if code := r.PostFormValue("invitation"); code != "" {
		who, failure = c.invitations.find(code, true), "invitation"
	}
	c.admit(w, r, who, failure, r.PostFormValue("view"))
}

// admit starts a session if the identity has access, and otherwise names the failure to the page.
func (c *Console) admit(w http.ResponseWriter, r *http.Request, who identity, failure, view string) {
	if _, known := c.callerOf(who); known {
		c.sessions.find(cookieOf(r, sessionCookie), true)
		c.setCookie(w, r, sessionCookie, c.sessions.issue(who), sessionLife)
		failure = ""
	}
	returnTo(w, view, failure)
}

// returnTo leads back to a view, which is the fragment of the page's URL.
func returnTo(w http.ResponseWriter, view, failure string) {
	params, _ := url.ParseQuery(view) // what cannot be read is left out
	params.Del("invitation")
	params.Del("failed")
	if failure != "" {
		params.Set("failed", failure)
	}
	w.Header().Set("Location", Path+"#"+params.Encode())
	w.WriteHeader(http.StatusSeeOther)
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request) {
	c.sessions.find(cookieOf(r, sessionCookie), true)
	c.setCookie(w, r, sessionCookie, "", -time.Second)
	returnTo(w, "", "")
}

func cookieOf(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie uses Lax, since a link from a chat or from the provider must arrive signed in. guard checks the rest.
func (c *Console) setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	secure := r.TLS != nil || c.URL != nil && c.URL.Scheme == "https" ||
		strings.HasPrefix(r.Header.Get("Origin"), "https:")
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // it is Secure wherever the browser has HTTPS
		Name: name, Value: value, Path: Path, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: secure,
	})
}
