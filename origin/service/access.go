package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

// authenticate returns the token that a request has, or nil. The file comes first,
// so that a secret which it limits is limited even if a flag has it too.
func (s *Service) authenticate(header http.Header) *tokens.Token {
	scheme, secret, _ := strings.Cut(header.Get("Authorization"), " ")
	secret = strings.TrimSpace(secret)
	if !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return nil
	}
	switch named := s.Tokens.Find(secret); {
	case named != nil:
		return named
	case sameSecret(secret, s.Token):
		return &tokens.Token{Name: "token", Access: tokens.Write}
	case sameSecret(secret, s.ReadToken):
		return &tokens.Token{Name: "read-token", Access: tokens.Read}
	}
	return nil
}

// sameSecret compares hashes, so that not even the length shows in the timing.
func sameSecret(a, b string) bool {
	first := sha256.Sum256([]byte(a))
	second := sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(first[:], second[:]) == 1
}

type callerKey struct{}

func withCaller(ctx context.Context, caller *tokens.Token) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

func callerOf(r *http.Request) *tokens.Token { return r.Context().Value(callerKey{}).(*tokens.Token) }

// allow refuses a domain that is outside those of the request's token, whether or not it has links.
func allow(r *http.Request, domain string) error {
	scope := callerOf(r).Scope
	if scope.Has(domain) {
		return nil
	}
	return refusal(http.StatusForbidden, "the token is limited to %s, and has no access to %s",
		strings.Join(scope, ", "), cmp.Or(domain, "links without a domain"))
}

// scopeOf returns the domain that the query selects, or else all that the token may see.
func scopeOf(r *http.Request) (store.Scope, error) {
	query := r.URL.Query()
	if !query.Has("domain") {
		return callerOf(r).Scope, nil
	}
	domain, err := rules.ParseDomain(query.Get("domain"))
	if err != nil {
		return nil, refusal(http.StatusBadRequest, "domain: %v", err)
	}
	return store.Scope{domain}, allow(r, domain)
}
