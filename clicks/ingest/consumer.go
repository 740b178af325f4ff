package ingest

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/time/rate"
)

const (
	// A batch is stored once it is this large or this old. ClickHouse does best
	// with about one insert a second.
	batchRecords = 50_000
	batchBytes   = 32 << 20
	batchDelay   = time.Second
	// sessionTimeout is how long a killed member keeps its partitions. Brokers
	// allow no less by default.
	sessionTimeout = 6 * time.Second
	leaveTimeout   = 5 * time.Second
)

type consumer struct {
	client     *kgo.Client
	disconnect context.CancelFunc
	metrics    *metrics
	log        *slog.Logger
	logLimit   rate.Sometimes
	// topicDeleted means that this client must be replaced: it would never read a new topic of the same name.
	topicDeleted bool
}

func (in *Ingester) join() (c *consumer, err error) {
	connected, disconnect := context.WithCancel(context.Background())
	c = &consumer{
		disconnect: disconnect,
		metrics:    in.metrics,
		log:        in.Log,
		logLimit:   rate.Sometimes{Interval: time.Minute},
	}
	c.client, err = in.Kafka.Client(in.Log,
		kgo.WithContext(connected), kgo.ConsumerGroup(in.Group), kgo.ConsumeTopics(in.Kafka.Topic),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Second), kgo.BlockRebalanceOnPoll(),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(time.Second),
		// These sizes are before decompression.
		kgo.FetchMaxBytes(4<<20), kgo.FetchMaxPartitionBytes(1<<20), kgo.FetchMaxWait(batchDelay),
		kgo.OnPartitionsAssigned(c.assigned), kgo.OnPartitionsLost(c.lost), kgo.OnPartitionsRevoked(c.revoked),
	)
	if err != nil {
		disconnect()
	}
	return c, err
}

func (c *consumer) assigned(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	for _, partitions := range topics {
		for _, partition := range partitions {
			c.metrics.lag.WithLabelValues(strconv.Itoa(int(partition)))
		}
	}
}

func (c *consumer) lost(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	for _, partitions := range topics {
		for _, partition := range partitions {
			c.metrics.lag.DeleteLabelValues(strconv.Itoa(int(partition)))
		}
	}
}

func (c *consumer) revoked(ctx context.Context, client *kgo.Client, topics map[string][]int32) {
	if err := client.CommitMarkedOffsets(ctx); err != nil {
		c.log.Warn("offsets were not committed, so some clicks will be read again", "error", err)
	}
	c.lost(ctx, client, topics)
}

// poll waits for a record, and then gathers a batch.
func (c *consumer) poll(ctx context.Context) []*kgo.Record {
	records := c.fetch(ctx, batchRecords)
	if len(records) == 0 {
		return nil
	}
	gathering, cancel := context.WithTimeout(ctx, batchDelay)
	defer cancel()
	for size := bytesOf(records); len(records) < batchRecords && size < batchBytes && gathering.Err() == nil; {
		more := c.fetch(gathering, batchRecords-len(records))
		records = append(records, more...)
		size += bytesOf(more)
	}
	return records
}

func bytesOf(records []*kgo.Record) (size int) {
	for _, record := range records {
		size += len(record.Value)
	}
	return size
}

func (c *consumer) fetch(ctx context.Context, most int) []*kgo.Record {
	fetches := c.client.PollRecords(ctx, most)
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if p.Err != nil && !errors.Is(p.Err, ctx.Err()) {
			c.metrics.kafkaErrors.Inc()
			c.topicDeleted = c.topicDeleted || errors.Is(p.Err, kerr.UnknownTopicID)
			c.logLimit.Do(func() { c.log.Warn("reading from Kafka failed", "error", p.Err) })
		}
		if len(p.Records) > 0 {
			behind := p.HighWatermark - p.Records[len(p.Records)-1].Offset - 1
			c.metrics.lag.WithLabelValues(strconv.Itoa(int(p.Partition))).Set(float64(behind))
		}
	})
	if fetches.NumRecords() == 0 && fetches.Err() != nil {
		sleep(ctx, retryDelay) // a lasting error comes back at once
	}
	return fetches.Records()
}

func (c *consumer) findTopic(ctx context.Context, topic string) error {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	response, err := request.RequestWith(ctx, c.client)
	if err != nil || len(response.Topics) == 0 {
		return err
	}
	return kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

// leave commits and hands the partitions on, without waiting long for a broker
// that is away.
func (c *consumer) leave() {
	defer c.disconnect()
	defer time.AfterFunc(leaveTimeout, c.disconnect).Stop()
	c.client.CloseAllowingRebalance()
}
