package cache

import (
	"context"
	"errors"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

// How the feed keeps both tiers from serving an old link.
//
// Every write at the origin gets the next revision. Every entry, in L1 or Redis,
// carries asOf: the origin's newest revision when the entry was read there. The
// feed names each changed key, and the process remembers the revision of that
// change as the key's floor. An entry whose asOf is below its floor is a miss.
//
// It would be simpler to delete an entry when its key changes, but that loses a
// race. Say that /app goes to the old site at revision 7:
//
//  1. Request A misses in both tiers and asks the origin. The answer, "the old
//     site, as of 7", is held up in the network.
//  2. Someone points /app at the new site. That is revision 8.
//  3. The process polls and learns that /app changed. It has no entry to delete.
//     It reports cursor 8, and apply --wait tells its user that the change is live.
//  4. A's answer arrives, and is stored in L1 and in Redis.
//  5. Request B finds that entry, and goes to the old site. So does everyone else
//     in the region, until the entry expires.
//
// With floors, step 3 sets the floor of /app to 8. Step 4 still stores the old
// link, and A may use it, since A began before step 3. But B sees 7 < 8, in L1 and
// again in Redis, and asks the origin. Two details complete this:
//
//   - poll raises the floors before it publishes the new cursor, so no request
//     sees cursor 8 without the floor of 8.
//   - If B comes between steps 3 and 4, it must not wait for A's call and share the
//     answer. So fetch shares a call only among requests that see the same floor.
//
// Floors work only while revisions go up. Say that the database is now restored
// to revision 5, and /app is changed again, as revision 6. An entry as of 8 would
// pass that floor, although its link no longer exists. So the origin also has an
// epoch, a name that changes with every restore, and revisions are compared only
// within one epoch. When poll sees a new one, it starts with empty floors, reads
// the feed from its beginning, and adds one to epochGeneration. From then on every
// older entry is a miss: in L1 by its generation, and in Redis by its epoch.
//
// The links that a process holds are loaded before their floors rise, and those of a new epoch
// before it begins. So the origin may vanish at any moment, and each key has a link that can be served.

const (
	pollInterval = time.Second
	// pollGap joins a burst of messages into one poll.
	pollGap = 5 * time.Millisecond
)

// What set off an invalidation.
const (
	sourcePoll   = "poll"
	sourcePubSub = "pubsub"
	sourceEpoch  = "epoch"
)

// Notify says that the origin has a change, as a message from Redis does. It only
// brings the next poll forward, so a false or lost message does no harm.
func (c *Cache) Notify() {
	c.notified.Store(true)
	c.wakeFeed()
}

func (c *Cache) wakeFeed() { signal(c.wake) }

// signal wakes the goroutine that waits on a channel, now or when it next looks.
func signal(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// follow polls the feed until Close.
func (c *Cache) follow() {
	for {
		if c.feedDown.Load() {
			c.pause(c.retry.wait) // no message from Redis cuts this short
		} else {
			c.pause(pollGap)
			select {
			case <-c.life.Done():
			case <-c.wake:
			case <-time.After(pollInterval):
			}
		}
		if c.life.Err() != nil {
			return
		}
		source := sourcePoll
		if c.notified.Swap(false) {
			source = sourcePubSub
		}
		_ = c.catchUp(c.life, source) // it logs its failure
	}
}

// catchUp polls until nothing is new. The origin learns a cursor from the poll
// after the one that reached it, so that last poll is what apply --wait waits for.
func (c *Cache) catchUp(ctx context.Context, source string) error {
	for range 3 {
		before := c.view.Load()
		after, err := c.poll(ctx, before, source)
		if err != nil {
			c.noteFeed(ctx, err)
			return err
		}
		if after.epochGeneration == before.epochGeneration && after.cursor == before.cursor {
			return nil
		}
	}
	c.wakeFeed()
	return nil
}

// noteFeed records whether the origin answers, and logs when that changes.
func (c *Cache) noteFeed(ctx context.Context, err error) {
	refused := errors.Is(err, origin.ErrRefused)
	wasDown := c.feedDown.Swap(err != nil)
	wasRefused := c.refused.Swap(refused)
	empty := errors.Is(err, errEmptyOrigin)
	wasEmpty := c.emptyOrigin.Swap(empty)
	switch {
	case refused && !wasRefused || empty && !wasEmpty:
		c.options.Log.Error("no changes will arrive", "error", err)
	case err != nil && !wasDown && ctx.Err() == nil:
		c.options.Log.Warn("the origin cannot be reached; serving cached links", "error", err)
	case err == nil && wasDown:
		c.options.Log.Info("the origin is back", "revision", c.metrics.head.Load())
	}
}

// poll reads every page after the cursor, loads the links, and only then moves it.
func (c *Cache) poll(ctx context.Context, before *view, source string) (*view, error) {
	read, err := c.readPages(ctx, before)
	if err != nil {
		return nil, err
	}
	c.noteFeed(ctx, nil)
	afresh := c.startOver || read.last.Epoch != before.epoch
	if !afresh && read.base > before.cursor && c.options.HoldAll {
		c.startOver = true // the feed has left changes out, so every link must be loaded again
		return c.poll(ctx, before, source)
	}
	after := c.viewAfter(before, &read, afresh)
	job := loadJob{view: after, base: read.base, marked: read.marked, others: read.others}
	// The first poll has no older links to serve meanwhile, so it does not wait.
	if before.epoch != "" {
		c.startOver = afresh // if the load fails, L1 is left with entries of a generation that never began
		if job, err = c.loadWhileReporting(ctx, job, c.report(before)); err != nil {
			c.retry.failed(0)
			return nil, err
		}
		c.startOver = false
	}
	// Floors go up before the cursor does: whoever sees the new cursor sees them.
	after.floors.raise(read.changes, read.base, !read.partial)
	c.view.Store(after)
	c.dropOutdated(before, after, &read, source)
	c.backlog.add(job, c.l1.mostEntries())
	if read.last.HasDomains {
		signal(c.domainsChanged)
	}
	return after, nil
}

func (c *Cache) viewAfter(before *view, read *pages, afresh bool) *view {
	after := *before
	after.epoch = read.last.Epoch
	after.cursor = read.last.Head
	after.polledAt = read.askedAt
	if afresh {
		c.generations++
		after.epochGeneration = c.generations
		after.floors = newFloors()
		after.floors.whole = true
		after.domains = map[string]bool{}
	}
	if read.last.HasDomains {
		after.domains = setOf(read.last.Domains)
	}
	return &after
}

// dropOutdated frees the room of the links that a poll has found to be gone.
func (c *Cache) dropOutdated(before, after *view, read *pages, source string) {
	if after.epochGeneration == before.epochGeneration {
		c.metrics.invalidations.WithLabelValues(source).Add(float64(len(read.changes)))
		for _, change := range read.changes {
			if last, _ := after.floors.of(change.hash); change.last.deleted() && change.last.revision() == last {
				c.l1.drop(change.hash)
			}
		}
		return
	}
	c.l1.dropBefore(after.epochGeneration)
	if before.epoch != "" {
		c.metrics.invalidations.WithLabelValues(sourceEpoch).Inc()
		c.options.Log.Warn("the origin's epoch has changed, as after a restore; the links from before are dropped")
	}
}
