package cache

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/rules"
)

const (
	// originTimeout bounds a call to the origin, and its wait for a slot.
	originTimeout = 2 * time.Second
	originCalls   = 32
	refreshes     = 8
	redisWrites   = 64
	// absenceTTL keeps a scan from filling Redis for a day.
	absenceTTL = time.Minute
)

// otherEpoch is the generation of an entry that cannot be cached, since the process does not follow its epoch yet.
const otherEpoch = -1

var errBusy = errors.New("too many calls to the origin are waiting")

// loadRequest is a request to load one key from Redis or the origin.
type loadRequest struct {
	key      origin.Key
	known    *view
	previous *entry // its compiled links are reused if the source is the same
	admit    bool   // store the result in L1
	// A refresh sets skipL1, and skipL2 as well if the record in Redis is about to expire.
	skipL1, skipL2 bool
	// originErr, if set, is the answer in place of asking the origin.
	originErr error
}

type loadResult struct {
	entry *entry
	tier  origin.Tier
	err   error
}

// fetch loads a key, once for all the callers that ask for it at the same time.
// Callers share a load only if they see the same floor: one that began before a
// change was known may return the old link.
func (c *Cache) fetch(f loadRequest) loadResult {
	hash := c.hash(f.key)
	floor, _ := f.known.floors.of(hash)
	name := fmt.Sprint(f.known.epochGeneration, floor, f.admit, f.skipL1, f.skipL2, f.originErr != nil,
		f.key.Domain+"/"+f.key.Slug)
	result, _, _ := c.flights.Do(name, func() (any, error) {
		began := c.options.Now()
		if !f.skipL1 {
			// Another load may have filled L1 since this request looked there.
			if e, _ := c.fromL1(f.key, hash, f.known, began.UnixNano()); e != nil && e.asOf >= floor {
				return loadResult{entry: e, tier: origin.L1}, nil
			}
		}
		result := c.fromRedis(f, floor, began)
		if result.entry == nil {
			result = c.fromOrigin(f, floor, began)
		}
		return result, nil
	})
	return result.(loadResult)
}

func (c *Cache) fromRedis(f loadRequest, floor int64, began time.Time) loadResult {
	if c.l2 == nil || f.skipL2 || began.UnixNano()-f.known.polledAt > int64(c.options.MaxStale) {
		return loadResult{}
	}
	record, found, err := c.l2.Get(c.life, f.key)
	if err != nil {
		c.metrics.l2Errors.Inc()
	}
	// Refuse a record from another epoch, or from before the key's last change.
	// Refuse one from beyond the cursor too: if its revision were wrong, it would
	// stay above every later floor. Before the first poll, any record is accepted.
	if v := f.known; v.epoch != "" &&
		(record.Epoch != v.epoch || record.AsOf < floor || record.AsOf > c.view.Load().cursor) {
		found = false
	}
	var e *entry
	if found {
		e = c.compile(f.key, record.Snapshot, f.known.epochGeneration, f.previous)
	}
	if e == nil || e.broken != nil {
		c.metrics.l2Misses.Inc()
		return loadResult{}
	}
	c.metrics.l2Hits.Inc()
	c.admit(f, c.setExpiry(e, began))
	// This process next reads Redis when its L1 entry expires. If the record would
	// be due for a refresh by then, refresh it now.
	if (!e.absent() || e.keptAsLink.Load()) && refreshDue(e.expires, record.Expires.UnixNano(), int64(record.Delta)) &&
		f.admit {
		c.refresh(e, true)
	}
	return loadResult{entry: e, tier: origin.L2}
}

