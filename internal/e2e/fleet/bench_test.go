//go:build unix

package fleet

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

func durableFleet(b *testing.B) (*servers.Fleet, *servers.Redis) {
	redis := servers.RunRedis(b)
	return servers.RunFleet(b, servers.BuildTurnout(b), redis.URL(), "fsync=on"), redis
}

func reportPercentiles(b *testing.B, times []time.Duration, percentiles ...int) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	for _, p := range percentiles {
		b.ReportMetric(times[len(times)*p/100].Seconds()*1000, fmt.Sprintf("p%d-ms", p))
	}
}

// BenchmarkWriteToVisible times a PUT from its start until three POPs all serve it.
func BenchmarkWriteToVisible(b *testing.B) {
	f, _ := durableFleet(b)
	pops := []*servers.POP{f.RunPOP(), f.RunPOP(), f.RunPOP()}
	var times []time.Duration
	for b.Loop() {
		for range 500 {
			location, began := fmt.Sprint("/", len(times)), time.Now()
			f.Put("a", to(location))
			for _, pop := range pops {
				for servers.Get(pop.URL+"/a").Location != location {
					time.Sleep(200 * time.Microsecond)
					if time.Since(began) > time.Minute {
						b.Fatal("the write never arrived")
					}
				}
			}
			times = append(times, time.Since(began))
		}
	}
	reportPercentiles(b, times, 50, 99)
}

// BenchmarkColdMiss times requests for six-rule links that neither tier holds.
func BenchmarkColdMiss(b *testing.B) {
	const links = 2000
	f, redis := durableFleet(b)
	f.Apply(workload.SixRules(0, links))
	var times []time.Duration
	for b.Loop() {
		redis.CLI("flushall")
		pop := f.RunPOP(onDemand)
		for i := range links {
			began := time.Now()
			if r := servers.Get(pop.URL + "/" + workload.Slug(i)); r.Status != 302 {
				b.Fatal(r)
			}
			times = append(times, time.Since(began))
		}
		if calls := metric(pop, "origin_request_total"); calls != links {
			b.Fatalf("%v calls to the origin, want %d", calls, links)
		}
	}
	reportPercentiles(b, times, 50, 95)
}

// browse sends Zipf traffic from 16 clients for as long as more says, and returns how much.
func browse(b *testing.B, pop *servers.POP, seed uint64, links int, more func(sent int64) bool) float64 {
	var sent atomic.Int64
	var clients sync.WaitGroup
	for client := range uint64(16) {
		clients.Go(func() {
			for traffic := workload.NewTraffic(seed*16+client, links); more(sent.Load()); sent.Add(1) {
				visit := traffic.Next()
				if r := servers.Get(pop.URL+visit.Target(), visit.Headers()...); r.Status != 302 && r.Status != 451 {
					b.Error(r)
					return
				}
			}
		})
	}
	clients.Wait()
	return float64(sent.Load())
}

// BenchmarkMillionLinks reports which tier answers Zipf traffic, alone and while
// a monitor sweeps over 18,000 links.
func BenchmarkMillionLinks(b *testing.B) {
	const links, requests, swept = 1_000_000, 200_000, 18_000
	f, redis := durableFleet(b)
	for batch := range slices.Chunk(workload.Files(links, workload.Plain), 250) {
		f.Apply(batch...)
	}
	servers.Eventually(b, "Redis to be filled", func() bool { return redis.CLI("dbsize") == fmt.Sprint(links) })
	pop := f.RunPOP(onDemand)
	browse(b, pop, 0, links, func(sent int64) bool { return sent < 3*requests })
	measure := func(phase string, seed uint64) {
		read := func() [3]float64 {
			return [3]float64{metric(pop, "l1_hit_total"), metric(pop, "l1_miss_total"), metric(pop, "origin_request_total")}
		}
		before := read()
		browse(b, pop, seed, links, func(sent int64) bool { return sent < requests })
		after := read()
		hits := after[0] - before[0]
		misses := after[1] - before[1]
		calls := after[2] - before[2]
		b.ReportMetric(100*hits/(hits+misses), phase+"l1-%")
		b.ReportMetric(100*(misses-calls)/(hits+misses), phase+"l2-%")
		b.ReportMetric(100*calls/(hits+misses), phase+"origin-%")
	}
	for b.Loop() {
		measure("", 1)
		var monitor sync.WaitGroup
		monitor.Go(func() {
			for i := range swept {
				servers.Get(pop.URL+"/"+workload.Slug(i*(links/swept)), "User-Agent: UptimeRobot/2.0")
			}
		})
		measure("scan-", 2)
		monitor.Wait()
	}
}

// BenchmarkApply times an apply that makes 100,000 six-rule links, and counts
// the calls that a busy POP makes to the origin while another changes them all.
func BenchmarkApply(b *testing.B) {
	const links = 100_000
	for b.Loop() {
		f, _ := durableFleet(b)
		pop := f.RunPOP(onDemand)
		files := workload.Files(links, workload.SixRules)
		began := time.Now()
		f.Apply(files...)
		b.ReportMetric(time.Since(began).Seconds(), "create-s")

		var applied atomic.Bool
		var applying sync.WaitGroup
		applying.Go(func() {
			defer applied.Store(true)
			f.Apply(workload.Files(links, workload.Plain)...)
			time.Sleep(2 * time.Second) // the POP refills
		})
		calls := metric(pop, "origin_request_total")
		sent := browse(b, pop, 0, links, func(int64) bool { time.Sleep(5 * time.Millisecond); return !applied.Load() })
		applying.Wait()
		b.ReportMetric(sent, "requests")
		b.ReportMetric(metric(pop, "origin_request_total")-calls, "origin-calls")
	}
	b.ReportMetric(0, "ns/op")
}
