//go:build linux

package stats

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func BenchmarkStatsOneMillion(b *testing.B) { benchmarkStats(b, 1_000_000) }
func BenchmarkStatsTenMillion(b *testing.B) { benchmarkStats(b, 10_000_000) }

// benchmarkStats has the binary count clicks on 100,000 links. Each has a visitor and a referrer
// of its own, the worst case for memory. They come through a pipe, which spares the disk 4.5 GB.
func benchmarkStats(b *testing.B, total int) {
	binary := servers.BuildTurnout(b)
	for b.Loop() {
		in, out := io.Pipe()
		go func() { out.CloseWithError(writeClicks(out, total)) }()
		command := exec.Command(binary, "stats", "-", "--include-bots", "--json")
		start := time.Now()
		command.Stdin = in
		output, err := command.Output()
		must(b, err)
		var report Report
		must(b, json.Unmarshal(output, &report))
		if report.Total != int64(total) || math.Abs(float64(report.Visitors)/float64(total)-1) > 0.025 ||
			report.Undercount["link"] > 0 {
			b.Fatalf("counted %d by %d visitors, short by %v", report.Total, report.Visitors, report.Undercount)
		}
		b.ReportMetric(float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
		b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s")
		b.ReportMetric(float64(total)/time.Since(start).Seconds(), "clicks/s")
	}
	b.ReportMetric(0, "ns/op")
}

func writeClicks(w io.Writer, total int) error {
	formats := make([]string, 1000)
	for i := range formats {
		e := fakeclicks.Event(i * 10_007)
		e.Slug, e.Referrer, e.UAHash = "link-%d", "site-%d.example.org", "%016x"
		formats[i] = string(fakeclicks.Line(e))
	}
	out := bufio.NewWriterSize(w, 1<<20)
	for i := range total {
		fmt.Fprintf(out, formats[i%len(formats)], i%100_000, i, i)
	}
	return out.Flush()
}
