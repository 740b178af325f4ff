package kafka

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/clicks/kafkaclient"
	"github.com/turnout-edge/turnout/clicks/spool"
)

var newline = []byte{'\n'}

// producer sends lines as records. Its client is idempotent and never gives up on
// a record in flight, so its own retries write nothing twice.
type producer struct {
	client             *kgo.Client
	keys               keys
	delivered, refused atomic.Int64
	log                *slog.Logger
	complain           rate.Sometimes
	complainOfDrops    rate.Sometimes
	// producing keeps one lane's records out of the batch of a record that another sends alone.
	producing sync.Mutex
}

func newProducer(target *kafkaclient.Target, log *slog.Logger) (*producer, error) {
	client, err := target.Client(log, kgo.ProducerLinger(10*time.Millisecond), kgo.ProducerBatchMaxBytes(512<<10))
	return &producer{
		client:          client,
		log:             log,
		complain:        rate.Sometimes{Interval: time.Minute},
		complainOfDrops: rate.Sometimes{Interval: time.Minute},
	}, err
}

// Send implements spool.Sender.
func (p *producer) Send(ctx context.Context, lines []byte) error {
	return p.sendOrHalve(ctx, p.records(lines))
}

// Progress implements spool.Sender.
func (p *producer) Progress() (delivered, refused int64) { return p.delivered.Load(), p.refused.Load() }

// Close implements spool.Sender.
func (p *producer) Close() { p.client.Close() }

// sendOrHalve drops only a record that is refused alone. A broker judges a batch as a
// whole, by its size or by one bad record, so what it refuses is sent again in halves.
func (p *producer) sendOrHalve(ctx context.Context, records []*kgo.Record) error {
	refused, err := p.sendUntilAnswered(ctx, records)
	if err != nil || len(refused) == 0 {
		return err
	}
	if len(records) == 1 {
		p.refused.Add(1)
		p.complainOfDrops.Do(func() { p.log.Error("Kafka refuses clicks, so they are dropped", "error", refused[0].Err) })
		return nil
	}
	for half := range slices.Chunk(unsent(refused), (len(refused)+1)/2) {
		if err := p.sendOrHalve(ctx, half); err != nil {
			return err
		}
	}
	return nil
}

// sendUntilAnswered waits out what an operator can mend, such as a missing topic or
// permission. It returns the records that were refused for their size or content.
func (p *producer) sendUntilAnswered(ctx context.Context, records []*kgo.Record) (kgo.ProduceResults, error) {
	var refused kgo.ProduceResults
	for len(records) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var failed kgo.ProduceResults
		var recreated string
		for _, result := range p.produce(ctx, records) {
			switch err := result.Err; {
			case err == nil:
				p.delivered.Add(1)
			case errors.Is(err, kerr.MessageTooLarge),
				errors.Is(err, kerr.RecordListTooLarge),
				errors.Is(err, kerr.InvalidRecord):
				refused = append(refused, result)
			default:
				if errors.Is(err, kerr.UnknownTopicID) {
					recreated = result.Record.Topic
				}
				failed = append(failed, result)
				if ctx.Err() == nil {
					p.complain.Do(func() { p.log.Warn("Kafka is not taking clicks; they will wait", "error", err) })
				}
			}
		}
		if recreated != "" { // the client holds on to the deleted topic until told to forget it
			p.client.PurgeTopicsFromClient(recreated)
		}
		records = unsent(failed)
		if len(records) > 0 {
			spool.Pause(ctx)
		}
	}
	return refused, nil
}

func (p *producer) produce(ctx context.Context, records []*kgo.Record) kgo.ProduceResults {
	p.producing.Lock()
	defer p.producing.Unlock()
	return p.client.ProduceSync(ctx, records...)
}

// unsent returns new records for failed ones, which the client has written its own state into.
func unsent(results kgo.ProduceResults) []*kgo.Record {
	records := make([]*kgo.Record, len(results))
	for i, result := range results {
		records[i] = &kgo.Record{Key: result.Record.Key, Value: result.Record.Value}
	}
	return records
}

func (p *producer) records(lines []byte) []*kgo.Record {
	count, now := bytes.Count(lines, newline), time.Now()
	records := make([]kgo.Record, 0, count)
	pointers := make([]*kgo.Record, 0, count)
	keys := make([]byte, 0, count*keyBytes)
	for line := range bytes.Lines(lines) {
		keys = p.keys.appendKey(keys, line, now)
		records = append(records,
			kgo.Record{Key: keys[len(keys)-keyBytes:], Value: bytes.TrimSuffix(line, newline), Timestamp: now})
		pointers = append(pointers, &records[len(records)-1])
	}
	return pointers
}
