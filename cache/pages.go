package cache

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

const (
	// A page gets pageTimeout at first, and twice as long each time that is not enough.
	pageTimeout    = 3 * time.Second
	maxPageTimeout = 30 * time.Second

	retryInterval = 250 * time.Millisecond
	// maxRetryInterval is short enough that the origin goes on counting the process as live.
	maxRetryInterval = 5 * time.Second
)

var (
	errWentBackwards = errors.New("the origin's revisions went backwards")
	// errEmptyOrigin is treated as an outage: it is what a lost database, or a mistyped --db, looks like.
	errEmptyOrigin = errors.New("the origin's database has never been written to, so its answers are not used; " +
		"check its --db, or restore a backup")
)

// pages is what has been read of the changes after the cursor. It outlasts a
// failure, so that the next poll asks only for the rest. Lookups see none of it
// until the last page has come.
//
// It does not matter how long ago the first page was read. The feed is in the order
// of revisions, so a key that has changed again since then comes again on a later page.
type pages struct {
	changes []floor
	// marked has the keys that every POP loads, and others those that this one loads if they fit.
	marked, others []origin.Change
	base           int64
	// partial is set if any page was not Whole.
	partial bool
	// last is the newest page, and askedAt is when it was asked for, in Unix nanoseconds.
	last    origin.Page
	askedAt int64
}

// readPages reads on from where the last call failed, to the end of the feed.
func (c *Cache) readPages(ctx context.Context, before *view) (pages, error) {
	read := &c.unapplied
	for {
		askedAt := c.options.Now().UnixNano()
		request := c.report(before)
		request.Next = read.last.Next
		page, err := c.readPage(ctx, request)
		if err != nil {
			return pages{}, err
		}
		if !read.continuedBy(page) || page.Epoch == before.epoch && page.Head < before.cursor {
			// The database was restored, so the earlier pages describe another history.
			*read = pages{}
			c.retry.failed(0)
			return pages{}, errWentBackwards
		}
		if page.Head == 0 && before.cursor > 0 {
			c.retry.failed(0)
			return pages{}, errEmptyOrigin
		}
		c.metrics.head.Store(page.Head)
		c.note(read, page)
		read.base = max(read.base, page.Base)
		read.partial = read.partial || !page.Whole
		read.last = page
		read.askedAt = askedAt
		if page.Next == "" {
			all := *read
			*read = pages{}
			c.retry = backoff{}
			return all, nil
		}
	}
}

// report returns a poll that says how far the process has come.
func (c *Cache) report(v *view) origin.Poll {
	poll := origin.Poll{Process: c.process, POP: c.options.POP}
	if !c.startOver {
		poll.Epoch, poll.Cursor = v.epoch, v.cursor
	}
	return poll
}

// note adds a page's keys to what has been read. Of those that cannot fit in L1 it keeps only hashes.
func (c *Cache) note(read *pages, page origin.Page) {
	most := c.l1.mostEntries()
	for _, change := range page.Changes {
		hash := c.hash(change.Key)
		read.changes = append(read.changes, floor{hash, changeOf(change)})
		if c.options.HoldAll && !change.Deleted && (len(read.others) < most || c.needsNoRoom(change.Key)) {
			read.others = append(read.others, change)
		}
	}
	for _, key := range page.Warm {
		read.marked = append(read.marked, origin.Change{Key: key, Revision: page.Head})
	}
}

func (p *pages) continuedBy(page origin.Page) bool {
	first := p.last.Next == ""
	return first || page.Epoch == p.last.Epoch && page.Head >= p.last.Head
}

func (c *Cache) readPage(ctx context.Context, request origin.Poll) (origin.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, max(pageTimeout, c.retry.timeout))
	defer cancel()
	began := time.Now()
	page, err := c.options.Feed.Changes(ctx, request)
	if err != nil {
		c.retry.failed(time.Since(began))
	}
	return page, err
}

// backoff spaces out the attempts to read the feed. Its zero value is for a feed that works.
type backoff struct {
	// wait comes before the next attempt. It is between half of interval and all of it,
	// at random, so that processes that failed together do not come back together.
	wait, interval time.Duration
	// timeout, if above pageTimeout, is how long a page may take.
	timeout time.Duration
}

// failed notes an attempt that failed after the given time. A quick failure cost
// the origin little, so attempts then slow only to the usual rate of polls. A slow
// one suggests an overloaded origin, which needs fewer calls and more time for each.
func (b *backoff) failed(took time.Duration) {
	b.interval = min(max(2*b.interval, retryInterval), pollInterval)
	b.interval = min(max(b.interval, took), maxRetryInterval)
	b.wait = b.interval/2 + rand.N(b.interval/2) //nolint:gosec // only jitter
	b.timeout = min(max(b.timeout, 2*took), maxPageTimeout)
}
