package service

import (
	"context"
	"sync"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
)

// localWait is the most that a writer waits for the local POP. Its write is safe by then.
const localWait = 10 * time.Second

var localCaller = Caller{Name: "local", Access: tokens.POP}

// Local is the origin, as a POP in the same process reads it. It is the protocol of
// every POP without the network, and a write is answered only once this POP serves it.
type Local struct {
	POPSecrets
	service   *Service
	process   string
	abilities origin.Abilities

	mu     sync.Mutex
	notify func() // nil while the POP is not following
	cursor int64
	// polled is closed, and replaced, at each poll.
	polled chan struct{}
}

// Local returns the origin for a POP in this process. Call it at most once, before any write.
//
// The POP is listed as process. If that is the same after a crash, the new process
// takes the old one's place, and apply --wait does not wait for one that is gone.
func (s *Service) Local(process string) *Local {
	s.local = &Local{
		POPSecrets: s.Secrets(localCaller),
		service:    s,
		process:    process,
		abilities:  origin.AbilitiesOf(s.Compiler),
		polled:     make(chan struct{}),
	}
	return s.local
}

// OnWrite sets the function that makes the POP poll.
func (l *Local) OnWrite(notify func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.notify = notify
	notify() // there may have been a write already
}

// GetLink implements origin.Source.
func (l *Local) GetLink(ctx context.Context, key origin.Key) (origin.Snapshot, error) {
	return l.service.Lookup(ctx, localCaller, key)
}

// Load implements origin.Loader.
func (l *Local) Load(ctx context.Context, batch origin.Batch) ([]origin.Snapshot, error) {
	return l.service.Load(ctx, localCaller, batch.Keys)
}

// Changes implements origin.Feed.
func (l *Local) Changes(ctx context.Context, poll origin.Poll) (origin.Page, error) {
	poll.Process = l.process
	page, err := l.service.Poll(ctx, localCaller, poll, l.abilities)
	l.mu.Lock()
	defer l.mu.Unlock()
	if poll.Leaving {
		l.notify = nil
	} else if err == nil && poll.Epoch == page.Epoch {
		l.cursor = poll.Cursor
	}
	close(l.polled)
	l.polled = make(chan struct{})
	return page, err
}

// await returns once the POP serves a revision. Without a POP it returns at once.
func (l *Local) await(ctx context.Context, revision int64) {
	if l == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, localWait)
	defer cancel()
	for {
		polled, behind := l.wakeIfBehind(revision)
		if !behind {
			return
		}
		select {
		case <-polled:
		case <-ctx.Done():
			return
		}
	}
}

func (l *Local) wakeIfBehind(revision int64) (polled <-chan struct{}, behind bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.notify == nil || l.cursor >= revision {
		return nil, false
	}
	l.notify()
	return l.polled, true
}

// HasVisits implements origin.Visits.
func (l *Local) HasVisits(ctx context.Context, domain, slug string) (bool, error) {
	return l.service.Visit(ctx, localCaller, store.ID{Domain: domain, Slug: slug}, false)
}

// SpendVisit implements origin.Visits.
func (l *Local) SpendVisit(ctx context.Context, domain, slug string) (bool, error) {
	return l.service.Visit(ctx, localCaller, store.ID{Domain: domain, Slug: slug}, true)
}

// StoreClicks implements origin.ClickSink.
func (l *Local) StoreClicks(ctx context.Context, lines []byte) (rejected int, err error) {
	return l.service.StoreClicks(ctx, localCaller, lines)
}
