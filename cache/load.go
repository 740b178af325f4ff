package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
)

const (
	// loadWorkers lets one batch travel while another is compiled.
	loadWorkers = 2
	loadTimeout = 30 * time.Second
	// loadAttempts outlasts the failure of one connection, as when the origin is upgraded.
	loadAttempts = 3
)

var errOtherEpoch = errors.New("the origin answered from another epoch, or from before a change that it has announced")

// loadJob is keys to load into L1 in bulk, each as of its change or later.
type loadJob struct {
	// view gives the epoch that they are of, and its generation.
	view *view
	// base is the least floor of any key.
	base int64
	// marked keys come first, and evict other links if they must. The others only fill the room that is left.
	marked, others []origin.Change
}

func (j loadJob) size() int { return len(j.marked) + len(j.others) }

// loadWhileReporting runs a job for the feed, which cannot poll meanwhile, and returns what is left of it.
// It fails only if the origin is away: a link that cannot be loaded must not hold every change back.
func (c *Cache) loadWhileReporting(ctx context.Context, job loadJob, report origin.Poll) (left loadJob, err error) {
	if job.size() == 0 {
		return job, nil
	}
	loading, stop := context.WithCancelCause(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for failures := 0; failures < loadAttempts; {
			select {
			case <-loading.Done():
				return
			case <-time.After(pollInterval):
			}
			failures++
			if c.keepInTouch(loading, report) == nil {
				failures = 0
			}
		}
		stop(errors.New("the origin fell silent during a load"))
	})
	left, err = c.load(loading, job)
	silence := context.Cause(loading)
	stop(nil)
	reporting.Wait()
	switch {
	case err == nil || errors.Is(err, errOtherEpoch):
		return left, err
	case silence != nil:
		return left, silence
	}
	return left, c.keepInTouch(ctx, report)
}

// keepInTouch sends a report, and fails unless the origin can look a key up. It takes reports even without its database.
func (c *Cache) keepInTouch(ctx context.Context, report origin.Poll) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	report.ReportOnly = true
	if _, err := c.options.Feed.Changes(ctx, report); err != nil {
		return err
	}
	_, err := c.options.Source.GetLink(ctx, origin.Key{})
	return err
}

// load runs a job. It returns the keys for which there was no room or, with an error, all that may be missing.
func (c *Cache) load(ctx context.Context, job loadJob) (left loadJob, err error) {
	if _, err := c.loadKeys(ctx, job, job.marked, true); err != nil {
		return job, err
	}
	job.marked = nil
	job.others, err = c.loadKeys(ctx, job, job.others, false)
	return job, err
}

func (c *Cache) loadKeys(
	ctx context.Context,
	job loadJob,
	changes []origin.Change,
	force bool,
) ([]origin.Change, error) {
	batches := slices.Collect(slices.Chunk(changes, origin.MaxBatch))
	left := slices.Clone(batches)
	var full atomic.Bool
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(loadWorkers)
	for i, batch := range batches {
		workers.Go(func() error {
			var skipped []origin.Change
			if full.Load() && !force {
				batch, skipped = c.splitByRoom(batch)
			}
			entries, err := c.loadBatch(ctx, job, batch)
			if err != nil {
				return err
			}
			for _, e := range c.l1.fill(entries) {
				full.Store(true)
				if force {
					c.l1.forceAdmit(e)
				} else {
					skipped = append(skipped, origin.Change{Key: e.key, Revision: e.asOf})
				}
			}
			left[i] = skipped
			return nil
		})
	}
	err := workers.Wait()
	return slices.Concat(left...), err
}

// needsNoRoom reports whether a key can be loaded into an L1 that is full.
func (c *Cache) needsNoRoom(key origin.Key) bool {
	return key.Slug == rules.PatternsKey || c.l1.held(key, c.hash(key)) != nil
}

func (c *Cache) splitByRoom(changes []origin.Change) (fitting, others []origin.Change) {
	for _, change := range changes {
		if c.needsNoRoom(change.Key) {
			fitting = append(fitting, change)
		} else {
			others = append(others, change)
		}
	}
	return fitting, others
}

// loadBatch fetches and compiles up to origin.MaxBatch keys.
func (c *Cache) loadBatch(ctx context.Context, job loadJob, changes []origin.Change) (entries []*entry, err error) {
	batch := origin.Batch{Epoch: job.view.epoch, Since: job.base}
	for _, change := range changes {
		batch.Keys = append(batch.Keys, change.Key)
		batch.Since = max(batch.Since, change.Revision)
	}
	for len(batch.Keys) > 0 {
		snapshots, err := c.callLoader(ctx, batch)
		if err != nil {
			return nil, err
		}
		for i, snapshot := range snapshots {
			if snapshot.Epoch != batch.Epoch || snapshot.AsOf < batch.Since {
				return nil, errOtherEpoch
			}
			key := batch.Keys[i]
			e := c.compile(key, snapshot, job.view.epochGeneration, c.l1.held(key, c.hash(key)))
			entries = append(entries, c.setExpiry(e, c.options.Now()))
		}
		batch.Keys = batch.Keys[len(snapshots):]
	}
	return entries, nil
}

func (c *Cache) callLoader(ctx context.Context, batch origin.Batch) (snapshots []origin.Snapshot, err error) {
	for attempt := 0; attempt < loadAttempts && ctx.Err() == nil; attempt++ {
		c.pause(time.Duration(attempt) * retryInterval)
		call, cancel := context.WithTimeout(ctx, loadTimeout)
		c.metrics.originRequests.Inc()
		snapshots, err = c.options.Loader.Load(call, batch)
		cancel()
		if err == nil && (len(snapshots) == 0 || len(snapshots) > len(batch.Keys)) {
			err = fmt.Errorf("the origin answered %d keys of %d", len(snapshots), len(batch.Keys))
		}
		if err == nil {
			return snapshots, nil
		}
		c.metrics.originErrors.Inc()
	}
	return nil, cmp.Or(err, ctx.Err())
}