func (c *Cache) fromOrigin(f loadRequest, floor int64, began time.Time) loadResult {
	var snapshot origin.Snapshot
	err := f.originErr
	if err == nil {
		snapshot, err = c.callOrigin(f.key)
	}
	if err == nil && snapshot.AsOf == 0 && f.known.cursor > 0 {
		err = errEmptyOrigin
	}
	if err == nil && snapshot.Epoch == f.known.epoch && snapshot.AsOf < floor {
		err = errors.New("the origin answered from before a change that it has announced")
	}
	if err != nil {
		return loadResult{tier: origin.Origin, err: err}
	}
	e := c.setExpiry(c.compile(f.key, snapshot, f.known.epochGeneration, f.previous), began)
	if snapshot.Epoch == f.known.epoch {
		c.admit(f, e)
		c.writeToRedis(e, snapshot)
	} else {
		// Revisions of different epochs cannot be compared, so the entry answers
		// this request and is not cached.
		e.epochGeneration = otherEpoch
		c.wakeFeed()
	}
	return loadResult{entry: e, tier: origin.Origin}
}

func (c *Cache) admit(f loadRequest, e *entry) {
	if f.key.Slug == rules.NotFoundSlug || f.key.Slug == rules.PatternsKey {
		e.keptAsLink.Store(true) // every 404 needs it
	}
	if f.admit {
		c.l1.put(e)
	}
}

// writeToRedis writes an entry to Redis in the background, if it can.
func (c *Cache) writeToRedis(e *entry, snapshot origin.Snapshot) {
	if c.l2 == nil {
		return
	}
	c.spawn(c.writeSlots, func() {
		// A slow answer must not replace the newer record that the origin has written:
		// a process that starts during an outage could not tell that it is outdated.
		if !c.view.Load().current(e) {
			return
		}
		ttl := c.options.L2TTL
		if e.absent() && !e.keptAsLink.Load() {
			ttl = min(ttl, absenceTTL)
		}
		if c.l2.Put(c.life, ttl, rediscache.Record{Key: e.key, Snapshot: snapshot, Delta: time.Duration(e.delta)}) != nil {
			c.metrics.l2Errors.Inc()
		}
	})
}

// newOriginBreaker makes misses fail at once while the origin is silent.
func newOriginBreaker() *gobreaker.CircuitBreaker[origin.Snapshot] {
	return gobreaker.NewCircuitBreaker[origin.Snapshot](gobreaker.Settings{
		Timeout: 250 * time.Millisecond, MaxRequests: 1,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= 5 },
	})
}

func (c *Cache) callOrigin(key origin.Key) (origin.Snapshot, error) {
	waiting := time.NewTimer(originTimeout)
	defer waiting.Stop()
	select {
	case c.originSlots <- struct{}{}:
		defer func() { <-c.originSlots }()
	case <-waiting.C:
		return origin.Snapshot{}, errBusy
	}
	call := func() (origin.Snapshot, error) {
		ctx, cancel := context.WithTimeout(c.life, originTimeout)
		defer cancel()
		c.metrics.originRequests.Inc()
		snapshot, err := c.options.Source.GetLink(ctx, key)
		if err != nil {
			c.metrics.originErrors.Inc()
		}
		return snapshot, err
	}
	if !c.feedDown.Load() {
		return call() // the last poll worked, so do not wait for the breaker to close
	}
	return c.breaker.Execute(call)
}

// refresh renews an entry in the background, once, while it goes on being served.
func (c *Cache) refresh(e *entry, skipL2 bool) {
	if c.feedDown.Load() || !e.refreshing.CompareAndSwap(false, true) {
		return
	}
	started := c.spawn(c.refreshSlots, func() {
		defer e.refreshing.Store(false)
		c.metrics.refreshes.Inc()
		request := loadRequest{key: e.key, known: c.view.Load(), previous: e, admit: true, skipL1: true, skipL2: skipL2}
		if result := c.fetch(request); result.err != nil || result.entry.epochGeneration == otherEpoch {
			c.pause(retryInterval) // holding the slot slows the retries
		}
	})
	if !started {
		e.refreshing.Store(false)
	}
}

func (c *Cache) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-c.life.Done():
	}
}
