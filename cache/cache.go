// Package cache serves links from an origin through two tiers: compiled links in
// memory (L1), and their source in Redis (L2).
//
// Neither tier is trusted to be current. The process follows the origin's feed
// of changes, and checks each entry against it when the entry is read. Once the
// process has applied revision R, no later lookup returns a version of a link
// that was superseded at or before R.
package cache

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sony/gobreaker/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/rules"
)

// Options configure a Cache. Source, Loader, Feed and Compiler are required.
type Options struct {
	Source   origin.Source
	Loader   origin.Loader
	Feed     origin.Feed
	Compiler *rules.Compiler
	POP      string

	// HoldAll loads every link that fits in L1, and not only those that are marked for it.
	HoldAll bool

	// Redis is a URL, or "" to do without L2. RedisRoots, unless nil, replaces
	// the system's certificates for it.
	Redis      string
	RedisRoots *x509.CertPool

	// L1Size is in bytes of the process's memory.
	L1Size int64
	// L1TTL and L2TTL are when an entry is refreshed. They are a
	// safety net: changes arrive by the feed.
	L1TTL, L2TTL time.Duration
	// MaxStale is how long entries are served after the feed was last heard.
	MaxStale time.Duration

	Log     *slog.Logger
	Metrics prometheus.Registerer
	// Now must be the clock that sets each Request's Now.
	Now func() time.Time
}

// Defaults returns the sizes and times that stand in for zero ones.
func Defaults() Options {
	return Options{L1Size: 256 << 20, L1TTL: time.Minute, L2TTL: 24 * time.Hour, MaxStale: 24 * time.Hour}
}

// redisTimeout is the most that a slow Redis adds to a miss.
const redisTimeout = 100 * time.Millisecond

// Cache is the links of an origin. It is safe for concurrent use.
type Cache struct {
	options Options
	process string
	seed    maphash.Seed
	metrics *metrics

	view atomic.Pointer[view]
	l1   *l1
	l2   rediscache.Store // nil without Redis

	lookups sync.Pool
	flights singleflight.Group
	// Each of these has a slot for every job that may run at once: calls to the
	// origin, refreshes, and writes to Redis.
	originSlots, refreshSlots, writeSlots chan struct{}
	breaker                               *gobreaker.CircuitBreaker[origin.Snapshot]
	absenceLimit                          *rate.Limiter

	notified, feedDown, refused, emptyOrigin, subscribed atomic.Bool
	wake, domainsChanged                                 chan struct{}

	// Only the goroutine that follows the feed uses these.
	unapplied pages
	retry     backoff
	// generations counts the times that the process has begun to load an epoch.
	generations int
	// startOver is set while L1 cannot be brought up to date by the changes after the cursor.
	// Polls then name no epoch, which gets them the feed from its beginning.
	startOver bool

	backlog backlog
	// starting lasts until the first load is over, which calls endStart.
	starting context.Context
	endStart context.CancelFunc

	// life is the context of background and shared work. It ends at Close, so that
	// one cancelled request does not fail the others that wait for the same load.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
}

var _ origin.Links = (*Cache)(nil)

// Open replays the origin's feed and then follows it, until Close. If the origin
// is down, the Cache starts degraded, and serves what Redis holds. It fails on origin.ErrRefused.
func Open(ctx context.Context, options Options) (*Cache, error) {
	c, err := newCache(options)
	if err != nil {
		return nil, err
	}
	if err := c.catchUp(ctx, sourcePoll); errors.Is(err, origin.ErrRefused) {
		return nil, errors.Join(err, c.release())
	}
	if c.feedDown.Load() {
		c.endStart()
	}
	c.background.Go(c.follow)
	c.background.Go(c.loadBacklog)
	if c.l2 != nil {
		c.borrowDomains(ctx)
		c.background.Go(c.shareDomains)
		listener := rediscache.Listener{Process: c.process, Changed: c.Notify, Healthy: c.subscribed.Store}
		c.background.Go(func() { c.l2.Listen(c.life, listener) })
	}
	select {
	case <-c.starting.Done():
	case <-time.After(startWait):
	}
	return c, nil
}

