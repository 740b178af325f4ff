package store

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/internal/shared"
)

// keptChanges is how much of the feed is kept for other POPs. It takes about 25 MB.
const keptChanges = 32 * PageSize

// Head is where a database stands.
type Head struct {
	Epoch    string
	Revision int64
	// PrunedThrough is the newest revision whose deletions the feed has forgotten.
	PrunedThrough int64
	// DomainsRevision is the last revision that added or removed a domain.
	DomainsRevision int64
}

// FeedEntry is a key's last change. As JSON, it marks the end of a page.
type FeedEntry struct {
	Revision int64
	Key      origin.Key
	Warm     bool `json:"-"`
	Deleted  bool `json:"-"`
}

// FeedTables is what a Feed needs of a database.
type FeedTables interface {
	Head(ctx context.Context) (Head, error)
	// EndEpoch starts a new epoch, if the database is still in the given one.
	EndEpoch(ctx context.Context, epoch string) error
	// View calls job once, with the tables as they are now.
	View(ctx context.Context, job func(FeedView) error) error
}

// FeedView is the feed at one revision. Its entries are in the order of revision, domain and key.
type FeedView interface {
	Head() Head
	// Overflow returns the revision of the newest entry above cursor that is not
	// among the newest limit entries, or 0.
	Overflow(ctx context.Context, cursor int64, limit int) (int64, error)
	// EntriesAbove returns the first PageSize entries of later revisions.
	EntriesAbove(ctx context.Context, revision int64) ([]FeedEntry, error)
	// EntriesAfter returns the PageSize entries that follow one.
	EntriesAfter(ctx context.Context, last FeedEntry) ([]FeedEntry, error)
	// Domains returns the domains that have links.
	Domains(ctx context.Context) ([]string, error)
	// Prewarmed returns up to MaxPrewarm links that ask to be loaded, without their specs.
	Prewarmed(ctx context.Context) ([]Link, error)
}

// Feed is the origin.Feed of any database.
type Feed struct {
	// MaxReplay is the constant of that name, except in tests.
	MaxReplay int

	tables FeedTables
	log    *slog.Logger
	pages  shared.Reads[origin.Page]
}

// NewFeed returns the feed of some tables.
func NewFeed(tables FeedTables, log *slog.Logger) *Feed {
	return &Feed{MaxReplay: MaxReplay, tables: tables, log: log, pages: shared.Reads[origin.Page]{Room: keptChanges}}
}

// Changes implements origin.Feed.
func (f *Feed) Changes(ctx context.Context, poll origin.Poll) (origin.Page, error) {
	h, err := f.tables.Head(ctx)
	switch {
	case err != nil:
		return origin.Page{}, err
	case poll.Epoch == h.Epoch && poll.Cursor == h.Revision:
		return origin.Page{Epoch: h.Epoch, Head: h.Revision, Whole: true}, nil
	case poll.Epoch == h.Epoch && poll.Cursor > h.Revision:
		// The POP has seen revisions that this database has not: it was put back
		// from a copy of its files, which changes nothing else in the epoch.
		f.log.Warn("a POP is ahead of the database, which must have been restored; starting a new epoch", "pop", poll.POP)
		if err := f.tables.EndEpoch(ctx, h.Epoch); err != nil {
			return origin.Page{}, err
		}
	}
	// h was read after the poll arrived. Only polls that found the same head share a
	// page, so none gets one from before that head.
	name := fmt.Sprintf("%v %q %d %q", h, poll.Epoch, poll.Cursor, poll.Next)
	return f.pages.Get(ctx, name, func(ctx context.Context) (page origin.Page, size int, err error) {
		err = f.tables.View(ctx, func(view FeedView) error {
			page, err = f.readPage(ctx, view, poll)
			return err
		})
		if page.Next != "" { // only full pages are worth their room
			size = len(page.Changes)
		}
		return page, size, err
	})
}

func (f *Feed) readPage(ctx context.Context, view FeedView, poll origin.Poll) (origin.Page, error) {
	h := view.Head()
	page := origin.Page{Epoch: h.Epoch, Head: h.Revision, Whole: true}
	fresh := poll.Epoch != h.Epoch
	if fresh {
		poll.Cursor = 0
	}
	if h.PrunedThrough > poll.Cursor {
		page.Base = h.PrunedThrough
	}
	entries, err := f.readEntries(ctx, view, poll, &page)
	if err != nil {
		return page, err
	}
	for _, entry := range entries {
		page.Changes = append(page.Changes, origin.Change{Key: entry.Key, Revision: entry.Revision, Deleted: entry.Deleted})
		if entry.Warm && !fresh {
			page.Warm = append(page.Warm, entry.Key)
		}
	}
	if len(entries) == PageSize {
		next, err := json.Marshal(entries[PageSize-1])
		page.Next = string(next)
		return page, err
	}
	page.HasDomains = fresh || h.DomainsRevision > poll.Cursor
	if page.HasDomains {
		if page.Domains, err = view.Domains(ctx); err != nil {
			return page, err
		}
	}
	if fresh || !page.Whole {
		page.Warm, err = prewarmedKeys(ctx, view)
	}
	return page, err
}

// readEntries reads one page's entries. If the process is too far behind, it
// skips the oldest, and says so in page.
func (f *Feed) readEntries(
	ctx context.Context,
	view FeedView,
	poll origin.Poll,
	page *origin.Page,
) ([]FeedEntry, error) {
	if poll.Next != "" {
		var last FeedEntry
		if err := json.Unmarshal([]byte(poll.Next), &last); err != nil {
			return nil, fmt.Errorf("the page token: %w", err)
		}
		return view.EntriesAfter(ctx, last)
	}
	skipped, err := view.Overflow(ctx, poll.Cursor, f.MaxReplay)
	if err != nil {
		return nil, err
	}
	page.Base = max(page.Base, skipped)
	page.Whole = skipped == 0
	return view.EntriesAbove(ctx, max(poll.Cursor, skipped))
}

func prewarmedKeys(ctx context.Context, view FeedView) (keys []origin.Key, err error) {
	links, err := view.Prewarmed(ctx)
	for i := range links {
		for _, name := range links[i].Names() {
			keys = append(keys, name.Key)
		}
	}
	return keys, err
}
