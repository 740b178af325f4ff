package origin

import (
	"context"
	"errors"
)

// ErrRefused is wrapped by a Feed's error that waiting will not cure, such as a
// wrong token.
var ErrRefused = errors.New("the origin refuses this process")

// Key is what links are filed and cached under. Slug is folded by rules.Fold,
// so the links that a forgiving match could mean come in one lookup.
type Key struct{ Domain, Slug string }

// Snapshot is what an origin held under a key at one moment.
type Snapshot struct {
	// Epoch changes whenever revisions may be reused, as after a restore.
	Epoch string
	// AsOf is the origin's newest revision at that moment, not the link's own.
	AsOf int64
	// Links is empty if nothing has the key.
	Links []Stored
}

// Source looks links up.
type Source interface {
	GetLink(ctx context.Context, key Key) (Snapshot, error)
}

// MaxBatch is the most keys in a Batch.
const MaxBatch = 2000

// Batch asks for many keys at once.
type Batch struct {
	Keys []Key
	// Any answer that was read in Epoch, at the revision Since or later, will do. So POPs can share one.
	Epoch string
	Since int64
}

// Loader looks links up in bulk.
type Loader interface {
	// Load returns a snapshot for each key, in order. If the links are large it stops early, after at least one.
	Load(ctx context.Context, batch Batch) ([]Snapshot, error)
}

// Feed says which keys have changed. Revisions are in the order of their commits.
type Feed interface {
	Changes(ctx context.Context, poll Poll) (Page, error)
}

// Poll asks for the changes after a process's cursor, and reports that cursor.
type Poll struct {
	Process, POP string
	// Cursor counts only within Epoch. With any other Epoch, the feed starts afresh.
	Epoch  string
	Cursor int64
	// Next is the previous Page's, or "" for the first.
	Next string
	// Leaving says that the process has stopped serving.
	Leaving bool
	// ReportOnly asks for no changes: the process is still loading the last ones.
	ReportOnly bool
}

// Page is a part of the answer to a Poll. Its lists may be shared, and must not be changed.
type Page struct {
	Epoch string
	// Head is the revision that the process has reached after the last page.
	Head    int64
	Changes []Change
	// Next is "" on the last page.
	Next string
	// Base, unless 0, says that changes up to that revision were left out.
	Base int64
	// Whole promises that all that was left out are deletions. A process that has
	// only had such pages knows every key there is.
	Whole bool
	// Domains lists the domains that have links, if HasDomains. The last page has
	// them when the feed starts afresh, and when they have changed.
	Domains    []string
	HasDomains bool
	// Warm lists keys to load now.
	Warm []Key
}

// Change is a key and the revision that last changed it.
type Change struct {
	Key      Key
	Revision int64
	// Deleted says that no link has the key since then.
	Deleted bool
}

// Connection is all that a POP asks of its origin.
type Connection interface {
	Source
	Loader
	Feed
	Secrets
	Visits
	ClickSink
}

// Local is an origin that runs in the process of the POP which reads it.
type Local interface {
	Connection
	// OnWrite sets the function that makes the POP poll. A write is answered once the POP serves it.
	OnWrite(notify func())
	// Close stops the origin. The POP has left by then.
	Close() error
}
