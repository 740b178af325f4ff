// Package store says what the origin needs of a database. The service knows only
// these interfaces, and every implementation passes the tests in testkit/storetest.
package store

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
)

// The limits that every store keeps.
const (
	// PageSize is the most changes on one page of the feed.
	PageSize = 10_000
	// MaxReplay is the most changes that the feed sends a process, which could not
	// keep more. A process refuses Redis's records from before the oldest change
	// that it was sent, so in a larger fleet a restart loses part of L2.
	MaxReplay = 2_000_000
	// MaxPrewarm is the most links that a starting process is told to load.
	MaxPrewarm = 250_000
	// DeletionsKept is how long the feed remembers a deleted key. A process that
	// starts later refuses records from before the deletion, so this should exceed
	// the L2 TTL.
	DeletionsKept = 7 * 24 * time.Hour
	// ReachableFor is how long after its last poll a process counts as serving.
	ReachableFor = 10 * time.Second
	// ProcessesKept is how long after its last poll a process is still listed.
	ProcessesKept = 24 * time.Hour
	// AnswersKept is how long the answer to a request with an idempotency key is remembered.
	AnswersKept = 24 * time.Hour
)

// The failures that a caller may be told of. A store wraps them.
var (
	ErrDisk = errors.New("the origin cannot write to its disk, which may be full")
	// ErrBusy is for a write whose context ended before its turn came.
	ErrBusy = errors.New("another process is in the middle of a long write to the database; nothing was stored")
	ErrGone = errors.New("the database's file was deleted or replaced while it was open, so nothing can be stored; " +
		"save the links with export --backup, then restart and restore them")
)

// Store holds an origin's links, their history, the feed of their changes, and how
// far each serve process has read that feed. It is safe for concurrent use.
type Store interface {
	origin.Source
	origin.Feed
	// Secrets are kept apart from links: they have no revisions, and are in no backup.
	origin.Secrets

	// Head returns the newest revision, or 0 before the first write.
	Head(ctx context.Context) (int64, error)
	// Intact returns ErrGone if what is written would be lost at the next start. Reads may still work.
	Intact() error
	// LastChange returns the revision that last changed or deleted a key, or 0.
	LastChange(ctx context.Context, key origin.Key) (int64, error)
	// Report records how far a process has read the feed, and what it understands.
	Report(ctx context.Context, poll origin.Poll, abilities string) error
	// Processes returns the processes that have reported, in order of POP and id.
	Processes(ctx context.Context) ([]Process, error)

	// Read calls job once, with the store as it is now. Later writes do not show in it.
	Read(ctx context.Context, job func(Reader) error) error
	// Write calls job once, in a transaction. It commits if job returns nil, and
	// otherwise changes nothing and returns job's error. Writes take turns, even
	// between origins that share a database, and readers do not wait for them.
	Write(ctx context.Context, job func(Tx) error) error
	// SpendVisit adds one to a link's visits, unless they have reached the limit. It returns once that is on disk.
	SpendVisit(ctx context.Context, id ID, limit int64) (spent bool, err error)
	// FinishErasing removes from the feed what Tx.Forget has marked, and from the files what it can at once.
	FinishErasing(ctx context.Context) error
	// Prune forgets deletions past DeletionsKept, processes past ProcessesKept,
	// answers past AnswersKept, and revisions older than history.
	Prune(ctx context.Context, history time.Duration) error
}

