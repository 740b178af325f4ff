// Package storetest is the tests that every store.Store must pass.
package storetest

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

// Database is one database, and the controls that the tests need beyond store.Store.
type Database struct {
	// Open returns one more store on the database, which is closed when the test ends.
	Open func() store.Store
	// Age makes every deletion, every answer and every process's last poll older.
	Age func(by time.Duration)
	// LimitReplay replaces store.MaxReplay in one store.
	LimitReplay func(s store.Store, changes int)
}

// Run runs the tests one after another, each on an empty database.
func Run(t *testing.T, empty func(*testing.T) Database) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, Database)
	}{
		{"a link reads back whole", linkReadsBack},
		{"lists are filtered and in byte order", lists},
		{"a key holds every link that folds to it", keys},
		{"a name has one link", clashes},
		{"a write is unseen until it commits, and a failed one leaves nothing", isolation},
		{"origins that start and write at once lose no change", concurrentOrigins},
		{"the feed has pages, domains and deletions", feed},
		{"the feed skips what is past the replay limit", replayLimit},
		{"a process ahead of the database starts a new epoch", newEpoch},
		{"processes are listed until they leave or fall silent", processes},
		{"a reader does not see later writes", readsAreSnapshots},
		{"links are selected by their tests", listsByTests},
		{"revisions keep their notes and counts", revisions},
		{"history keeps what was replaced", history},
		{"old history is trimmed, and links stay", trimming},
		{"a revision may come in batches", batches},
		{"marks are kept apart from links and history", marks},
		{"answers are remembered for a time", answers},
		{"secrets are files in folders", secrets},
		{"a lease has one holder until it ends", leases},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, empty(t)) })
	}
}

// Link returns a link to store.
func Link(domain, slug string, aliases ...string) *store.Link {
	return &store.Link{ID: store.ID{Domain: domain, Slug: slug}, Aliases: aliases, Spec: []byte("{}"), Owner: "test"}
}

// Apply commits edits as one revision. It may be called from any goroutine.
func Apply(t *testing.T, s store.Store, edits ...store.Edit) {
	t.Helper()
	if err := tryApply(t, s, edits...); err != nil {
		t.Error(err)
	}
}

func tryApply(t *testing.T, s store.Store, edits ...store.Edit) error {
	return s.Write(t.Context(), func(tx store.Tx) error {
		return tx.Apply(t.Context(), store.Note{Time: time.Now()}, slices.Chunk(edits, 1000))
	})
}

// Follow reads every page of the feed after a cursor, and returns them as one.
func Follow(t *testing.T, s store.Store, epoch string, cursor int64) (all origin.Page) {
	poll := origin.Poll{Process: "p", Epoch: epoch, Cursor: cursor}
	for {
		page := must(s.Changes(t.Context(), poll))
		page.Changes = append(all.Changes, page.Changes...)
		page.Base = max(all.Base, page.Base)
		if page.Next == "" {
			return page
		}
		all = page
		poll.Next = page.Next
	}
}

// read returns what one read of the store gives.
func read[T any](t *testing.T, s store.Store, get func(store.Reader) (T, error)) (value T) {
	t.Helper()
	err := s.Read(t.Context(), func(view store.Reader) (err error) {
		value, err = get(view)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
