package clickhouse

import (
	"context"
	"encoding/binary"
	"math"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/quality"
)

// Click is a row of the clicks table.
type Click struct {
	clicks.Event
	quality.Marks
}

// Rejected is a Kafka record that could not be read as a click.
type Rejected struct {
	Time      time.Time
	Topic     string
	Partition int32
	Offset    int64
	Reason    string
	Record    []byte
}

const (
	// keptBytes is how much of a rejected record is stored.
	keptBytes = 16 << 10
	// daysPerInsert stays below the 100 partitions that servers allow an insert.
	daysPerInsert = 50
	secondsPerDay = 24 * 60 * 60
)

var (
	clickColumns = []string{
		"id", "time", "millisecond", "pop", "domain", "slug", "rule", "variant", "weight", "to", "status",
		"country", "device", "os", "browser", "language", "referrer", "bot", "utm_source", "utm_medium", "utm_campaign",
		"ip", "ua_hash", "asn", "is_repeat", "is_hosting", "is_anonymous", "quality", "tags", "in_app", "path",
	}
	rejectedColumns = []string{"time", "kafka_topic", "kafka_partition", "kafka_offset", "reason", "record"}
)

// InsertClicks stores clicks. Storing one again changes no count.
func InsertClicks(ctx context.Context, db *Client, rows []*Click) error {
	return insert(ctx, db, Clicks, clickColumns, rows)
}

// InsertRejected sets records aside. Storing one again changes no count.
func InsertRejected(ctx context.Context, db *Client, rows []*Rejected) error {
	return insert(ctx, db, rejected, rejectedColumns, rows)
}

type row interface {
	day() int64
	appendTo(b rowBinary) rowBinary
}

func insert[Row row](ctx context.Context, db *Client, table string, columns []string, rows []Row) error {
	const usualRowBytes = 256
	body := make(rowBinary, 0, len(rows)*usualRowBytes)
	days := map[int64]bool{}
	for i, row := range rows {
		body = row.appendTo(body)
		days[row.day()] = true
		if len(days) == daysPerInsert || i == len(rows)-1 {
			if err := db.Insert(ctx, table, columns, body); err != nil {
				return err
			}
			body, days = nil, map[int64]bool{}
		}
	}
	return nil
}

func (c *Click) day() int64    { return c.Time.Unix() / secondsPerDay }
func (r *Rejected) day() int64 { return r.Time.Unix() / secondsPerDay }

func (c *Click) appendTo(b rowBinary) rowBinary {
	b = b.texts(c.ID).integer(4, c.Time.Unix()).integer(2, int64(c.Time.Nanosecond()/1e6))
	b = b.texts(c.POP, c.Domain, c.Slug, c.Rule, c.Variant).float(c.Weight).texts(c.To).integer(2, int64(c.Status))
	b = b.texts(c.Country, c.Device, c.OS, c.Browser, c.Language, c.Referrer).flags(c.Bot)
	b = b.texts(c.UTMSource, c.UTMMedium, c.UTMCampaign, c.IP, c.UAHash)
	b = b.integer(4, int64(c.ASN)).flags(c.Repeat, c.Hosting, c.Anonymous).integer(1, int64(c.Score(c.Bot)))
	b = binary.AppendUvarint(b, uint64(len(c.Tags)))
	return b.texts(c.Tags...).texts(c.InApp, c.Path)
}

func (r *Rejected) appendTo(b rowBinary) rowBinary {
	b = b.integer(4, r.Time.Unix()).texts(r.Topic).integer(4, int64(r.Partition)).integer(8, r.Offset)
	return b.texts(r.Reason, string(r.Record[:min(len(r.Record), keptBytes)]))
}

// rowBinary is ClickHouse's format of that name. Text goes by its length, so
// nothing in it is ever read as syntax.
type rowBinary []byte

func (b rowBinary) texts(values ...string) rowBinary {
	for _, text := range values {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	return b
}

// integer appends the lowest bytes of n.
func (b rowBinary) integer(bytes int, n int64) rowBinary {
	return binary.LittleEndian.AppendUint64(b, uint64(n))[:len(b)+bytes] //nolint:gosec // two's complement is the format
}

func (b rowBinary) float(f float64) rowBinary {
	return binary.LittleEndian.AppendUint64(b, math.Float64bits(f))
}

func (b rowBinary) flags(values ...bool) rowBinary {
	for _, set := range values {
		b = append(b, 0)
		if set {
			b[len(b)-1] = 1
		}
	}
	return b
}