func newCache(o Options) (*Cache, error) {
	d := Defaults()
	o.L1Size = cmp.Or(o.L1Size, d.L1Size)
	o.L1TTL = cmp.Or(o.L1TTL, d.L1TTL)
	o.L2TTL = cmp.Or(o.L2TTL, d.L2TTL)
	o.MaxStale = cmp.Or(o.MaxStale, d.MaxStale)
	o.Log = cmp.Or(o.Log, slog.Default())
	if o.Now == nil {
		o.Now = time.Now
	}
	c := &Cache{
		options:        o,
		process:        strings.ToLower(rand.Text()[:10]),
		seed:           maphash.MakeSeed(),
		wake:           make(chan struct{}, 1),
		domainsChanged: make(chan struct{}, 1),
		backlog:        backlog{added: make(chan struct{}, 1)},
		originSlots:    make(chan struct{}, originCalls),
		refreshSlots:   make(chan struct{}, refreshes),
		writeSlots:     make(chan struct{}, redisWrites),
		breaker:        newOriginBreaker(),
		absenceLimit:   rate.NewLimiter(absencesPerSecond, absencesPerSecond),
	}
	var err error
	if o.Redis != "" {
		if c.l2, err = rediscache.Open(o.Redis, o.RedisRoots, redisTimeout, o.Log); err != nil {
			return nil, fmt.Errorf("redis: %w", err)
		}
	}
	if c.l1, err = newL1(o.L1Size); err != nil {
		return nil, err
	}
	c.life, c.end = context.WithCancel(context.Background())
	c.starting, c.endStart = context.WithTimeout(c.life, longestStart)
	c.lookups.New = func() any { return &lookup{Cache: c} }
	c.view.Store(&view{floors: newFloors(), polledAt: o.Now().UnixNano()})
	c.metrics = newMetrics(c)
	return c, nil
}

// Decide implements origin.Links.
func (c *Cache) Decide(e *rules.Evaluator, r *rules.Request) (rules.Decision, origin.Tier) {
	l := c.lookups.Get().(*lookup)
	decision := l.decide(e, r, c.options.HoldAll)
	tier := l.tier
	// A link that was made since the last poll should not be a 404, if the origin is there to say so.
	if l.trustedFeed && isNotFound(&decision) && !c.feedDown.Load() {
		decision = l.decide(e, r, false)
		tier = max(tier, l.tier)
		if l.failure != nil {
			decision = l.decide(e, r, true)
		}
	}
	c.lookups.Put(l)
	if tier == origin.L1 {
		c.metrics.l1Hits.Inc()
	} else {
		c.metrics.l1Misses.Inc()
	}
	return decision, tier
}

func isNotFound(d *rules.Decision) bool {
	return d.Err == nil && (d.Link == nil || d.Link.Slug() == rules.NotFoundSlug)
}

// Loading reports whether the process has yet to load its links for the first time.
func (c *Cache) Loading() bool { return c.starting.Err() == nil }

// KnowsDomains is false until the origin or Redis has said which domains have links.
func (c *Cache) KnowsDomains() bool { return c.view.Load().domains != nil }

// HasDomain implements origin.Links.
func (c *Cache) HasDomain(domain string) bool { return c.view.Load().domains[domain] }

// Revision returns the origin's revision that this process has applied.
func (c *Cache) Revision() int64 { return c.view.Load().cursor }

// Degraded says what is wrong, or returns "".
func (c *Cache) Degraded() string {
	var faults []string
	if v := c.view.Load(); v.epoch == "" {
		faults = append(faults, "the origin has not been reached yet")
	} else if c.feedDown.Load() {
		faults = append(faults, fmt.Sprintf("the origin was last reached %s ago", c.sinceLastPoll().Round(time.Second)))
	}
	if c.refused.Load() {
		faults = append(faults, origin.ErrRefused.Error())
	}
	if c.emptyOrigin.Load() {
		faults = append(faults, errEmptyOrigin.Error())
	}
	if c.l2 != nil && !c.subscribed.Load() {
		faults = append(faults, "no messages from Redis")
	}
	return strings.Join(faults, "; ")
}

func (c *Cache) sinceLastPoll() time.Duration {
	return time.Duration(c.options.Now().UnixNano() - c.view.Load().polledAt)
}

// Close tells the origin that this process has left. No Decide may be running.
func (c *Cache) Close(ctx context.Context) error {
	c.end()
	c.background.Wait()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	// If this fails, the origin lists the process as unreachable instead.
	_, _ = c.options.Feed.Changes(ctx, origin.Poll{Process: c.process, POP: c.options.POP, Leaving: true})
	return c.release()
}

func (c *Cache) release() error {
	c.end()
	c.background.Wait()
	c.l1.close()
	if c.l2 != nil {
		return c.l2.Close()
	}
	return nil
}

func (c *Cache) hash(key origin.Key) uint64 { return maphash.Comparable(c.seed, key) }

// spawn runs job in the background if a slot is free, and reports whether it does.
func (c *Cache) spawn(slots chan struct{}, job func()) bool {
	select {
	case slots <- struct{}{}:
	default:
		return false
	}
	c.background.Go(func() {
		defer func() { <-slots }()
		job()
	})
	return true
}
