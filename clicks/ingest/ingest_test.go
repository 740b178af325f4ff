//go:build unix

package ingest

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/kafkaclient"
	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const group = "turnout-ingest"

func TestMain(m *testing.M) {
	// The tests' own HTTP client keeps its connections.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"),
		goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type backends struct {
	t          testing.TB
	kafka      *servers.Kafka
	clickHouse *servers.ClickHouse
}

func runBackends(t testing.TB) backends {
	return backends{t, servers.RunKafka(t), servers.RunClickHouse(t)}
}

func (s backends) produce(lines []byte) {
	s.t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(s.kafka.Addr), kgo.DefaultProduceTopic(servers.KafkaTopic),
		kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	must(s.t, err)
	defer client.Close()
	var records []*kgo.Record
	for line := range bytes.Lines(lines) {
		records = append(records, kgo.SliceRecord(bytes.TrimSuffix(line, []byte("\n"))))
	}
	must(s.t, client.ProduceSync(s.t.Context(), records...).FirstErr())
}

func (s backends) committed() (offsets int64) {
	if info := s.kafka.GroupInfo(group); info != nil {
		for _, commit := range info.Commits[servers.KafkaTopic] {
			offsets += commit.Offset
		}
	}
	return offsets
}

func (s backends) awaitCommitted() {
	s.t.Helper()
	servers.Eventually(s.t, "every offset to be committed", func() bool { return s.committed() == s.kafka.Records() })
}

func (s backends) want(sql, want string) {
	s.t.Helper()
	if got := s.clickHouse.Query(sql); got != want {
		s.t.Errorf("%s\ngot  %q\nwant %q", sql, got, want)
	}
}

type member struct {
	*Ingester
	registry *prometheus.Registry
	stop     func()
}

func (s backends) member(clickHouseURL string) member {
	target, err := kafkaclient.Parse(s.kafka.URL())
	must(s.t, err)
	db, err := clickhouse.New(clickHouseURL)
	must(s.t, err)
	networks, err := quality.OpenNetworks("", "", nil)
	must(s.t, err)
	registry := prometheus.NewRegistry()
	return member{registry: registry, Ingester: New(Options{
		Kafka:      target,
		Group:      group,
		ClickHouse: db,
		Marker:     quality.Marker{Repeats: quality.NewRepeats(time.Minute), Networks: networks},
		Log:        slog.New(slog.NewTextHandler(s.t.Output(), nil)),
		Metrics:    registry,
	})}
}

func (s backends) ingest(retention time.Duration) member {
	m := s.member(s.clickHouse.URL)
	m.Retention = retention
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := m.Run(ctx); err != nil {
			s.t.Error(err)
		}
	})
	m.stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(m.stop)
	return m
}

// metric returns the sum of a counter's series, and their number.
func (m member) metric(name string) (sum float64, series int) {
	families, _ := m.registry.Gather()
	for _, family := range families {
		if family.GetName() == "turnout_ingest_"+name {
			for _, metric := range family.GetMetric() {
				sum, series = sum+metric.GetCounter().GetValue(), series+1
			}
		}
	}
	return sum, series
}

func (m member) await(t *testing.T, state string) {
	t.Helper()
	servers.Eventually(t, state, func() bool { got, _ := m.Readiness(); return strings.HasPrefix(got, state) })
}

func TestMalformedRecordsAreSetAsideAndRepeatsMarked(t *testing.T) {
	t.Parallel()
	servers.EachClickHouse(t, testMalformedRecordsAreSetAsideAndRepeatsMarked)
}

