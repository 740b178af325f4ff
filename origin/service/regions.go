package service

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/origin/store"
)

const (
	// A writer waits for Redis for redisWait, and redisWaitPerLink for each link. Its write is safe by then.
	redisWait        = 250 * time.Millisecond
	redisWaitPerLink = 100 * time.Microsecond
	// repeatPause is the time between attempts on a Redis that fails.
	repeatPause = time.Second
	// copiedAtOnce is how many keys are held in memory on their way to Redis.
	copiedAtOnce = 1000
)

// region is a Redis, and the writes that have yet to reach it.
type region struct {
	rediscache.Store
	wake    chan struct{}
	failing atomic.Bool

	mu      sync.Mutex
	waiting *backlog
}

// backlog is all the changes after a place in the feed.
type backlog struct {
	from origin.Poll
	// tried is closed once they have been copied, or that has failed.
	tried chan struct{}
}

func (r *region) addBacklog(from origin.Poll) (tried <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting == nil {
		r.waiting = &backlog{from, make(chan struct{})}
	} else if from.Cursor < r.waiting.from.Cursor {
		r.waiting.from = from
	}
	select {
	case r.wake <- struct{}{}:
	default:
	}
	return r.waiting.tried
}

func (r *region) takeBacklog() *backlog {
	r.mu.Lock()
	defer r.mu.Unlock()
	waiting := r.waiting
	r.waiting = nil
	return waiting
}

// copyToRegions has the changes after a place in the feed put in each Redis, and waits a little for that.
func (s *Service) copyToRegions(from origin.Poll, links int) {
	var waits []<-chan struct{}
	for _, r := range s.regions {
		if tried := r.addBacklog(from); !r.failing.Load() {
			waits = append(waits, tried)
		}
	}
	patience := time.After(redisWait + time.Duration(links)*redisWaitPerLink)
	for _, tried := range waits {
		select {
		case <-tried:
		case <-patience:
			return
		}
	}
}

// keepCurrent copies a region's backlog until running ends. It repeats a failed copy, since a POP
// that starts while the origin is down has no way to tell that a record is outdated.
func (s *Service) keepCurrent(running context.Context, r *region) {
	defer s.copyBacklog(r)
	for {
		select {
		case <-running.Done():
			return
		case <-r.wake:
		}
		s.copyBacklog(r)
		if r.failing.Load() {
			select {
			case <-running.Done():
			case <-time.After(repeatPause):
			}
		}
	}
}

func (s *Service) copyBacklog(r *region) {
	waiting := r.takeBacklog()
	if waiting == nil {
		return
	}
	defer close(waiting.tried)
	reached, err := s.copyChanges(s.life, r, waiting.from)
	r.failing.Store(err != nil)
	if err == nil && reached == waiting.from {
		return
	}
	// A copy may have overwritten another origin's newer record, so the backlog ends only when nothing is new.
	r.addBacklog(reached)
	// A lost announcement needs no repeat, since POPs poll.
	if err != nil || r.Publish(s.life, reached.Cursor) != nil {
		s.redisFailures.Inc()
	}
}

// copyChanges copies the changes after a place in the feed, and returns the place that it reached.
func (s *Service) copyChanges(ctx context.Context, r *region, from origin.Poll) (origin.Poll, error) {
	// A Redis that still refuses writes is found out before the database is asked for anything large.
	if r.failing.Load() {
		if err := s.copyLinks(ctx, r, []origin.Change{{}}); err != nil {
			return from, err
		}
	}
	for poll := from; ; {
		page, err := s.Store.Changes(ctx, poll)
		if err != nil {
			return from, err
		}
		for changes := range slices.Chunk(page.Changes, copiedAtOnce) {
			if err := s.copyLinks(ctx, r, changes); err != nil {
				return from, err
			}
		}
		if page.Next == "" {
			return origin.Poll{Epoch: page.Epoch, Cursor: page.Head}, nil
		}
		poll.Next = page.Next
	}
}

func (s *Service) copyLinks(ctx context.Context, r *region, changes []origin.Change) error {
	keys := make([]origin.Key, len(changes))
	for i, change := range changes {
		keys[i] = change.Key
	}
	var records []rediscache.Record
	err := s.Store.Read(ctx, func(view store.Reader) error {
		snapshots, err := view.Snapshots(ctx, keys)
		for key, snapshot := range snapshots {
			records = append(records, rediscache.Record{Key: key, Snapshot: forPOPs(snapshot)})
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.Put(ctx, s.L2TTL, records...)
}
