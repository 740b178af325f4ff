// Package rediscache is the second cache tier: a region's Redis, shared by its POPs.
// Nothing read from it is trusted until the reader has checked its revision.
package rediscache

import (
	"context"
	"crypto/x509"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/origin"
)

const (
	// After this many failures in a row, Redis is left alone for a while, so that
	// a silent one does not add its timeout to every miss.
	breakerFailures = 3
	breakerPause    = 500 * time.Millisecond

	pipelineRecords = 500
)

// Store is one region's Redis: standalone, Cluster or Sentinel.
//
// It is an interface to keep go-redis's types from the packages that use it.
// Each of those otherwise takes seconds longer to compile.
type Store interface {
	// Get returns a key's record. Anything else under the key is a miss.
	Get(ctx context.Context, key origin.Key) (record Record, found bool, err error)
	// Put stores records for up to ttl. Each lives a little less, at random, so
	// that the links of one bulk write do not all expire together.
	Put(ctx context.Context, ttl time.Duration, records ...Record) error
	// PutDomains stores the domains in use, for processes that start while the origin is down.
	PutDomains(ctx context.Context, ttl time.Duration, domains []string) error
	// Domains returns what PutDomains stored.
	Domains(ctx context.Context) (domains []string, found bool)
	// HasDomains reports whether Redis still holds what PutDomains stored, without fetching it.
	HasDomains(ctx context.Context) (bool, error)
	// Publish tells the region's POPs that there is a new revision.
	Publish(ctx context.Context, revision int64) error
	// Listen subscribes until ctx ends, and again whenever the subscription fails.
	Listen(ctx context.Context, l Listener)
	// Close closes the connections.
	Close() error
}

type store struct {
	client   redis.UniversalClient
	timeout  time.Duration
	breaker  *gobreaker.CircuitBreaker[struct{}]
	log      *slog.Logger
	complain rate.Sometimes
}

// Open returns a Store whose every call takes at most timeout. It does not
// connect yet. roots, unless nil, replaces the system's for rediss://.
func Open(address string, roots *x509.CertPool, timeout time.Duration, log *slog.Logger) (Store, error) {
	client, err := connect(address, roots, timeout)
	if err != nil {
		return nil, err
	}
	return &store{
		client: client, timeout: timeout, log: log, complain: rate.Sometimes{Interval: 30 * time.Second},
		breaker: gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
			Timeout:     breakerPause,
			ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= breakerFailures },
		}),
	}, nil
}

func (s *store) Close() error { return s.client.Close() }

func (s *store) call(ctx context.Context, command func(context.Context) error) error {
	_, err := s.breaker.Execute(func() (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, s.timeout)
		defer cancel()
		return struct{}{}, command(ctx)
	})
	if err != nil && ctx.Err() == nil {
		problem := "Redis is not answering"
		if _, answered := errors.AsType[redis.Error](err); answered {
			problem = "Redis refuses a command"
		}
		s.complain.Do(func() { s.log.Warn(problem+"; going on without it", "error", err) })
	}
	return err
}

func (s *store) Get(ctx context.Context, key origin.Key) (record Record, found bool, err error) {
	err = s.call(ctx, func(ctx context.Context) error {
		value, err := s.client.Get(ctx, redisKey(key)).Bytes()
		if errors.Is(err, redis.Nil) || redis.HasErrorPrefix(err, "WRONGTYPE") {
			return nil
		}
		record, found = decode(key, value)
		return err
	})
	return record, found, err
}

func (s *store) Put(ctx context.Context, ttl time.Duration, records ...Record) error {
	for chunk := range slices.Chunk(records, pipelineRecords) {
		err := s.call(ctx, func(ctx context.Context) error {
			pipe := s.client.Pipeline()
			for _, record := range chunk {
				life := max(ttl-rand.N(ttl/10+1), time.Millisecond) //nolint:gosec // only jitter
				record.Expires = time.Now().Add(life)
				value, err := record.encode()
				if err != nil {
					return err
				}
				pipe.Set(ctx, redisKey(record.Key), value, life)
			}
			_, err := pipe.Exec(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// domainsKey is no link's, since no domain is "*".
var domainsKey = origin.Key{Domain: "*", Slug: "domains"}

func (s *store) PutDomains(ctx context.Context, ttl time.Duration, domains []string) error {
	record := Record{Key: domainsKey}
	for _, domain := range domains {
		record.Links = append(record.Links, origin.Stored{Slug: domain})
	}
	return s.Put(ctx, ttl, record)
}

func (s *store) HasDomains(ctx context.Context) (held bool, err error) {
	err = s.call(ctx, func(ctx context.Context) error {
		count, err := s.client.Exists(ctx, redisKey(domainsKey)).Result()
		held = count > 0
		return err
	})
	return held, err
}

func (s *store) Domains(ctx context.Context) (domains []string, found bool) {
	record, found, _ := s.Get(ctx, domainsKey) // a failure is logged, and is as good as a miss
	for _, link := range record.Links {
		domains = append(domains, link.Slug)
	}
	return domains, found
}
