package console

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/turnout-edge/turnout/origin"
)

const (
	callbackPath = "/oidc/callback"
	// attemptCookie holds what ties the provider's answer to this browser.
	attemptCookie = origin.ConsoleCookiePrefix + "attempt"
	attemptLife   = 10 * time.Minute
	// longestView keeps that cookie within what browsers store.
	longestView = 1000
)

// OIDC is an OpenID Connect provider. It is first asked when somebody signs in, so an origin starts while it is away.
type OIDC struct {
	Issuer, ClientID, ClientSecret string

	provider atomic.Pointer[oidc.Provider]
}

func (c *Console) oauthConfig(ctx context.Context) (*oauth2.Config, error) {
	if c.OIDC.provider.Load() == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: patience}), c.OIDC.Issuer)
		if err != nil {
			return nil, err
		}
		c.OIDC.provider.Store(provider)
	}
	return &oauth2.Config{
		ClientID: c.OIDC.ClientID, ClientSecret: c.OIDC.ClientSecret, Endpoint: c.OIDC.provider.Load().Endpoint(),
		RedirectURL: c.URL.JoinPath(Path, callbackPath).String(), Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

func (c *Console) startOIDC(w http.ResponseWriter, r *http.Request) {
	view := r.FormValue("view")
	config, err := c.oauthConfig(r.Context())
	if err != nil {
		c.Origin.Log.Warn("the OpenID Connect provider cannot be reached", "error", err)
		returnTo(w, view, "provider")
		return
	}
	attempt := url.Values{"state": {rand.Text()}, "nonce": {rand.Text()}, "verifier": {oauth2.GenerateVerifier()}}
	if len(view) <= longestView {
		attempt.Set("view", view)
	}
	c.setCookie(w, r, attemptCookie, attempt.Encode(), attemptLife)
	http.Redirect(w, r, config.AuthCodeURL(attempt.Get("state"),
		oidc.Nonce(attempt.Get("nonce")), oauth2.S256ChallengeOption(attempt.Get("verifier"))), http.StatusSeeOther)
}

var errUnverified = errors.New("the provider gave no verified email address")

func (c *Console) finishOIDC(w http.ResponseWriter, r *http.Request) {
	attempt, _ := url.ParseQuery(cookieOf(r, attemptCookie)) // a damaged one has no state
	c.setCookie(w, r, attemptCookie, "", -time.Second)
	email, err := c.verifiedEmail(r, attempt)
	switch {
	case errors.Is(err, errUnverified):
		returnTo(w, attempt.Get("view"), "unverified")
	case err != nil:
		c.Origin.Log.Warn("a sign-in through OpenID Connect failed", "error", err)
		returnTo(w, attempt.Get("view"), "provider")
	default:
		c.admit(w, r, identity{email: email}, "person", attempt.Get("view"))
	}
}

func (c *Console) verifiedEmail(r *http.Request, attempt url.Values) (string, error) {
	if !attempt.Has("state") || r.FormValue("state") != attempt.Get("state") {
		return "", errors.New("this browser did not begin it, or took too long; is --console-url the address that it used?")
	}
	if r.FormValue("code") == "" {
		return "", fmt.Errorf("the provider answered %.100q", r.FormValue("error"))
	}
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	config, err := c.oauthConfig(ctx)
	if err != nil {
		return "", err
	}
	granted, err := config.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its text may repeat the client's secret
		return "", fmt.Errorf("the provider refused the code: %s %.100q", refused.Response.Status, refused.ErrorCode)
	} else if err != nil {
		return "", err
	}
	raw, _ := granted.Extra("id_token").(string) // Verify refuses an empty one
	token, err := c.OIDC.provider.Load().Verifier(&oidc.Config{ClientID: c.OIDC.ClientID}).Verify(ctx, raw)
	if err != nil {
		return "", err
	}
	if token.Nonce != attempt.Get("nonce") {
		return "", errors.New("the provider's token is for another sign-in")
	}
	var claims struct {
		Email    string `json:"email"`
		Verified bool   `json:"email_verified"`
	}
	if token.Claims(&claims) != nil || !claims.Verified || claims.Email == "" {
		return "", errUnverified
	}
	return claims.Email, nil
}
