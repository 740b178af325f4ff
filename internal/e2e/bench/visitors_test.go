//go:build linux

package bench

import (
	"bytes"
	"crypto/tls"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

var (
	visitorLinks = flag.Int("links", links, "the number of links in BenchmarkVisitors")
	onlyColumns  = flag.String("columns", "", "a pattern for the columns that BenchmarkVisitors measures")

	currentNginxProgram = flag.String(
		"nginx",
		"../../../bin/nginx-current/sbin/nginx",
		"an nginx with OpenSSL 3.5 or later",
	)
	nginxHTTP3Program = flag.String("nginx-http3", "", "such an nginx that was built --with-http_v3_module")
)

const (
	visitsInARound  = 500
	idleConnections = 5000
)

// The key exchanges that a visitor offers. Current browsers send a share for each of the first two.
var (
	postQuantum = []tls.CurveID{tls.X25519MLKEM768, tls.X25519}
	classic     = []tls.CurveID{tls.X25519}
)

// column is one figure of a table. It measures one round on one server.
type column struct {
	title   string
	measure func(t testing.TB, s *server, requests [][]byte) float64
}

// BenchmarkVisitors measures what a visitor costs: a new HTTPS connection, a request on
// a kept connection, and a connection left idle.
func BenchmarkVisitors(b *testing.B) {
	binary := servers.BuildTurnout(b)
	certificate := servers.NewCertificate(b, "go.example.com")
	newSecureScenario := func(links int) *scenario {
		w := newScenario(b, binary, true, links)
		w.Certificate = &certificate
		return w
	}
	w := newSecureScenario(*visitorLinks)
	base, file := w.start(b, nginx), w.start(b, fromFile)
	secure := []*server{file}
	if _, err := os.Stat(*currentNginxProgram); err == nil {
		secure = []*server{w.start(b, currentNginx), file}
	}
	overQUIC := []*server{file}
	if *nginxHTTP3Program != "" {
		overQUIC = []*server{w.start(b, nginxHTTP3), file}
	}
	kept := []*server{base, file}
	for _, name := range []string{fromOrigin, standardSockets} {
		if isChosen(name) {
			kept = append(kept, w.start(b, name))
			secure = append(secure, kept[len(kept)-1])
		}
	}
	if *otherBuild != "" {
		kept = append(kept, w.startOtherBuild(b))
		secure = append(secure, kept[len(kept)-1])
	}
	checkAnswers(b, append([]*server{secure[0], overQUIC[0]}, kept...), 2000)
	small := newSecureScenario(100)
	idle := []*server{small.start(b, nginx), small.start(b, fromFile)}
	w.cores.pinLoad(b)
	for _, s := range kept {
		s.warm(b)
	}
	var report string
	for b.Loop() {
		report = table(b, "CPU for a visit over HTTPS, µs", secure, *rounds,
			column{"New visitor", visiting(workload.Visits{Curves: postQuantum})},
			column{"Without post-quantum keys", visiting(workload.Visits{Curves: classic})},
			column{"Resumed session", visiting(workload.Visits{Curves: postQuantum, Resume: true})})
		report += table(b, "CPU for a visit over HTTP/3, µs", overQUIC, *rounds,
			column{"New visitor over QUIC", visiting(workload.Visits{Curves: postQuantum, HTTP3: true})},
			column{"Resumed over QUIC", visiting(workload.Visits{Curves: postQuantum, HTTP3: true, Resume: true})})
		report += table(b, "CPU for a request on a kept connection, µs", kept, *rounds,
			column{"Flat out", underOwnLoad}, column{"Under wrk", underWrk})
		report += table(b, "Memory of an idle connection, KB", idle, 1,
			column{"HTTP", idleMemory(false)}, column{"HTTPS", idleMemory(true)})
		report += "\n"
	}
	b.ReportMetric(0, "ns/op")
	if *update {
		rewriteSection(b, "visitors", report)
	}
}

// table measures the servers in turn, and writes each one's median round and its median ratio to the first.
func table(t testing.TB, title string, contenders []*server, rounds int, columns ...column) string {
	columns = slices.DeleteFunc(columns,
		func(c column) bool { return !regexp.MustCompile(*onlyColumns).MatchString(c.title) })
	if len(columns) == 0 {
		return ""
	}
	lines := make([]string, len(contenders))
	heading := "\n| " + title + " |"
	for _, c := range columns {
		heading += " " + c.title + " |"
		values := make([][]float64, len(contenders))
		for round := range rounds {
			requests := script(uint64(round+1), contenders[0].Links, flatOut)
			runtime.GC()
			for turn := range contenders {
				i := (turn + round) % len(contenders)
				values[i] = append(values[i], c.measure(t, contenders[i], requests))
			}
		}
		for i := range contenders {
			ratios := make([]float64, rounds)
			for round := range ratios {
				ratios[round] = values[i][round] / values[0][round]
			}
			lines[i] += " " + cell(median(values[i]), median(ratios), i == 0) + " |"
		}
	}
	text := heading + "\n|---|" + strings.Repeat("--:|", len(columns)) + "\n"
	for i, s := range contenders {
		text += "| " + s.name + " |" + lines[i] + "\n"
	}
	fmt.Print(text)
	return text
}

// cpuOf returns the microseconds that the server spent on each request that load sent.
func (s *server) cpuOf(load func() (requests int)) float64 {
	before := workload.CPU(s.PID())
	requests := load()
	time.Sleep(150 * time.Millisecond) // the last clicks are written, and charged
	spent := workload.CPU(s.PID()) - before
	_ = os.Truncate(s.Clicks, 0) // not every server has the file
	return float64(spent) / float64(time.Microsecond) / float64(requests)
}

// visiting measures visits of one kind, and checks that the server did the work that the method says.
func visiting(kind workload.Visits) func(testing.TB, *server, [][]byte) float64 {
	const atOnce = 8
	return func(t testing.TB, s *server, requests [][]byte) float64 {
		want := workload.Handshake{
			Version: tls.VersionTLS13, Cipher: tls.TLS_AES_128_GCM_SHA256, Curve: kind.Curves[0], Resumed: kind.Resume,
		}
		kind.Port, kind.Requests, kind.AtOnce = s.SecurePort, requests[:visitsInARound], atOnce
		return s.cpuOf(func() int {
			got, err := kind.Run()
			wanted := got.Handshakes[want]
			answered := got.Statuses[302] + got.Statuses[451]
			if err != nil || answered != visitsInARound || got.Tickets < answered*9/10 || wanted < answered-atOnce {
				t.Fatalf("%s: got %+v, %v; want %+v", s.name, got, err, want)
			}
			return answered
		})
	}
}

func underOwnLoad(t testing.TB, s *server, requests [][]byte) float64 {
	measured, _ := s.measure(t, flatOut, requests, 302, 451)
	return measured.cpu
}

func underWrk(t testing.TB, s *server, requests [][]byte) float64 {
	path := filepath.Join(s.Folder, "requests")
	if err := os.WriteFile(path, bytes.Join(requests, []byte{0}), 0o600); err != nil {
		t.Fatal(err)
	}
	return s.cpuOf(func() int {
		output, err := exec.Command("taskset", "-c", strconv.Itoa(s.cores.load), servers.Need(t, "wrk", "wrk"),
			"-t1", "-c64", "-d1s", "-s", "testdata/wrk.lua", s.url(), "--", path).CombinedOutput()
		_, summary, _ := strings.Cut(string(output), "answered ")
		var answered, failed int
		if _, scanErr := fmt.Sscanf(summary, "%d failed %d", &answered, &failed); scanErr != nil || failed > 0 {
			t.Fatalf("wrk against %s: %v\n%s", s.name, err, output)
		}
		return answered
	})
}

// idleMemory starts the server anew, and measures the resident kilobytes that each idle connection adds.
func idleMemory(secure bool) func(testing.TB, *server, [][]byte) float64 {
	return func(t testing.TB, s *server, requests [][]byte) float64 {
		s.Kill()
		// nginx's worker can outlive its master for a moment.
		servers.Eventually(t, "the port closes", func() bool { return !servers.Accepts(fmt.Sprint("127.0.0.1:", s.Port)) })
		s.Start()
		open := func(request []byte) net.Conn {
			port := s.Port
			if secure {
				port = s.SecurePort
			}
			c, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil {
				t.Fatalf("%s: %v", s.name, err)
			}
			if secure {
				c = tls.Client(c, &tls.Config{ServerName: "go.example.com", RootCAs: s.Certificate.Roots})
			}
			if _, err := workload.Ask(c, request); err != nil {
				t.Fatalf("%s: %v", s.name, err)
			}
			return c
		}
		for _, request := range requests[:idleConnections/5] { // so that code and tables are resident beforehand
			_ = open(request).Close()
		}
		before := workload.Resident(s.PID())
		for _, request := range requests[:idleConnections] {
			defer open(request).Close()
		}
		time.Sleep(time.Second)
		return float64(workload.Resident(s.PID())-before) / idleConnections / 1000
	}
}
