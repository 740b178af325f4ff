//go:build unix

package kafka

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/spool"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/runtime"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pop is the part of a server from the queue on.
type pop struct {
	*clicks.Queue
	t    *testing.T
	sink *spool.Forwarder
}

func start(t *testing.T, url string, args ...string) *pop {
	t.Helper()
	plugin := Plugin()
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	var options runtime.Options
	flags.StringVar(&options.Spool, "spool", "", "")
	flags.Int64Var(&options.SpoolSize, "spool-size", runtime.DefaultSpoolSize, "")
	must(t, flags.Parse(args))
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	options.Log = log
	opened, err := plugin.Sink(t.Context(), &runtime.Host{Options: options},
		strings.TrimPrefix(url, "kafka:"))
	must(t, err)
	return &pop{clicks.NewQueue(opened, log), t, opened.(*spool.Forwarder)}
}

func (p *pop) click(first, end int) {
	for i := first; i < end; i++ {
		p.Add(fakeclicks.Lines(i, i+1))
	}
}

func (p *pop) await(want clicks.Counts) {
	p.t.Helper()
	defer func() {
		if p.t.Failed() {
			p.t.Logf("counts are %+v, want %+v", p.Counts(), want)
		}
	}()
	servers.Eventually(p.t, "the counts", func() bool { return p.Counts() == want })
}

func (p *pop) stop() error { return p.Close(context.Background()) }

func wantInTopic(t *testing.T, broker *servers.Kafka, count int) {
	t.Helper()
	got := broker.Kcat("%s")
	slices.Sort(got) // by id
	if strings.Join(got, "\n")+"\n" != string(fakeclicks.Lines(0, count)) {
		t.Errorf("the topic has %d records, which are not the first %d clicks, once each", len(got), count)
	}
}

func TestOutsideClientReadsEveryCompression(t *testing.T) {
	t.Parallel()
	broker := servers.RunKafka(t)
	for i, codec := range []string{"snappy", "lz4", "zstd", "gzip", "none"} {
		broker.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
			var batch kmsg.RecordBatch
			_ = batch.ReadFrom(request.(*kmsg.ProduceRequest).Topics[0].Partitions[0].Records)
			if batch.ProducerID < 0 || request.(*kmsg.ProduceRequest).Acks != -1 {
				t.Error("the producer is not idempotent")
			}
			if got := []string{"none", "gzip", "snappy", "lz4", "zstd"}[batch.Attributes&7]; got != codec &&
				batch.NumRecords > 5 {
				t.Errorf("compressed with %s, want %s", got, codec)
			}
			broker.DropControl()
			return nil, nil, false //nolint:nilnil // lets the broker answer
		})
		p := start(t, broker.URL()+"?compression="+codec)
		p.click(i*200, i*200+200)
		p.await(clicks.Counts{Accepted: 200, Delivered: 200})
		must(t, p.stop())
	}
	wantInTopic(t, broker, 1000)
}

func TestARecreatedTopicTakesClicks(t *testing.T) {
	t.Parallel()
	broker := servers.RunKafka(t)
	p := start(t, broker.URL())
	p.click(500, 600)
	p.await(clicks.Counts{Accepted: 100, Delivered: 100})
	broker.RecreateTopic()
	p.click(0, 200)
	p.await(clicks.Counts{Accepted: 300, Delivered: 300})
	must(t, p.stop())
	wantInTopic(t, broker, 200)
}

func TestViralLinkSpreadsOverPartitions(t *testing.T) {
	t.Parallel()
	for name, visitors := range map[string]int{"a crowd": 2000, "one visitor": 1} {
		t.Run(name, func(t *testing.T) {
			broker := servers.RunKafka(t)
			p := start(t, broker.URL())
			for i := range 2000 {
				click := fakeclicks.Event(i % visitors)
				click.ID = fakeclicks.Event(i).ID
				click.Domain = ""
				click.Slug = "viral"
				p.Add(fakeclicks.Line(click))
			}
			p.await(clicks.Counts{Accepted: 2000, Delivered: 2000})
			must(t, p.stop())
			for i, partition := range broker.PartitionInfos(servers.KafkaTopic) {
				if partition.HighWatermark < 400 {
					t.Errorf("partition %d has %d of 2000", i, partition.HighWatermark)
				}
			}
		})
	}
}

func TestRepeatsShareAKey(t *testing.T) {
	var k keys
	first := fakeclicks.Event(0)
	again := fakeclicks.Event(6)
	other := fakeclicks.Event(6)
	again.IP = first.IP
	again.UAHash = first.UAHash
	again.UTMCampaign = `,"ip":"`
	key := func(e clicks.Event) string { return string(k.appendKey(nil, fakeclicks.Line(e), fakeclicks.Start)) }
	if key(first) != key(again) || key(first) == key(other) {
		t.Errorf("keys %s and %s should be equal, and differ from %s", key(first), key(again), key(other))
	}
}

func TestOutageLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		begin, end func(*servers.Kafka)
		flags      []string
	}{
		"stopped":          {(*servers.Kafka).Stop, (*servers.Kafka).Start, nil},
		"silent, spooling": {(*servers.Kafka).Freeze, (*servers.Kafka).Thaw, []string{"--spool", t.TempDir()}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker := servers.RunKafka(t)
			p := start(t, broker.URL(), test.flags...)
			p.click(0, 100)
			p.await(clicks.Counts{Accepted: 100, Delivered: 100})
			test.begin(broker)
			p.click(100, 3000)
			servers.Eventually(t, "readiness to tell", p.sink.Stalled)
			p.await(clicks.Counts{Accepted: 3000, Delivered: 100, Waiting: 2900})
			test.end(broker)
			p.await(clicks.Counts{Accepted: 3000, Delivered: 3000})
			must(t, p.stop())
			wantInTopic(t, broker, 3000)
		})
	}
}

func TestSpoolOutlastsRestartAndTornRecord(t *testing.T) {
	t.Parallel()
	broker, dir := servers.RunKafka(t), t.TempDir()
	broker.Stop()
	p := start(t, broker.URL(), "--spool", dir)
	p.click(0, 1000)
	must(t, p.stop())
	segment := filepath.Join(dir, servers.KafkaTopic, "0000000000000001.v1")
	info, err := os.Stat(segment)
	must(t, err)
	must(t, os.Truncate(segment, info.Size()-50))

	p = start(t, broker.URL(), "--spool", dir)
	p.await(clicks.Counts{Accepted: 1000, Waiting: 1000})
	p.click(999, 1100)
	broker.Start()
	p.await(clicks.Counts{Accepted: 1101, Delivered: 1100, Dropped: 1})
	must(t, p.stop())
	wantInTopic(t, broker, 1100)
}

func TestFullSpoolDropsTheNewest(t *testing.T) {
	t.Parallel()
	broker := servers.RunKafka(t)
	broker.Stop()
	p := start(t, broker.URL(), "--spool", t.TempDir(), "--spool-size", "65536")
	taken, err := p.sink.Write(t.Context(), fakeclicks.Lines(0, 1000))
	if taken < 100 || taken > 200 || err == nil {
		t.Errorf("took %d, error %v", taken, err)
	}
	broker.Start()
	servers.Eventually(t, "the spool to empty", func() bool { return p.Counts().Delivered == int64(taken) })
	must(t, p.stop())
	wantInTopic(t, broker, taken)
}

func TestBrokenSpoolStillDelivers(t *testing.T) {
	t.Parallel()
	broker, dir := servers.RunKafka(t), t.TempDir()
	p := start(t, broker.URL(), "--spool", dir)
	must(t, os.RemoveAll(dir))
	p.click(0, 100)
	p.await(clicks.Counts{Accepted: 100, Delivered: 100})
	must(t, p.stop())
	wantInTopic(t, broker, 100)
}

func TestStopWithoutSpoolSaysWhatIsLost(t *testing.T) {
	t.Parallel()
	broker := servers.RunKafka(t)
	p := start(t, broker.URL())
	p.click(0, 1)
	p.await(clicks.Counts{Accepted: 1, Delivered: 1})
	broker.Freeze()
	p.click(1, 11)
	if err := p.stop(); err == nil || !strings.Contains(err.Error(), "10 clicks were not sent") {
		t.Errorf("got %v", err)
	}
}

func TestClicksWaitForTheirTopic(t *testing.T) {
	t.Parallel()
	broker := servers.RunKafka(t)
	must(t, broker.DeleteTopic(servers.KafkaTopic))
	p := start(t, broker.URL())
	p.click(0, 10)
	servers.Eventually(t, "readiness to tell", p.sink.Stalled)
	must(t, broker.CreateTopic(servers.KafkaTopic, 2, nil))
	p.await(clicks.Counts{Accepted: 10, Delivered: 10})
	must(t, p.stop())
}

func TestRecordThatCanNeverBeSentIsDropped(t *testing.T) {
	t.Parallel()
	p := start(t, servers.RunKafka(t).URL())
	p.Add(clicks.Batch(strings.Repeat("x", 1<<20) + "\n"))
	p.await(clicks.Counts{Accepted: 1, Dropped: 1})
	p.click(0, 1)
	p.await(clicks.Counts{Accepted: 2, Delivered: 1, Dropped: 1})
	must(t, p.stop())
}

func TestBatchOverTheBrokersLimitLosesOnlyTheRecordThatIsTooLarge(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"from memory": nil, "from the spool": {"--spool", t.TempDir()}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker := servers.RunKafka(t, kfake.BrokerConfigs(map[string]string{"message.max.bytes": "16384"}))
			url := broker.URL() + "?compression=none"
			broker.Stop()
			p := start(t, url, flags...)
			p.click(0, 1000)
			p.Add(clicks.Batch(strings.Repeat("x", 20_000) + "\n"))
			p.click(1000, 2000)
			if flags != nil {
				must(t, p.stop())
				p = start(t, url, flags...)
			}
			broker.Start()
			p.await(clicks.Counts{Accepted: 2001, Delivered: 2000, Dropped: 1})
			must(t, p.stop())
			wantInTopic(t, broker, 2000)
		})
	}
}
