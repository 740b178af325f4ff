//go:build unix

package ingest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func (s backends) runIngester(binary string) *servers.Turnout {
	return servers.RunTurnout(s.t, binary, "ingest", "--kafka", s.kafka.URL(), "--clickhouse", s.clickHouse.URL)
}

func (s backends) total(binary string) int {
	s.t.Helper()
	output, err := exec.Command(binary, "stats", "--clickhouse", s.clickHouse.URL, "--json", "--by", "link").Output()
	must(s.t, err)
	var answer struct{ Total int }
	must(s.t, json.Unmarshal(output, &answer))
	return answer.Total
}

// holdCommits makes the broker lose offset commits for as long as the result is set.
func (s backends) holdCommits() *atomic.Bool {
	var hold atomic.Bool
	hold.Store(true)
	s.kafka.ControlKey(kmsg.OffsetCommit.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		s.kafka.KeepControl()
		return nil, syscall.ECONNRESET, hold.Load()
	})
	return &hold
}

func TestHundredThousandClicksThroughEveryFailure(t *testing.T) {
	t.Parallel()
	s := runBackends(t)
	binary := servers.BuildTurnout(t)
	spool := t.TempDir()
	pop := fakeclicks.RunPOP(t, binary, "--clicks", s.kafka.URL(), "--spool", spool)
	ingester := s.runIngester(binary)
	sent := 0
	visit := func(n int) {
		pop.Visit(n)
		sent += n
	}
	awaitStats := func() {
		t.Helper()
		servers.Eventually(t, strconv.Itoa(sent)+" clicks in stats", func() bool { return s.total(binary) == sent })
	}
	awaitSent := func() {
		t.Helper()
		servers.Eventually(t, "the POP to send all", func() bool { return pop.Clicks("waiting") == 0 })
	}
	visit(20_000)
	awaitStats()
	awaitSent()

	t.Log("the broker stops; the POP is restarted, then killed")
	s.kafka.Stop()
	visit(30_000)
	if code := pop.Stop(syscall.SIGTERM); code != 0 {
		t.Fatalf("the POP exited with %d", code)
	}
	pop.Start()
	visit(10_000)
	servers.Eventually(t, "the spool to have them", func() bool { return lastSegmentLines(t, spool) == 10_000 })
	pop.Kill()
	pop.Start()
	if accepted, waiting := pop.Clicks("accepted_total"), pop.Clicks("waiting"); accepted != 40_000 || waiting != 40_000 {
		t.Errorf("after the restart %d are accepted and %d waiting", accepted, waiting)
	}
	s.kafka.Start()
	awaitStats()
	s.awaitCommitted()

	t.Log("the ingester is killed between an insert and its commit")
	hold := s.holdCommits()
	visit(10_000)
	awaitStats()
	ingester.Kill()
	hold.Store(false)

	t.Log("and again in the middle of an insert")
	ingester.Start()
	s.clickHouse.Freeze()
	visit(10_000)
	servers.Eventually(t, "a batch in hand",
		func() bool { return servers.Metric(ingester.Admin, "turnout_ingest_batch_records") > 0 })
	ingester.Kill()
	s.clickHouse.Thaw()
	ingester.Start()

	t.Log("ClickHouse is killed")
	visit(10_000)
	s.clickHouse.Kill()
	visit(10_000)
	s.clickHouse.Start()

	awaitSent()
	s.awaitCommitted()
	if total, dropped := s.total(binary), pop.Clicks("dropped_total"); total != 100_000 || dropped != 0 {
		t.Errorf("stats has %d clicks, and the POP dropped %d", total, dropped)
	}
	ids, records := map[string]bool{}, s.kafka.Kcat("%s")
	for _, record := range records {
		var click clicks.Event
		must(t, json.Unmarshal([]byte(record), &click))
		ids[click.ID] = true
	}
	if len(records) != 100_000 || len(ids) != 100_000 {
		t.Errorf("kcat read %d records, with %d ids", len(records), len(ids))
	}
	if code := ingester.Stop(syscall.SIGTERM); code != 0 {
		t.Errorf("the ingester exited with %d", code)
	}
}

func lastSegmentLines(t *testing.T, spool string) int {
	t.Helper()
	segments, _ := filepath.Glob(filepath.Join(spool, "*", "0*"))
	data, err := os.ReadFile(segments[len(segments)-1])
	must(t, err)
	return clicks.Batch(data).Len()
}
