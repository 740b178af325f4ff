//go:build linux

package bench

import (
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

var (
	rounds     = flag.Int("rounds", 21, "how many times each server is measured")
	only       = flag.String("contenders", "", "a pattern for the contenders to run beside nginx")
	otherBuild = flag.String("other", "", "another turnout binary to run from a file, to judge a change")
	update     = flag.Bool("update", false, "rewrite the table and the chart in docs")
)

const links = 100_000

func isChosen(name string) bool { return regexp.MustCompile(*only).MatchString(name) }

// checkAnswers holds every server to the first one's answers.
func checkAnswers(t testing.TB, contenders []*server, requests int) {
	traffic := workload.NewTraffic(99, contenders[0].Links)
	seen := map[string]bool{}
	for range requests {
		visit := traffic.Next()
		want := servers.Get(contenders[0].url()+visit.Target(), visit.Headers()...)
		seen[fmt.Sprintf("%.28s", want.Location)] = true
		for _, s := range contenders[1:] {
			got := servers.Get(s.url()+visit.Target(), visit.Headers()...)
			if s.name != floor &&
				(got.Status != want.Status || got.Location != want.Location || got.Header.Get("Cache-Control") != "private, no-store") {
				t.Fatalf("%+v: %s answers %d %q, but %s %d %q", visit, s.name, got.Status, got.Location, contenders[0].name,
					want.Status, want.Location)
			}
		}
	}
	if contenders[0].Rules && len(seen) != len(workload.Branches)+1 {
		t.Fatalf("the check reached only these outcomes: %v", seen)
	}
}

// row is all that was measured of one server on one workload.
type row struct {
	workload, server string
	samples          map[mode][]sample
	megabytes        float64
}

func compare(b *testing.B, w *scenario) []*row {
	contenders := []*server{w.start(b, nginx)}
	for _, name := range []string{fromFile, fromOrigin, haproxy, caddy, floor} {
		if isChosen(name) {
			contenders = append(contenders, w.start(b, name))
		}
	}
	if *otherBuild != "" {
		contenders = append(contenders, w.startOtherBuild(b))
	}
	checkAnswers(b, contenders, 4000)
	w.cores.pinLoad(b)
	rows := make([]*row, len(contenders))
	for i, s := range contenders {
		s.warm(b)
		rows[i] = &row{workload: w.String(), server: s.name, samples: map[mode][]sample{}}
	}
	// Short rounds in turn, each led by another server: the machine's speed drifts.
	for round := range *rounds {
		for _, m := range modes {
			requests := script(uint64(round+1), w.Links, m)
			runtime.GC()
			for turn := range contenders {
				i := (turn + round) % len(contenders)
				measured, _ := contenders[i].measure(b, m, requests, 302, 451)
				rows[i].samples[m] = append(rows[i].samples[m], measured)
			}
		}
	}
	for i, s := range contenders {
		rows[i].megabytes = float64(workload.Resident(s.PID())) / 1e6
	}
	return rows
}

func BenchmarkComparison(b *testing.B) {
	binary := servers.BuildTurnout(b)
	var results [][]*row
	for _, name := range []string{"rules", "plain"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				results = append(results, compare(b, newScenario(b, binary, name == "rules", links)))
			}
			b.ReportMetric(0, "ns/op")
		})
	}
	fmt.Print(tables(results))
	if *update {
		updateDocs(b, results)
	}
}

// BenchmarkNeverSeen sends three batches of requests whose User-Agent, address,
// language and, for half of them, slug are new, and reports memory after each.
func BenchmarkNeverSeen(b *testing.B) {
	const batch = 300_000
	w := newScenario(b, servers.BuildTurnout(b), true, 10_000)
	for _, name := range []string{fromFile, fromOrigin} {
		b.Run(name, func(b *testing.B) {
			s := w.start(b, name)
			traffic := workload.NewTraffic(1, w.Links)
			count := 0
			w.cores.pinLoad(b)
			s.warm(b)
			usual, _ := s.measure(b, flatOut, script(1, w.Links, flatOut), 302, 451)
			for b.Loop() {
				for i := range 3 {
					requests, costs := make([][]byte, batch), []float64{}
					for j := range requests {
						visit := traffic.Next()
						count++
						visit.UserAgent = fmt.Sprint(visit.UserAgent, " Build/", count)
						visit.Languages = fmt.Sprint(visit.Languages, ",x-", count)
						visit.Link += count % 2 * (w.Links + count)
						requests[j] = request(visit, false)
					}
					for len(requests) > batch/10 {
						measured, sent := s.measure(b, mode{duration: 250 * time.Millisecond}, requests, 302, 404, 451)
						requests = requests[min(sent, len(requests)):]
						costs = append(costs, measured.cpu)
					}
					b.ReportMetric(float64(workload.Resident(s.PID()))/1e6, fmt.Sprint("MB-", i+1))
					b.ReportMetric(median(costs)/usual.cpu, "cpu/usual")
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
