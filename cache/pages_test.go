package cache

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// pagedFeed gives a fakeOrigin's changes one to a page.
type pagedFeed struct {
	*fakeOrigin
	// before runs ahead of each page that has a change. It gets the revision that the page comes after.
	before func(ctx context.Context, after int64) error
}

func (f *pagedFeed) Changes(ctx context.Context, poll origin.Poll) (origin.Page, error) {
	if poll.Leaving {
		return origin.Page{}, nil
	}
	if poll.Next != "" {
		poll.Cursor, _ = strconv.ParseInt(poll.Next, 10, 64)
		poll.Epoch = f.read(origin.Key{}).Epoch
	}
	page, err := f.fakeOrigin.Changes(ctx, poll)
	if len(page.Changes) == 0 || poll.Epoch == "" {
		return page, err
	}
	slices.SortFunc(page.Changes, func(a, b origin.Change) int { return int(a.Revision - b.Revision) })
	if len(page.Changes) > 1 {
		page.Changes = page.Changes[:1]
		page.Next = fmt.Sprint(page.Changes[0].Revision)
	}
	return page, f.before(ctx, poll.Cursor)
}

func openPaged(t *testing.T, feed *pagedFeed) *Cache {
	t.Helper()
	c, err := Open(t.Context(),
		Options{Source: feed, Loader: feed, Feed: feed, Compiler: stdvars.Compiler(), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close(context.Background()) })
	return c
}

func putMany(o *fakeOrigin, links int, location string) {
	for i := range links {
		o.put("", fmt.Sprint("k", i), to(location))
	}
}

func TestAFailedPageIsAllThatIsReadAgain(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		putMany(o, 5, "/old")
		var asked sync.Map
		c := openPaged(t, &pagedFeed{fakeOrigin: o, before: func(_ context.Context, after int64) error {
			switch state, _ := asked.LoadOrStore(after, "new"); state {
			case "new": // every page fails once
				asked.Store(after, "failed")
				if after == 7 {
					o.put("", "k0", to("/newest")) // its page has been read already
				}
				return errDown
			case "read":
				t.Errorf("the page after %d was read twice", after)
			}
			asked.Store(after, "read")
			return nil
		}})
		for i := range 5 {
			visit(c, fmt.Sprint("/k", i))
		}
		putMany(o, 5, "/new")
		for began := time.Now(); c.Revision() == 5 && time.Since(began) < time.Minute; {
			time.Sleep(time.Millisecond)
		}
		if c.Revision() != 11 {
			t.Fatalf("the cursor went from 5 to %d, want 11", c.Revision())
		}
		want(t, c, "/k0", 302, "/newest", origin.Origin)
		for i := 1; i < 5; i++ {
			want(t, c, fmt.Sprint("/k", i), 302, "/new", origin.Origin)
		}
	})
}

func TestPagesThatAreAlwaysSlowStillArrive(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		c := openPaged(t, &pagedFeed{fakeOrigin: o, before: func(ctx context.Context, _ int64) error {
			select {
			case <-time.After(3 * pageTimeout):
			case <-ctx.Done():
			}
			return ctx.Err()
		}})
		putMany(o, 3, "/new")
		time.Sleep(time.Minute)
		if c.Revision() != 3 || c.Degraded() != "" {
			t.Errorf("at revision %d, and degraded by %q", c.Revision(), c.Degraded())
		}
	})
}

func TestARestoreBetweenPagesStartsTheFeedAnew(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		restored := false
		feed := &pagedFeed{fakeOrigin: o}
		feed.before = func(_ context.Context, after int64) error {
			if after == 1 && !restored {
				restored = true
				o.mu.Lock()
				defer o.mu.Unlock()
				o.epoch = "second"
				o.changed[origin.Key{Slug: "only-in-the-backup"}] = 1
				delete(o.changed, origin.Key{Slug: "k0"})
				return errDown
			}
			return nil
		}
		c := openPaged(t, feed)
		putMany(o, 3, "/new")
		time.Sleep(time.Minute)
		v := c.view.Load()
		if v.epoch != "second" || v.floors.rulesOut(c.hash(origin.Key{Slug: "only-in-the-backup"})) {
			t.Errorf("pages of two epochs were joined, into %q", v.epoch)
		}
	})
}

func TestRetriesBackOffAtRandomDespiteMessages(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		var mu sync.Mutex
		var attempts []time.Time
		c := openPaged(t, &pagedFeed{fakeOrigin: o, before: func(context.Context, int64) error {
			mu.Lock()
			defer mu.Unlock()
			attempts = append(attempts, time.Now())
			return errDown
		}})
		putMany(o, 1, "/new")
		for range 1000 {
			c.Notify()
			time.Sleep(10 * time.Millisecond)
		}
		mu.Lock()
		defer mu.Unlock()
		waits := map[time.Duration]bool{}
		for i := 3; i < len(attempts); i++ {
			wait := attempts[i].Sub(attempts[i-1])
			if wait < pollInterval/2 || wait > pollInterval {
				t.Fatalf("retry %d came after %s", i, wait)
			}
			waits[wait] = true
		}
		if len(waits) < 5 {
			t.Errorf("the waits hardly vary: %v", waits)
		}
	})
}
