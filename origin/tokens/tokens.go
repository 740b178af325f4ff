// Package tokens reads the file of an origin's named tokens.
package tokens

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/origin/store"
)

// minSecret is the fewest characters that a secret may have.
const minSecret = 16

// ErrShort is the fault of a secret that could be guessed.
var ErrShort = fmt.Errorf("a secret has at least %d characters; make one with: openssl rand -hex 24", minSecret)

// IsShort reports whether a secret has fewer than minSecret characters.
func IsShort(secret string) bool { return utf8.RuneCountInString(secret) < minSecret }

// Access is what a token may do. It is a set of rights.
type Access int

// The rights.
const (
	// FollowLinks is to read links by the POPs' protocol.
	FollowLinks Access = 1 << iota
	// ServeFleet is to use what only POPs may, such as the keys of certificates.
	ServeFleet
	readAPI
	writeAPI
)

// The kinds of token.
const (
	POP   = FollowLinks | ServeFleet
	Read  = FollowLinks | readAPI
	Write = Read | writeAPI
)

// Includes reports whether a has every right of other.
func (a Access) Includes(other Access) bool { return a&other == other }

// Token is who is calling, and what they may do.
type Token struct {
	Name   string
	Access Access
	Scope  store.Scope
	// Owner, unless "", is the owner of the links that it makes, and of all that it may change.
	Owner string

	// An entry has a secret or, for a person, an email address in lower case.
	secret, email string
}

// key is the hash of a secret, so that the time which a lookup takes says nothing of it, or else an email address.
type key struct {
	hash  [sha256.Size]byte
	email string
}

// set is a file's entries. A person's without access keeps their domain's entry from standing in for them.
type set map[key]*Token

func hashOf(secret string) key { return key{hash: sha256.Sum256([]byte(secret))} }

func (t *Token) key() key {
	if t.email != "" {
		return key{email: t.email}
	}
	return hashOf(t.secret)
}

// find returns the entry of a key or, for a person who has none, that of their address's domain.
func (all set) find(k key) *Token {
	at := strings.LastIndexByte(k.email, '@')
	if all[k] != nil || at < 0 {
		return all[k]
	}
	return all[key{email: "*" + k.email[at:]}]
}

// within returns what a token may do under both itself and a limit, or nil if that is nothing.
func (t *Token) within(limit *Token) *Token {
	if limit == nil {
		return nil
	}
	both := *t
	both.Access = t.Access & limit.Access
	both.Owner = cmp.Or(limit.Owner, t.Owner)
	if t.Owner != "" && t.Owner != both.Owner {
		both.Access &^= writeAPI // no link has both owners
	}
	if t.Scope == nil {
		both.Scope = limit.Scope
		return &both
	}
	both.Scope = slices.DeleteFunc(slices.Clone(t.Scope), func(domain string) bool { return !limit.Scope.Has(domain) })
	if len(both.Scope) == 0 {
		return nil
	}
	return &both
}

// narrow returns the tokens as far as the old ones allow them, and the names of those that it had to limit.
func (all set) narrow(old set) (narrowed set, limited []string) {
	narrowed = set{}
	// A person whose own entry is gone may now fall under a wider one.
	for k := range old {
		if wider := all.find(k); wider != nil && all[k] == nil {
			narrowed[k] = cmp.Or(wider.within(old[k]), &Token{})
		}
	}
	for k, token := range all {
		allowed := token.within(old.find(k))
		if allowed != nil || k.email != "" {
			narrowed[k] = cmp.Or(allowed, &Token{})
		}
		if allowed == nil || allowed.Access != token.Access || allowed.Owner != token.Owner ||
			!slices.Equal(allowed.Scope, token.Scope) {
			limited = append(limited, token.Name)
		}
	}
	slices.Sort(limited)
	return narrowed, limited
}