// Reader is the store at one revision.
type Reader interface {
	// Head returns that revision, and its epoch.
	Head() Head
	// Links returns those of the links that exist. Without specs, their Spec is nil.
	Links(ctx context.Context, ids []ID, specs bool) (map[ID]*Link, error)
	// List returns links in the byte order of domain and slug.
	List(ctx context.Context, filter Filter) ([]Link, error)
	// Search returns links in the order of List, or the newest first.
	Search(ctx context.Context, search Search) ([]Link, error)
	// Count returns how many links an owner has in a scope.
	Count(ctx context.Context, owner string, scope Scope) (int, error)
	// Marks returns the marks of those of the links that have one.
	Marks(ctx context.Context, ids []ID) (map[ID]*api.Mark, error)
	// ListMarks returns marks in the order of List.
	ListMarks(ctx context.Context, filter MarkFilter) ([]Mark, error)
	// States returns the states of those of the links that have one.
	States(ctx context.Context, ids []ID) (map[ID]api.Standing, error)
	// ListStates returns states in the order of List. Of the filter, it uses Scope, After and Limit.
	ListStates(ctx context.Context, filter Filter) ([]State, error)
	// Erasures returns those that have one of the hashes or, for nil, all. They are in the order of their hashes.
	Erasures(ctx context.Context, hashes []string) ([]Erasure, error)
	// Snapshots returns what each of the keys holds, even if that is nothing.
	Snapshots(ctx context.Context, keys []origin.Key) (map[origin.Key]origin.Snapshot, error)
	// Domains returns the domains that have links.
	Domains(ctx context.Context) ([]string, error)
	// HasDomain reports whether a domain has links.
	HasDomain(ctx context.Context, domain string) (bool, error)
	// Revisions returns revisions, newest first.
	Revisions(ctx context.Context, filter RevisionFilter) ([]Revision, error)
	// History returns changes, newest first, and then in the order of List.
	History(ctx context.Context, filter HistoryFilter) ([]Change, error)
}

// Tx is a write in progress. Its reads see its own edits, which nobody else does yet.
type Tx interface {
	Reader
	// Apply makes the edits as one new revision, which it sets in each After, and keeps
	// what they replace. It goes through the batches twice, and holds one at a time.
	// If two links would share a slug or alias, the error is a ClashError. After
	// any error the job must fail.
	Apply(ctx context.Context, note Note, batches iter.Seq[[]Edit]) error
	// SetMarks adds or replaces marks, and ClearMarks removes them. Neither makes a revision.
	SetMarks(ctx context.Context, marks []Mark) error
	ClearMarks(ctx context.Context, ids []ID) error
	// RaiseStates adds blocks, and raises counts of visits. It takes no block away, and lowers no count.
	RaiseStates(ctx context.Context, states []State) error
	Unblock(ctx context.Context, id ID) error
	// AddErasures keeps the later of two with one hash and domain.
	AddErasures(ctx context.Context, erasures []Erasure) error
	// Forget removes a deleted link's history, mark and state, and the messages of earlier revisions that
	// changed nothing else. It marks those of the keys that are deleted for FinishErasing.
	Forget(ctx context.Context, id ID, keys []origin.Key) error
	// Answer returns what Remember stored under a key, or nil. AnswersWith returns those that hold a text, by key.
	Answer(ctx context.Context, key string) ([]byte, error)
	AnswersWith(ctx context.Context, text []byte) (map[string][]byte, error)
	// Remember stores an answer under a key. One that replaces another keeps its age.
	Remember(ctx context.Context, key string, answer []byte) error
	// Try calls step, and undoes its edits alone unless it is to keep them.
	Try(ctx context.Context, step func() (keep bool, err error)) error
}

// Scope is some domains, among which "" stands for the links that have none. A nil Scope is all.
type Scope []string

// Has reports whether the domain is in the scope.
func (s Scope) Has(domain string) bool { return s == nil || slices.Contains(s, domain) }

// Filter selects a page of links. Its zero value selects all, without their specs.
type Filter struct {
	Scope Scope
	Owner *string
	// Tests selects the links with at least these.
	Tests Tests
	After ID
	Limit int
	Specs bool
}

// Process is a serve process, as it last reported.
type Process struct {
	ID, POP string
	// Revision is 0 if the process is still in another epoch.
	Revision int64
	SeenAt   time.Time
	// Silence is the time since then, by the clock that SeenAt is from.
	Silence   time.Duration
	Abilities string
}

// Reachable reports whether the process counts as serving.
func (p Process) Reachable() bool { return p.Silence < ReachableFor }

// ValidText reports whether a store may be given the text: UTF-8 without a NUL.
func ValidText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }
