package cache

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// startWait is how long Open waits for the first load, so that a few links are in memory before any request.
	startWait = 500 * time.Millisecond
	// longestStart is how long a process may take over that load before it calls itself ready.
	longestStart = 30 * time.Second
)

// backlog is the keys that are loaded beside the feed: all of them at the start, and later
// those that the feed could not load, or had no room for until it had dropped others.
type backlog struct {
	mu    sync.Mutex
	job   loadJob
	added chan struct{}
}

// add keeps only the keys of the newest generation, and at most limit of those that are not marked.
func (b *backlog) add(job loadJob, limit int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.job.view == nil || b.job.view.epochGeneration < job.view.epochGeneration {
		b.job = job
	} else if b.job.view.epochGeneration == job.view.epochGeneration {
		b.job.base = max(b.job.base, job.base)
		b.job.marked = append(b.job.marked, job.marked...)
		b.job.others = append(b.job.others, job.others[:min(len(job.others), max(limit-len(b.job.others), 0))]...)
	}
	signal(b.added)
}

func (b *backlog) take() (job loadJob) {
	b.mu.Lock()
	defer b.mu.Unlock()
	job, b.job = b.job, loadJob{}
	return job
}

// loadBacklog works until Close.
func (c *Cache) loadBacklog() {
	warning := rate.Sometimes{Interval: time.Minute}
	for {
		select {
		case <-c.life.Done():
			return
		case <-c.backlog.added:
		}
		job := c.backlog.take()
		if job.view == nil || job.view.epochGeneration != c.view.Load().epochGeneration {
			continue
		}
		left, err := c.load(c.life, job)
		c.endStart()
		if err != nil && c.life.Err() == nil {
			warning.Do(func() { c.options.Log.Warn("some links could not be loaded yet", "error", err) })
			c.pause(pollInterval)
			c.backlog.add(left, c.l1.mostEntries())
		}
	}
}
