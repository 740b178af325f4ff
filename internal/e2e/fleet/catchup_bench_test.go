//go:build unix

package fleet

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turnout-edge/turnout/cache"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// countedFeed counts the changes that arrive, and the calls that fail.
type countedFeed struct {
	origin.Feed
	changes, failures *atomic.Int64
}

func (f countedFeed) Changes(ctx context.Context, poll origin.Poll) (origin.Page, error) {
	page, err := f.Feed.Changes(ctx, poll)
	f.changes.Add(int64(len(page.Changes)))
	if err != nil {
		f.failures.Add(1)
	}
	return page, err
}

// visitUntil visits /watched until c serves location at the target revision. It fails if the
// cursor falls, or if the old link is served after that revision.
func visitUntil(ctx context.Context, c *cache.Cache, e *rules.Evaluator, target int64, location string) error {
	for seen := int64(0); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		revision := c.Revision()
		d, _ := c.Decide(e, &rules.Request{Path: "/watched", Now: time.Now(), Headers: http.Header{}})
		switch {
		case revision < seen:
			return fmt.Errorf("a cache went from revision %d to %d", seen, revision)
		case revision >= target && d.Location == location:
			return nil
		case revision >= target && d.Status != http.StatusServiceUnavailable:
			return fmt.Errorf("at revision %d a cache answered %d %q", revision, d.Status, d.Location)
		}
		seen = revision
	}
	return fmt.Errorf("a cache is still at revision %d of %d", c.Revision(), target)
}

// BenchmarkManyPOPsCatchUp times 300 caches, each with its own connection to the origin, from
// the start of an apply of 100,000 links until all serve it. reads/change is 1 if no
// page was read twice.
func BenchmarkManyPOPsCatchUp(b *testing.B) {
	const pops, links = 300, 100_000
	compiler := stdvars.Compiler()
	f := servers.RunFleet(b, servers.BuildTurnout(b), "")
	var changes, failures atomic.Int64
	f.Apply([]byte("links: {watched: /0}"))
	caches := make([]*cache.Cache, pops)
	for i := range caches {
		remote, err := client.New(client.Config{URL: f.URL, Token: servers.ReadToken})
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(remote.Close)
		c, err := cache.Open(b.Context(), cache.Options{
			Source: remote, Loader: remote, Feed: countedFeed{remote, &changes, &failures}, Compiler: compiler,
			POP: fmt.Sprint("pop-", i), L1Size: 1 << 20, Log: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = c.Close(context.Background()) })
		caches[i] = c
	}
	changes.Store(0)
	round := 0
	for b.Loop() {
		round++
		target := caches[0].Revision() + 1
		location := fmt.Sprint("/", round)
		many := strings.ReplaceAll(string(workload.Plain(0, links-1)), "https://", fmt.Sprint("https://r", round, "."))
		folder := servers.WriteLinks(b, []byte(many), []byte("links: {watched: "+location+"}"))
		ctx, cancel := context.WithTimeout(b.Context(), 8*time.Minute)
		var visitors errgroup.Group
		for _, c := range caches {
			visitors.Go(func() error { return visitUntil(ctx, c, compiler.NewEvaluator(), target, location) })
		}
		if code, output := f.Command("apply", folder); code != 0 {
			b.Errorf("apply: exit %d\n%s", code, output[max(len(output)-1000, 0):])
			cancel()
		}
		err := visitors.Wait()
		cancel()
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(changes.Load())/float64(round*pops*links), "reads/change")
	b.ReportMetric(float64(failures.Load())/float64(round), "failed-calls/op")
}
