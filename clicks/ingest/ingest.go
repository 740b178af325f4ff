// Package ingest moves clicks from Kafka to ClickHouse.
//
// An offset is committed only after its record is stored, so a failure can bring
// a click again but not lose it, and the table counts each click once.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/kafkaclient"
	"github.com/turnout-edge/turnout/clicks/quality"
)

const (
	attemptTimeout = time.Minute
	retryDelay     = time.Second
	probeInterval  = 5 * time.Second
	expiryInterval = time.Hour
)

// Options configure an Ingester.
type Options struct {
	Kafka      *kafkaclient.Target
	Group      string
	ClickHouse *clickhouse.Client
	Marker     quality.Marker
	// Retention is how long clicks are kept; 0 is for ever.
	Retention time.Duration
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Ingester is one member of the consumer group.
type Ingester struct {
	Options
	metrics                             *metrics
	migrated, clickHouseDown, kafkaDown atomic.Bool
}

// New returns an Ingester that has yet to connect.
func New(options Options) *Ingester {
	return &Ingester{Options: options, metrics: newMetrics(options.Metrics)}
}

// Readiness fails only until the tables are in place. After that it stays ready, and names any
// server that is down, because a restart would not help.
func (in *Ingester) Readiness() (state string, ready bool) {
	switch {
	case !in.migrated.Load():
		return "waiting for ClickHouse", false
	case in.clickHouseDown.Load():
		return "degraded: ClickHouse is not taking clicks", true
	case in.kafkaDown.Load():
		return "degraded: Kafka or its topic cannot be reached", true
	}
	return "ready", true
}

// Run ingests until ctx ends. It waits out any outage, and fails only where
// ClickHouse turns it away at the start.
func (in *Ingester) Run(ctx context.Context) error {
	var refusal error
	migrated := in.retry(ctx, func(ctx context.Context) error {
		err := clickhouse.Migrate(ctx, in.ClickHouse)
		if clickhouse.Denied(err) || errors.Is(err, clickhouse.ErrNewerSchema) {
			refusal = err
			return nil // trying again would not help
		}
		return err
	})
	if !migrated || refusal != nil {
		return refusal
	}
	if in.Retention > 0 {
		defer repeat(ctx, expiryInterval, in.expire)()
	}
	for ctx.Err() == nil {
		if err := in.consume(ctx); err != nil {
			return err
		}
	}
	return nil
}

// consume joins the consumer group and stores clicks until ctx ends or the topic is deleted.
func (in *Ingester) consume(ctx context.Context) error {
	consumer, err := in.join()
	if err != nil {
		return err
	}
	defer consumer.leave()
	in.migrated.Store(true)

	defer repeat(ctx, probeInterval, func(ctx context.Context) { in.probe(ctx, consumer) })()
	for ctx.Err() == nil && !consumer.topicDeleted {
		// A batch that a stop cuts short is left uncommitted, for the next member.
		if records := consumer.poll(ctx); len(records) > 0 && in.store(ctx, in.parseBatch(records)) {
			consumer.client.MarkCommitRecords(records...)
		}
		consumer.client.AllowRebalance()
	}
	return nil
}

func (in *Ingester) store(ctx context.Context, b batch) bool {
	in.metrics.inHand.Set(float64(len(b.clicks) + len(b.rejected)))
	defer in.metrics.inHand.Set(0)
	stored := in.retry(ctx, func(ctx context.Context) error {
		defer prometheus.NewTimer(in.metrics.insertDuration).ObserveDuration()
		if in.clickHouseDown.Load() { // what came back may be a new, empty server
			if err := clickhouse.Migrate(ctx, in.ClickHouse); err != nil {
				return err
			}
		}
		if err := clickhouse.InsertClicks(ctx, in.ClickHouse, b.clicks); err != nil {
			return err
		}
		return clickhouse.InsertRejected(ctx, in.ClickHouse, b.rejected)
	})
	if stored {
		in.metrics.count(b)
	}
	return stored
}

// retry tries something in ClickHouse until it works, or ctx ends.
func (in *Ingester) retry(ctx context.Context, attempt func(context.Context) error) (worked bool) {
	for failures := 0; ; failures++ {
		limited, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := attempt(limited)
		cancel()
		if err == nil {
			if in.clickHouseDown.Swap(false) {
				in.Log.Info("ClickHouse is back")
			}
			return true
		} else if ctx.Err() != nil {
			return false
		}
		in.clickHouseDown.Store(true)
		in.metrics.clickHouseErrors.Inc()
		if failures%60 == 0 {
			in.Log.Warn("ClickHouse failed; clicks wait in Kafka", "error", err)
		}
		sleep(ctx, retryDelay)
	}
}

// probe checks that the topic can be reached. A poll cannot tell: it looks the same for a quiet
// topic, a missing one and a dead broker.
func (in *Ingester) probe(ctx context.Context, c *consumer) {
	limited, cancel := context.WithTimeout(ctx, probeInterval)
	defer cancel()
	switch err := c.findTopic(limited, in.Kafka.Topic); {
	case ctx.Err() != nil:
	case err != nil:
		in.metrics.kafkaErrors.Inc()
		if !in.kafkaDown.Swap(true) {
			in.Log.Warn("waiting for the topic in Kafka", "topic", in.Kafka.Topic, "error", err)
		}
	case in.kafkaDown.Swap(false):
		in.Log.Info("Kafka is back")
	}
}

func (in *Ingester) expire(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, expiryInterval)
	defer cancel()
	dropped, err := clickhouse.Expire(limited, in.ClickHouse, time.Now().Add(-in.Retention))
	if err != nil && ctx.Err() == nil {
		in.metrics.clickHouseErrors.Inc()
		in.Log.Warn("old clicks could not be deleted", "error", err)
	} else if dropped > 0 {
		in.Log.Info("deleted clicks past their retention", "partitions", dropped)
	}
}

// repeat runs do in the background, now and after each interval. stop waits for it to end.
func repeat(ctx context.Context, interval time.Duration, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; sleep(ctx, interval) {
			do(ctx)
		}
	})
	return func() { cancel(); running.Wait() }
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
