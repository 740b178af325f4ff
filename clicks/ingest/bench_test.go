//go:build linux

package ingest

import (
	"sync"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// BenchmarkIngestAgainstPOP has a POP fill the topic, and then an ingester empty it,
// each on one core. The POP is credited with what a whole core of its own would
// give; the ingester goes by the clock, with its start and its waits for ClickHouse.
// On a busy machine only the ratio by CPU time is fair.
func BenchmarkIngestAgainstPOP(b *testing.B) {
	const connections, visits = 32, 20_000
	const total = connections * visits
	binary := servers.BuildTurnout(b)
	b.Setenv("GOMAXPROCS", "1")
	for b.Loop() {
		s := runBackends(b)
		pop := fakeclicks.RunPOP(b, binary, "--clicks", s.kafka.URL(), "--spool", b.TempDir())
		var visitors sync.WaitGroup
		for range connections {
			visitors.Go(func() { pop.Visit(visits) })
		}
		visitors.Wait()
		servers.Eventually(b, "the topic to fill", func() bool { return s.kafka.Records() == total })
		produced := total / servers.Metric(pop.Admin, "process_cpu_seconds_total")

		start, ingester := time.Now(), s.runIngester(binary)
		servers.Eventually(b, "the topic to empty", func() bool {
			time.Sleep(50 * time.Millisecond) // a scrape takes the ingester's time
			return servers.Metric(ingester.Admin, "turnout_ingest_clicks_total") >= total
		})
		ingested := total / time.Since(start).Seconds()
		if counted := s.total(binary); counted != total {
			b.Fatalf("stats has %d clicks", counted)
		}
		b.ReportMetric(produced, "POP-clicks/s")
		b.ReportMetric(ingested, "ingest-clicks/s")
		b.ReportMetric(ingested/produced, "ingest/POP")
		b.ReportMetric(total/servers.Metric(ingester.Admin, "process_cpu_seconds_total")/produced, "ingest/POP-by-CPU")
		b.ReportMetric(servers.Metric(ingester.Admin, "process_resident_memory_bytes")/1e6, "ingest-MB")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkClickToStats times single clicks from the redirect until stats shows them.
func BenchmarkClickToStats(b *testing.B) {
	s, binary := runBackends(b), servers.BuildTurnout(b)
	pop := fakeclicks.RunPOP(b, binary, "--clicks", s.kafka.URL(), "--spool", b.TempDir())
	s.runIngester(binary)
	var slowest time.Duration
	for sent := 0; b.Loop(); {
		for range 10 {
			start := time.Now()
			sent += len(pop.Visit(1))
			servers.Eventually(b, "the click", func() bool { return s.total(binary) == sent })
			slowest = max(slowest, time.Since(start))
		}
	}
	b.ReportMetric(slowest.Seconds(), "slowest-s")
	b.ReportMetric(0, "ns/op")
}
