package store

import (
	"time"

	"github.com/turnout-edge/turnout/origin/api"
)

// Note says who made a revision, when and why.
type Note struct {
	Time            time.Time
	Author, Message string
	Kind            api.Kind
	Reverts         int64
	// Domains are touched by the revision even if it edits no link of theirs.
	Domains []string `db:"-"`
}

// Revision is one write.
type Revision struct {
	Number int64
	Note
	// Counts has an entry for each domain that it touched.
	Counts map[string]api.Counts
}

// Within returns the counts of the domains in a scope, and whether the revision touched no other.
func (r *Revision) Within(scope Scope) (total api.Counts, whole bool) {
	whole = true
	for domain, counts := range r.Counts {
		if !scope.Has(domain) {
			whole = false
			continue
		}
		total.Added += counts.Added
		total.Changed += counts.Changed
		total.Deleted += counts.Deleted
	}
	return total, whole
}

// RevisionFilter selects revisions. Its zero value selects all.
type RevisionFilter struct {
	Numbers []int64
	// Above and Below leave out the revisions that they name.
	Above, Below int64
	// Scope selects those that touched one of its domains.
	Scope  Scope
	Author string
	Limit  int
}

// Change is what one revision did to one link. Only Before can have its spec:
// that of After is in the link's next change, or else in the link itself.
type Change struct {
	Revision int64
	api.Change
	// Created is when the link of Before was made. It is zero if that is not known.
	Created time.Time
}

// HistoryFilter selects changes. Its zero value selects all, without specs.
type HistoryFilter struct {
	Revision, Below int64
	// After leaves out the links up to that one. It is for the pages of one revision.
	After ID
	Link  *ID
	// Owner selects the links that it had before or after.
	Owner string
	Scope Scope
	Limit int
	Specs bool
}

// Version describes the link, without its spec. That of a nil link is nil.
func (l *Link) Version() *api.Version {
	if l == nil {
		return nil
	}
	return &api.Version{Owner: l.Owner, Digest: l.Digest, EditedBy: l.EditedBy}
}

// Same reports whether two versions have one content and one owner, or are both nil.
func Same(a, b *api.Version) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Digest == b.Digest && a.Owner == b.Owner
}
