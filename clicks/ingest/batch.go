package ingest

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/clicklog"
)

// batch is Kafka records, divided into the clicks and those that could not be read.
type batch struct {
	clicks   []*clickhouse.Click // oldest first
	rejected []*clickhouse.Rejected
}

func (in *Ingester) parseBatch(records []*kgo.Record) batch {
	rows := make([]clickhouse.Click, len(records))
	b := batch{clicks: make([]*clickhouse.Click, 0, len(records))}
	for i, record := range records {
		if err := parse(record.Value, &rows[i].Event); err != nil {
			b.rejected = append(b.rejected, reject(record, err))
		} else {
			b.clicks = append(b.clicks, &rows[i])
		}
	}
	slices.SortStableFunc(b.clicks, func(x, y *clickhouse.Click) int { return x.Time.Compare(y.Time) })
	for _, click := range b.clicks {
		click.Marks = in.Marker.Mark(&click.Event)
	}
	if len(b.rejected) > 0 {
		in.Log.Warn("setting aside records that are no clicks, in the table rejected_clicks", "records", len(b.rejected))
	}
	return b
}

func parse(record []byte, event *clicks.Event) error {
	switch err := clicklog.Parse(record, event); {
	case err != nil:
		return err
	case event.ID == "":
		return errors.New("no id, so it could not be counted once")
	case event.Status < 0 || event.Status > math.MaxUint16:
		return errors.New("no HTTP status")
	}
	return nil
}

func reject(record *kgo.Record, reason error) *clickhouse.Rejected {
	at := record.Timestamp
	if !clicklog.Plausible(at) {
		at = time.Now()
	}
	return &clickhouse.Rejected{
		Time:      at,
		Topic:     record.Topic,
		Partition: record.Partition,
		Offset:    record.Offset,
		Reason:    reason.Error(),
		Record:    record.Value,
	}
}