func testMalformedRecordsAreSetAsideAndRepeatsMarked(t *testing.T, server *servers.ClickHouse) {
	s, again := backends{t, servers.RunKafka(t), server}, fakeclicks.Event(0)
	again.ID, again.Time = "again", again.Time.Add(time.Second)
	malformed := []string{
		"", "\xff\x00", `{"id":"torn`, `{"id":7}`, `{"id":"no time"}`, `{"slug":"no id","time":"2026-03-01T00:00:00Z"}`,
		`{"id":"x","time":"1900-01-01T00:00:00Z"}`, `{"id":"x","time":"2026-03-01T00:00:00Z","status":-1}`,
		strings.Repeat("[", 200_000), `{"x":` + strings.Repeat("[", 500_000),
	}
	s.produce(
		bytes.Join(
			[][]byte{
				fakeclicks.Lines(0, 50),
				[]byte(strings.Join(malformed, "\n") + "\n"),
				fakeclicks.Lines(0, 100),
				fakeclicks.Line(again),
			},
			nil,
		),
	)
	m := s.ingest(0)
	s.awaitCommitted()
	s.want("SELECT count(), sum(is_repeat), min(quality) FROM turnout.clicks FINAL WHERE bot = 0", "91\t1\t70")
	s.want("SELECT count() FROM turnout.clicks FINAL", "101")
	s.want("SELECT count(), max(length(record)) FROM turnout.rejected_clicks FINAL WHERE reason != ''", "10\t16384")
	for name, want := range map[string]float64{"clicks_total": 151, "rejected_total": 10} {
		if got, _ := m.metric(name); got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestOffsetsWaitForTheInsert(t *testing.T) {
	t.Parallel()
	s := runBackends(t)
	s.clickHouse.Kill()
	m := s.ingest(0)
	m.await(t, "waiting for ClickHouse")
	s.clickHouse.Start()
	m.await(t, "ready")
	s.clickHouse.Kill()
	s.produce(fakeclicks.Lines(0, 100))
	m.await(t, "degraded: ClickHouse")
	m.stop()
	if s.committed() != 0 {
		t.Fatalf("%d records were committed but not stored", s.committed())
	}
	s.clickHouse.Start()
	s.ingest(0)
	s.awaitCommitted()
	s.want("SELECT count() FROM turnout.clicks FINAL", "100")

	s.clickHouse.Query("DROP DATABASE turnout")
	s.produce(fakeclicks.Lines(100, 110))
	s.awaitCommitted()
	s.want("SELECT count() FROM turnout.clicks FINAL", "10")
}

func TestMembersShareThePartitions(t *testing.T) {
	t.Parallel()
	s := runBackends(t)
	members := []member{s.ingest(0), s.ingest(0)}
	for _, m := range members {
		servers.Eventually(t, "half of the partitions",
			func() bool { _, partitions := m.metric("lag_records"); return partitions == 2 })
	}
	s.produce(fakeclicks.Lines(0, 1000))
	s.awaitCommitted()
	for _, m := range members {
		if stored, _ := m.metric("clicks_total"); stored == 0 {
			t.Error("a member stored nothing")
		}
	}
	members[0].stop()
	s.produce(fakeclicks.Lines(1000, 2000))
	s.awaitCommitted()
	s.want("SELECT count() FROM turnout.clicks FINAL", "2000")

	s.kafka.Freeze()
	members[1].await(t, "degraded: Kafka")
	members[1].stop() // must return, though the broker is silent
}

func TestRetention(t *testing.T) {
	t.Parallel()
	servers.EachClickHouse(t, testRetention)
}

func testRetention(t *testing.T, server *servers.ClickHouse) {
	s := backends{t, servers.RunKafka(t), server}
	old := fakeclicks.Event(0)
	recent := fakeclicks.Event(1)
	old.Time = time.Now().AddDate(0, 0, -32)
	recent.Time = time.Now().AddDate(0, 0, -29)
	s.produce(append(fakeclicks.Line(old), fakeclicks.Line(recent)...))
	keeper := s.ingest(0)
	s.awaitCommitted()
	keeper.stop()
	s.want("SELECT count() FROM turnout.clicks FINAL", "2")
	s.ingest(30 * 24 * time.Hour)
	servers.Eventually(t, "the old click to go",
		func() bool { return s.clickHouse.Query("SELECT id FROM turnout.clicks FINAL") == recent.ID })
}

func TestWaitsForItsTopic(t *testing.T) {
	t.Parallel()
	s := runBackends(t)
	must(t, s.kafka.DeleteTopic(servers.KafkaTopic))
	s.ingest(0).await(t, "degraded: Kafka")
	must(t, s.kafka.CreateTopic(servers.KafkaTopic, 2, nil))
	s.produce(fakeclicks.Lines(0, 10))
	s.awaitCommitted()
	s.want("SELECT count() FROM turnout.clicks FINAL", "10")
}

func TestWrongPasswordFailsAtTheStart(t *testing.T) {
	t.Parallel()
	s := runBackends(t)
	if err := s.member("http://default:wrong@" + s.clickHouse.Addr).Run(t.Context()); !clickhouse.Denied(err) {
		t.Errorf("got %v", err)
	}
}

func TestARecreatedTopicIsReadFromItsStart(t *testing.T) {
	s := runBackends(t)
	s.ingest(0)
	s.produce(fakeclicks.Lines(0, 100))
	s.awaitCommitted()
	s.kafka.RecreateTopic()
	s.produce(fakeclicks.Lines(100, 300))
	s.awaitCommitted()
	s.want("SELECT count() FROM turnout.clicks FINAL", "300")
}
