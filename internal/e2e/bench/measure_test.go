//go:build linux

package bench

import (
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

// cores are where the server and the load run.
type cores struct{ server, load int }

func twoCores(t testing.TB) cores {
	var allowed unix.CPUSet
	must(0, unix.SchedGetaffinity(os.Getppid(), &allowed))
	var usable []int
	for cpu := 0; len(usable) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			usable = append(usable, cpu)
		}
	}
	if len(usable) < 2 {
		t.Skip("the comparison needs two cores")
	}
	return cores{usable[0], usable[len(usable)-1]}
}

// pinLoad moves this process to the load's core until the test ends, and stops
// its collector from running in the middle of a round.
func (c cores) pinLoad(t testing.TB) {
	pin := func(list string) { must(exec.Command("taskset", "-apc", list, strconv.Itoa(os.Getpid())).Output()) }
	pin(strconv.Itoa(c.load))
	percent := debug.SetGCPercent(400)
	t.Cleanup(func() {
		debug.SetGCPercent(percent)
		pin(strconv.Itoa(c.server) + "-" + strconv.Itoa(c.load))
	})
}

// mode is a way of sending load.
type mode struct {
	rate      int
	reconnect bool
	duration  time.Duration
}

var (
	steady     = mode{20_000, false, 500 * time.Millisecond}
	flatOut    = mode{0, false, 250 * time.Millisecond}
	reconnects = mode{4_000, true, 250 * time.Millisecond}
	modes      = []mode{steady, flatOut, reconnects}
)

// browserHeaders are what a browser and a proxy send besides those that rules read.
const browserHeaders = "Host: go.example.com\r\nAccept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8\r\n" +
	"Accept-Encoding: gzip, deflate, br\r\nSec-Fetch-Mode: navigate\r\nX-Forwarded-Proto: https\r\n"

func request(v workload.Visit, reconnect bool) []byte {
	text := "GET " + v.Target() + " HTTP/1.1\r\n" + browserHeaders + strings.Join(v.Headers(), "\r\n")
	if reconnect {
		text += "\r\nConnection: close"
	}
	return []byte(text + "\r\n\r\n")
}

// script is the requests of one round, which every server is sent.
func script(seed uint64, links int, m mode) [][]byte {
	requests := make([][]byte, 60_000)
	traffic := workload.NewTraffic(seed, links)
	for i := range requests {
		requests[i] = request(traffic.Next(), m.reconnect)
	}
	return requests
}

// sample is one server's round. Times are in microseconds.
type sample struct {
	cpu, p50, p99, p999 float64
	// behind is set if the server could not keep up with the rate.
	behind bool
}

func (s *server) measure(t testing.TB, m mode, requests [][]byte, statuses ...int) (sample, int) {
	sent, before := 0, workload.CPU(s.PID())
	result, err := workload.Load{
		Port: s.Port, Connections: 64, Reconnect: m.reconnect, Rate: m.rate, Duration: m.duration,
		Next: func() []byte { sent++; return requests[sent%len(requests)] },
	}.Run()
	if err != nil {
		t.Fatalf("%s: %v", s.name, err)
	}
	for status, count := range result.Statuses {
		if !slices.Contains(statuses, status) {
			t.Fatalf("%s answered %d, %d times", s.name, status, count)
		}
	}
	time.Sleep(150 * time.Millisecond) // the last clicks are written, and charged
	cpu := workload.CPU(s.PID()) - before
	_ = os.Truncate(s.Clicks, 0) // not every server has the file
	micro := func(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
	return sample{
		micro(
			cpu,
		) / float64(
			sent,
		),
		micro(result.Percentile(50)),
		micro(result.Percentile(99)),
		micro(result.Percentile(99.9)),
		result.Unsent > sent/10,
	}, sent
}

// warm waits until a POP has its links, and sends the traffic's own mix.
func (s *server) warm(t testing.TB) {
	if s.name == fromOrigin {
		servers.Eventually(
			t,
			"the POP to be ready",
			func() bool { return servers.Get("http://"+s.admin+"/readyz").Status == 200 },
		)
	}
	s.measure(t, flatOut, script(0, s.Links, flatOut), 302, 451)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
