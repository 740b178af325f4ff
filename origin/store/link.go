package store

import (
	"fmt"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
)

// ID names a link. Domain is "" if it answers on any host.
type ID struct{ Domain, Slug string }

// Link is a stored link.
type Link struct {
	ID
	Digest    string
	Aliases   []string
	Prewarm   bool
	Owner     string
	Revision  int64
	UpdatedAt time.Time
	CreatedAt time.Time
	// EditedBy is the token that wrote this content through the API, or "" if an apply did.
	EditedBy string
	Tests    Tests
	// Spec is a rules.Spec as JSON. A store keeps its bytes, since Digest is theirs.
	Spec []byte
}

// Tests says how far a link's tests reach. Its numbers are stored.
type Tests int16

// Each of these includes the one before.
const (
	NoTests Tests = iota
	AnyTests
	// RoutedTests name a host or a path, so another link may answer them.
	RoutedTests
)

// TestsOf returns the Tests of a link.
func TestsOf(spec *rules.Spec) (tests Tests) {
	for _, test := range spec.Tests {
		if test.Request.Host != "" || test.Request.Path != "" {
			return RoutedTests
		}
		tests = AnyTests
	}
	return tests
}

// Name is a link's slug, or one of its aliases.
type Name struct {
	// Key is what a lookup finds the name under.
	Key origin.Key
	// Written is the name in its own letter case, and LinkSlug the link that has it.
	Written, LinkSlug string
}

// Names returns the link's slug and then its aliases. A nil link has none.
func (l *Link) Names() (names []Name) {
	if l == nil {
		return nil
	}
	for _, written := range append([]string{l.Slug}, l.Aliases...) {
		key := origin.Key{Domain: l.Domain, Slug: rules.KeyOf(written)}
		names = append(names, Name{Key: key, Written: written, LinkSlug: l.Slug})
	}
	return names
}

// ClashError says that the link Slug wants a Name that the link Other has.
type ClashError struct{ Domain, Name, Slug, Other string }

func (e ClashError) Error() string {
	return fmt.Sprintf("the slug %q already belongs to the link %s", e.Name, rules.Label(e.Domain, e.Other))
}
