package kafkaclient

import (
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/time/rate"
)

// Client returns a client for the target. It connects only when it is used.
func (t *Target) Client(log *slog.Logger, more ...kgo.Opt) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(t.Brokers...),
		kgo.ClientID("turnout"),
		kgo.DisableClientMetrics(),
		kgo.DefaultProduceTopic(t.Topic),
		kgo.ProducerBatchCompression(t.codec),
		kgo.AllowAutoTopicCreation(), // the broker's own setting decides
		kgo.WithLogger(&clientLog{log: log, rarely: rate.Sometimes{Interval: 30 * time.Second}}),
		// The defaults take many seconds to notice that a broker is back.
		kgo.MetadataMinAge(500 * time.Millisecond),
		kgo.MetadataMaxAge(time.Minute),
		kgo.RetryBackoffFn(
			func(tries int) time.Duration { return min(time.Duration(tries)*100*time.Millisecond, time.Second) },
		),
	}
	if t.tls != nil {
		options = append(options, kgo.DialTLSConfig(t.tls))
	}
	if t.sasl != nil {
		options = append(options, kgo.SASL(t.sasl))
	}
	return kgo.NewClient(append(options, more...)...)
}

// clientLog passes on why the client is retrying, which it tells nobody else.
type clientLog struct {
	log    *slog.Logger
	rarely rate.Sometimes
}

func (*clientLog) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (l *clientLog) Log(level kgo.LogLevel, message string, pairs ...any) {
	if level > l.Level() {
		return
	}
	l.rarely.Do(func() {
		log := l.log
		for pair := range slices.Chunk(pairs, 2) {
			if pair[0] == "err" || pair[0] == "addr" {
				log = log.With(pair...)
			}
		}
		log.Warn("Kafka: " + message)
	})
}
