// Package service is the origin's operations. Each is a method that takes its Caller, and holds every
// rule of access and of links. It knows no database and no protocol: httpapi and rpc only decode and encode.
package service

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

const (
	// Each purge makes every POP refetch a link, so they are limited.
	purgesPerSecond = 5
	purgeBurst      = 20

	// concurrentBackups leaves connections for the POPs: a backup holds one for as long as its reader takes.
	concurrentBackups = 2
	// concurrentLoads leaves time and connections for writes, however many POPs start at once.
	concurrentLoads = 2
	// concurrentCounts bounds the memory that stats take.
	concurrentCounts = 3
)

// DefaultHistory is how long replaced versions are kept, unless Options say otherwise.
const DefaultHistory = 90 * 24 * time.Hour

// Options configure a Service.
type Options struct {
	Store    store.Store
	Compiler *rules.Compiler
	// Regions has one Redis a region.
	Regions []rediscache.Store
	L2TTL   time.Duration
	// History is how long revisions, and the versions that they replaced, are kept.
	History time.Duration
	// Clicks is nil without a click store. ClickRetention is how long it keeps clicks, or 0 for ever.
	Clicks         clickstore.Store
	ClickRetention time.Duration
	// SlugLength is that of the slugs which the origin makes up, or 0 for DefaultSlugLength.
	SlugLength int
	// Token may read and write, ReadToken may only read, and POPToken is for POPs. Any may be "".
	Token, ReadToken, POPToken string
	// Tokens, unless nil, has more tokens.
	Tokens  *tokens.File
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service is an origin. Close it after use.
type Service struct {
	Options
	purges                      *rate.Limiter
	redisFailures               prometheus.Counter
	failureLog, clickFailureLog rate.Sometimes
	backups, loads              chan struct{}
	counts, linkCounts          chan struct{}
	turn                        turn
	regions                     []*region
	local                       *Local // nil unless a POP is in this process

	// life is the context of background work, which outlasts the request that began it.
	life            context.Context
	end, stopChores context.CancelFunc
	background      sync.WaitGroup
}

// New returns a Service.
func New(options Options) *Service {
	s := &Service{
		Options:         options,
		purges:          rate.NewLimiter(purgesPerSecond, purgeBurst),
		failureLog:      rate.Sometimes{Interval: 10 * time.Second},
		clickFailureLog: rate.Sometimes{Interval: 10 * time.Second},
		counts:          make(chan struct{}, concurrentCounts),
		linkCounts:      make(chan struct{}, concurrentCounts),
		backups:         make(chan struct{}, concurrentBackups),
		loads:           make(chan struct{}, concurrentLoads),
	}
	s.redisFailures = promauto.With(s.Metrics).NewCounter(prometheus.CounterOpts{
		Name: "turnout_origin_redis_failures_total", Help: "Writes that did not reach a region's Redis.",
	})
	s.turn.taken = make(chan struct{}, 1)
	s.History = cmp.Or(s.History, DefaultHistory)
	s.SlugLength = cmp.Or(s.SlugLength, DefaultSlugLength)
	s.life, s.end = context.WithCancel(context.Background())
	chores, stop := context.WithCancel(s.life)
	s.stopChores = stop
	s.background.Go(func() { s.prune(chores) })
	if s.Clicks != nil {
		s.background.Go(func() { s.tidyClicks(chores) })
	}
	for _, redis := range s.Regions {
		r := &region{Store: redis, wake: make(chan struct{}, 1)}
		s.regions = append(s.regions, r)
		s.background.Go(func() { s.keepCurrent(chores, r) })
	}
	return s
}

// Close waits for writes to Redis for as long as ctx allows.
func (s *Service) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, s.end)()
	s.stopChores()
	s.background.Wait()
	s.end()
}

func (s *Service) prune(ctx context.Context) {
	for {
		if err := s.Store.Prune(ctx, s.History); err != nil && ctx.Err() == nil {
			s.Log.Warn("the feed and the history could not be pruned", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(max(s.History/10, time.Second), time.Hour)):
		}
	}
}
