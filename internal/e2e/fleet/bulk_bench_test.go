//go:build linux

package fleet

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

var bulkLinks = flag.Int("links", 100_000, "how many six-rule links BenchmarkBulk uses")

// writeBulkLinks holds one file at a time, since Linux counts a parent's peak memory into its child's.
func writeBulkLinks(b *testing.B) string {
	folder := b.TempDir()
	for first := 0; first < *bulkLinks; first += 1000 {
		file := workload.SixRules(first, min(first+1000, *bulkLinks))
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(first, ".yaml")), file, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return folder
}

// BenchmarkBulk runs each command that handles every link, and reports its time
// as a multiple of check's, and its peak memory. The revert of the apply deletes
// every link, and "redo" is the revert of that.
func BenchmarkBulk(b *testing.B) {
	for b.Loop() {
		f, _ := durableFleet(b)
		files := writeBulkLinks(b)
		backup := filepath.Join(b.TempDir(), "links.backup")
		b.Setenv("TURNOUT_ORIGIN", f.URL)
		b.Setenv("TURNOUT_TOKEN", servers.Token)
		b.Setenv("GOGC", "")
		var check time.Duration
		for _, step := range []struct {
			name string
			args []string
		}{
			{"check", []string{"check", files}},
			{"apply", []string{"apply", files}},
			{"export", []string{"export", b.TempDir()}},
			{"backup", []string{"export", "--backup", backup}},
			{"revert", []string{"revert", "1", "--yes"}},
			{"redo", []string{"revert", "2"}},
			{"prune", []string{"apply", "--prune", "--yes", "--overwrite", servers.WriteLinks(b, []byte("links: {}"))}},
			{"restore", []string{"apply", "--restore", backup}},
		} {
			command := exec.CommandContext(b.Context(), f.Binary, step.args...)
			originCPU := workload.CPU(f.Origin.PID())
			began := time.Now()
			output, err := command.CombinedOutput()
			took := time.Since(began)
			if err != nil {
				b.Fatalf("%s: %v\n%s", step.name, err, output)
			}
			if step.name == "check" {
				check = took
			}
			state := command.ProcessState
			b.Logf("%s: %.2fs, with %.2fs of CPU in the command and %.2fs in the origin", step.name, took.Seconds(),
				(state.UserTime() + state.SystemTime()).Seconds(), (workload.CPU(f.Origin.PID()) - originCPU).Seconds())
			b.ReportMetric(took.Seconds()/check.Seconds(), step.name+"/check")
			if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
				b.ReportMetric(float64(usage.Maxrss)*1024/1e6, step.name+"-MB")
			}
		}
	}
	b.ReportMetric(0, "ns/op")
}
