// Package clicks records redirects without ever holding one up, and hands the
// records to sinks.
package clicks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"time"
)

// Event is one click. Its JSON is the same in a file and in Kafka.
type Event struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	POP  string    `json:"pop"`
	// Domain and Slug are the link's own, never an alias.
	Domain  string `json:"domain"`
	Slug    string `json:"slug"`
	Rule    string `json:"rule"`
	Variant string `json:"variant"`
	// Weight is the variant's share in percent.
	Weight float64 `json:"weight"`
	// To is the destination as authored, without the visitor's query.
	To          string `json:"to"`
	Status      int    `json:"status"`
	Country     string `json:"country"`
	Device      string `json:"device"`
	OS          string `json:"os"`
	Browser     string `json:"browser"`
	Language    string `json:"language"`
	Referrer    string `json:"referrer"`
	Bot         bool   `json:"bot"`
	UTMSource   string `json:"utm_source"`
	UTMMedium   string `json:"utm_medium"`
	UTMCampaign string `json:"utm_campaign"`
	// IP is cut to its /24 or /48.
	IP     string `json:"ip"`
	UAHash string `json:"ua_hash"`
	// Tags are the link's, as they were at the time.
	Tags  []string `json:"tags,omitempty"`
	InApp string   `json:"in_app,omitempty"`
	// Path is what the visitor asked for, without its query. Only the click of a
	// pattern or of not_found has one.
	Path string `json:"path,omitempty"`
}

// Batch is some clicks as JSON, one a line, each ending in a newline.
type Batch []byte

// Len returns the number of whole clicks.
func (b Batch) Len() int { return bytes.Count(b, []byte{'\n'}) }

// Cut returns the first clicks that fit in some bytes, and at least one.
func (b Batch) Cut(size int) Batch {
	if len(b) <= size {
		return b
	}
	end := max(bytes.LastIndexByte(b[:size], '\n'), bytes.IndexByte(b, '\n'))
	return b[:cmp.Or(end+1, len(b))]
}

// Events decodes the clicks. They stay valid after the Batch is reused.
func (b Batch) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for line := range bytes.Lines(b) {
			var event Event
			if json.Unmarshal(line, &event) == nil && !yield(event) {
				return
			}
		}
	}
}

// Sink takes clicks somewhere. Each Sink has a queue and a goroutine of its own,
// so it may block: that fills its queue, and holds up nothing else.
type Sink interface {
	// Write delivers a batch, which is valid only during the call, and returns
	// how many clicks it took. The rest are counted as dropped. ctx ends when a
	// stopping server runs out of time.
	Write(ctx context.Context, batch Batch) (taken int, err error)
	// Close is called once, after the last Write.
	Close(ctx context.Context) error
}

// Forwarder is a Sink whose Write only stores clicks, to deliver them later.
// They count as waiting until Progress says otherwise.
type Forwarder interface {
	Sink
	// Progress returns how many clicks an earlier process left to this one, and how
	// many, of those and of the ones that Write took, have been delivered and
	// dropped so far. It may be called at any time, and must not block.
	Progress() (recovered, delivered, dropped int64)
}
