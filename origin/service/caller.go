package service

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

// Caller is who asks for an operation, and what they may do. The zero Caller may do nothing.
type Caller struct {
	// Name is the author of their revisions.
	Name   string
	Access tokens.Access
	Scope  store.Scope
	// Owner, unless "", has the links that they create, and all that they may change.
	Owner string
}

// Authenticate returns the caller who has a secret. The tokens file comes first,
// so that a secret which it limits is limited even if a flag has it too.
func (s *Service) Authenticate(secret string) (caller Caller, known bool) {
	if secret == "" {
		return Caller{}, false
	}
	switch named := s.Tokens.Find(secret); {
	case named != nil:
		return Caller{Name: named.Name, Access: named.Access, Scope: named.Scope, Owner: named.Owner}, true
	case sameSecret(secret, s.Token):
		return Caller{Name: "token", Access: tokens.Write}, true
	case sameSecret(secret, s.ReadToken):
		return Caller{Name: "read-token", Access: tokens.Read}, true
	case sameSecret(secret, s.POPToken):
		return Caller{Name: "pop-token", Access: tokens.POP}, true
	}
	return Caller{}, false
}

// Person returns the caller who has an email address, which somebody else has verified.
func (s *Service) Person(email string) (caller Caller, known bool) {
	entry := s.Tokens.Person(email)
	if entry == nil || notName(email) {
		return Caller{}, false
	}
	return Caller{Name: email, Access: entry.Access, Scope: entry.Scope, Owner: entry.Owner}, true
}

// sameSecret compares hashes, so that not even the length shows in the timing.
func sameSecret(a, b string) bool {
	first := sha256.Sum256([]byte(a))
	second := sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(first[:], second[:]) == 1
}

// Require refuses a caller who lacks some access.
func (c Caller) Require(access tokens.Access) error {
	switch {
	case c.Access.Includes(access):
		return nil
	case access.Includes(tokens.ServeFleet):
		return api.Refusal(api.Forbidden, "only a pop token may do this")
	case c.Access == tokens.POP:
		return api.Refusal(api.Forbidden, "a pop token is for POPs alone; the API needs a read or write token")
	case c.Access == tokens.Read:
		return api.Refusal(api.Forbidden, "the read token cannot write")
	}
	return api.Refusal(api.Forbidden, "the caller has no access")
}

// allow refuses a domain that is outside the caller's, whether or not it has links.
func (c Caller) allow(domain string) error {
	if c.Scope.Has(domain) {
		return nil
	}
	return api.Refusal(api.Forbidden, "the token is limited to %s, and has no access to %s",
		strings.Join(c.Scope, ", "), cmp.Or(domain, "links without a domain"))
}

// readScope returns the domain that the caller asks to read or, for nil, all that they may.
func (c Caller) readScope(written *string) (store.Scope, error) {
	if err := c.Require(tokens.Read); err != nil || written == nil {
		return c.Scope, err
	}
	domain, err := rules.ParseDomain(*written)
	if err != nil {
		return nil, api.Refusal(api.BadRequest, "domain: %v", err)
	}
	return store.Scope{domain}, c.allow(domain)
}

// requireOperator refuses a caller who may not act on everybody's links.
func (c Caller) requireOperator(action string) error {
	if err := c.Require(tokens.Write); err != nil || c.Owner == "" {
		return err
	}
	return api.Refusal(api.Forbidden, "a token with an owner cannot %s", action)
}

// domainMeant returns the domain that was written or, if none was and the caller has only one, that one.
func (c Caller) domainMeant(written string) string {
	if written == "" && len(c.Scope) == 1 {
		return c.Scope[0]
	}
	return written
}
