// Package service is the origin: gRPC for POPs and the HTTP API, on one port.
package service

import (
	"cmp"
	"context"
	_ "embed"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/origin/internal/pb"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/stored"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

//go:embed openapi.yaml
var openAPI []byte

const (
	// Each purge makes every POP refetch a link, so they are limited.
	purgesPerSecond = 5
	purgeBurst      = 20

	// concurrentBackups leaves connections for the POPs: a backup holds one for as long as its reader takes.
	concurrentBackups = 2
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
	// Token may do anything, and ReadToken may only read. Either may be "".
	Token, ReadToken string
	// Tokens, unless nil, has more tokens.
	Tokens *tokens.File
	// Check, unless nil, finds the warnings about a link that the API writes.
	Check   func(*linkfile.Set) []linkfile.Diagnostic
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service is an origin. Call Serve once.
type Service struct {
	Options
	mux        *http.ServeMux
	purges     *rate.Limiter
	metrics    *metrics
	failureLog rate.Sometimes
	backups    chan struct{}
	turn       turn
	regions    []*region
	local      *Local // nil unless a POP is in this process
	// needs is what a link can ask of a POP, as far as this origin knows.
	needs []stored.Need

	// life is the context of background work, which outlasts the request that began it.
	life            context.Context
	end, stopChores context.CancelFunc
	background      sync.WaitGroup
}

// New returns a Service.
func New(options Options) *Service {
	s := &Service{
		Options: options, mux: http.NewServeMux(), purges: rate.NewLimiter(purgesPerSecond, purgeBurst),
		metrics: newMetrics(options.Metrics), failureLog: rate.Sometimes{Interval: 10 * time.Second},
		backups: make(chan struct{}, concurrentBackups), needs: stored.Needs(options.Compiler),
	}
	s.turn.taken = make(chan struct{}, 1)
	s.History = cmp.Or(s.History, DefaultHistory)
	s.life, s.end = context.WithCancel(context.Background())
	for _, r := range s.routes() {
		s.mux.Handle(r.pattern, s.metrics.instrument(r.pattern, s.serve(r)))
	}
	s.mux.Handle(pb.GetLinkProcedure, s.getLinkHandler())
	s.mux.Handle(pb.ChangesProcedure, s.changesHandler())
	s.mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI)
	})
	chores, stop := context.WithCancel(s.life)
	s.stopChores = stop
	s.background.Go(func() { s.prune(chores) })
	for _, redis := range s.Regions {
		r := &region{Store: redis, wake: make(chan struct{}, 1)}
		s.regions = append(s.regions, r)
		s.background.Go(func() { s.keepCurrent(chores, r) })
	}
	return s
}

// rootSlug stands for the slug "/", which ServeMux takes for a trailing slash
// even when it is percent-encoded. No slug holds a control character.
const rootSlug = "\x00"

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.Replace(r.URL.EscapedPath(), "%2f", "%2F", 1)
	rest, found := strings.CutPrefix(path, "/v1/links/%2F")
	if found && (rest == "" || rest[0] == '/') {
		r.URL.Path = "/v1/links/" + rootSlug + rest
		r.URL.RawPath = ""
	}
	s.mux.ServeHTTP(w, r)
}

// close waits for writes to Redis for as long as ctx allows.
func (s *Service) close(ctx context.Context) {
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
