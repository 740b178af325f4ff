// Package online requests the destinations of links, to find the dead ones.
package online

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/report"
)

const (
	maxRequests        = 16
	maxRequestsPerHost = 2
	progressInterval   = 2 * time.Second
)

// Checker requests destinations. Every field but AllowPrivate must be set.
type Checker struct {
	Network Network
	// AllowPrivate lets requests go to addresses that are not public.
	AllowPrivate bool
	// Timeout bounds the whole check, and RequestTimeout each request in it.
	Timeout, RequestTimeout time.Duration
	Progress                io.Writer
}

// Check requests each distinct destination of the set. It adds the dead ones to
// the errors of findings, and the rest of the result to its Online.
func (c Checker) Check(ctx context.Context, set *linkfile.Set, findings *report.Findings) {
	destinations, uses, templates := collect(set)
	c.probeAll(ctx, destinations)

	summary := &report.Online{Templates: templates, Doubts: []linkfile.Diagnostic{}}
	counts := map[state]*int{
		alive:   &summary.Alive,
		dead:    &summary.Dead,
		unsure:  &summary.Unsure,
		private: &summary.Private,
	}
	for _, d := range destinations {
		*counts[d.verdict.state]++
	}
	// These diagnostics do not quote their line, since it may hold a password.
	for _, u := range uses {
		d := linkfile.Diagnostic{Position: u.position, Message: u.destination.shown + ": " + u.destination.verdict.reason}
		switch u.destination.verdict.state {
		case dead:
			d.Message = "dead destination " + d.Message
			findings.Errors = append(findings.Errors, d)
		case unsure:
			summary.Doubts = append(summary.Doubts, d)
		}
	}
	findings.Online = summary
}

// probeAll gives each destination its verdict.
func (c Checker) probeAll(ctx context.Context, destinations []*destination) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	p := newProber(ctx, c)
	defer p.transport.CloseIdleConnections()

	var done atomic.Int64
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		var group errgroup.Group
		group.SetLimit(maxRequests)
		for _, queue := range queues(destinations) {
			group.Go(func() error {
				for _, d := range queue {
					d.verdict = p.probe(ctx, d)
					done.Add(1)
				}
				return nil
			})
		}
		_ = group.Wait() // no job returns an error
	}()

	total := report.Count(len(destinations), "destination")
	fmt.Fprintf(c.Progress, "checking %s, for at most %s\n", total, c.Timeout)
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			fmt.Fprintf(c.Progress, "checked %d of %s\n", done.Load(), total)
		case <-finished:
			if ctx.Err() != nil {
				fmt.Fprintln(c.Progress, "the time ran out; raise --timeout to check the rest")
			}
			return
		}
	}
}

// queues deals each host's destinations into as many queues as the host may have
// requests. One worker takes a whole queue, so a slow host holds up few workers.
func queues(destinations []*destination) [][]*destination {
	type name struct {
		host   string
		number int
	}
	var all [][]*destination
	indexes := map[name]int{}
	dealt := map[string]int{}
	for _, d := range destinations {
		host := ""
		if d.url != nil {
			host = hostOf(d.url)
		}
		queue := name{host, dealt[host] % maxRequestsPerHost}
		dealt[host]++
		index, exists := indexes[queue]
		if !exists {
			index = len(all)
			indexes[queue] = index
			all = append(all, nil)
		}
		all[index] = append(all[index], d)
	}
	return all
}
