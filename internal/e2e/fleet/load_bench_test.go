//go:build linux

package fleet

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/client"
)

// BenchmarkFirstLoad times a POP from its start until it holds 100,000 links, while it is asked for them.
func BenchmarkFirstLoad(b *testing.B) {
	const links = 100_000
	f := servers.RunFleet(b, servers.BuildTurnout(b), "")
	f.Apply(workload.Files(links, workload.SixRules)...)
	var answered, failed atomic.Int64
	for b.Loop() {
		b.StopTimer()
		f.Origin.Kill() // so that it has no batch ready
		f.Origin.Start()
		addr := servers.Addr(b)
		ctx, ready := context.WithCancel(b.Context())
		var visitor sync.WaitGroup
		visitor.Go(func() {
			for n := 0; ctx.Err() == nil; n++ {
				if status := servers.Get("http://" + addr + "/" + workload.Slug(n*7919%links)).Status; status == 302 {
					answered.Add(1)
				} else if status != 0 { // 0 is before its port is open
					failed.Add(1)
				}
				time.Sleep(2 * time.Millisecond)
			}
		})
		b.StartTimer()
		pop := servers.RunTurnout(b, f.Binary, "serve", "--origin", f.URL, "--token", servers.POPToken, "--listen", addr,
			"--clicks", "none")
		ready()
		visitor.Wait()
		b.ReportMetric(float64(workload.Resident(pop.PID()))/1e6, "MB")
		b.ReportMetric(servers.Metric(pop.Admin, "turnout_cache_l1_memory_bytes")/1e6, "L1-MB")
		pop.Kill()
	}
	b.ReportMetric(float64(answered.Load())/float64(b.N), "answered/op")
	b.ReportMetric(float64(failed.Load()), "failed")
}

// loadAll asks for all that a starting POP does, and compiles nothing.
func loadAll(ctx context.Context, url, name string, links int) error {
	remote, err := client.New(client.Config{URL: url, Token: servers.POPToken})
	if err != nil {
		return err
	}
	defer remote.Close()
	loaded := 0
	for poll := (origin.Poll{Process: name, POP: name}); ; {
		page, err := remote.Changes(ctx, poll)
		if err != nil {
			return err
		}
		for changes := range slices.Chunk(page.Changes, origin.MaxBatch) {
			batch := origin.Batch{Epoch: page.Epoch, Since: changes[len(changes)-1].Revision}
			for _, change := range changes {
				batch.Keys = append(batch.Keys, change.Key)
			}
			snapshots, err := remote.Load(ctx, batch)
			if err != nil {
				return err
			}
			loaded += len(snapshots)
		}
		if poll.Next = page.Next; page.Next == "" {
			break
		}
	}
	if loaded < links {
		return fmt.Errorf("%s got %d links", name, loaded)
	}
	return nil
}

// BenchmarkManyPOPsStart has 300 POPs load 100,000 links at once, as after a change of epoch, while links are written.
func BenchmarkManyPOPsStart(b *testing.B) {
	const pops, links = 300, 100_000
	f := servers.RunFleet(b, servers.BuildTurnout(b), "")
	f.Apply(workload.Files(links, workload.Plain)...)
	var writes []time.Duration
	before := workload.CPU(f.Origin.PID())
	for b.Loop() {
		var starting errgroup.Group
		for i := range pops {
			starting.Go(func() error { return loadAll(b.Context(), f.URL, fmt.Sprint("pop-", i), links) })
		}
		done := make(chan error, 1)
		go func() { done <- starting.Wait() }()
		for len(done) == 0 {
			began := time.Now()
			f.Put(fmt.Sprint("written-", len(writes)), to("/1"))
			writes = append(writes, time.Since(began))
			time.Sleep(100 * time.Millisecond)
		}
		if err := <-done; err != nil {
			b.Fatal(err)
		}
	}
	slices.Sort(writes)
	b.ReportMetric(float64(len(writes)), "writes")
	b.ReportMetric(writes[len(writes)/2].Seconds()*1000, "median-write-ms")
	b.ReportMetric(writes[len(writes)-1].Seconds()*1000, "slowest-write-ms")
	b.ReportMetric((workload.CPU(f.Origin.PID())-before).Seconds()/float64(b.N), "origin-cpu-s/op")
}
