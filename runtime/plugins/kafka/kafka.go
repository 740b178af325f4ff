// Package kafka sends clicks to Kafka or Redpanda. With a spool, they outlast an
// outage of the broker and a restart of the server.
package kafka

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/kafkaclient"
	"github.com/turnout-edge/turnout/clicks/spool"
	"github.com/turnout-edge/turnout/runtime"
)

// Plugin returns the sink behind --clicks kafka://HOST:PORT/TOPIC.
func Plugin() runtime.Plugin {
	p := &plugin{spoolSize: 1 << 30, sinks: map[string]int{}}
	return runtime.Plugin{Name: "kafka", Flags: p.flags, Start: p.start, Sink: p.open}
}

type plugin struct {
	spoolDir  string
	spoolSize byteSize
	sinks     map[string]int // how many have been opened, by topic
}

func (p *plugin) flags(flags *flag.FlagSet) {
	flags.StringVar(&p.spoolDir, "spool", "", "keep clicks in `DIR` until Kafka has them")
	flags.Var(&p.spoolSize, "spool-size", "the `SIZE` of each Kafka sink's spool, past which clicks are dropped")
}

func (p *plugin) start(_ context.Context, host *runtime.Host) error {
	if p.spoolDir != "" &&
		!slices.ContainsFunc(host.Clicks, func(sink string) bool { return strings.HasPrefix(sink, "kafka:") }) {
		host.Log.Warn("--spool does nothing without --clicks kafka://...")
	}
	return nil
}

func (p *plugin) open(_ context.Context, host *runtime.Host, written string) (clicks.Sink, error) {
	target, err := kafkaclient.Parse("kafka:" + written)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", runtime.ErrUsage, err)
	}
	log := host.Log.With("topic", target.Topic)
	producer, err := newProducer(target, log)
	if err != nil {
		return nil, err
	}
	var disk *spool.Spool
	if p.spoolDir != "" {
		if disk, err = spool.Open(p.folder(target.Topic), int64(p.spoolSize)); err != nil {
			producer.client.Close()
			return nil, fmt.Errorf("--spool: %w", err)
		}
	}
	s := newSink(producer, disk, log)
	host.OnReadiness(func() string {
		if s.stalled() {
			return "Kafka is not taking clicks for " + target.Topic
		}
		return ""
	})
	return s, nil
}

// folder leaves the brokers out of the name, so that a spool is still sent after
// their addresses change.
func (p *plugin) folder(topic string) string {
	p.sinks[topic]++
	if p.sinks[topic] > 1 {
		topic += "~" + strconv.Itoa(p.sinks[topic])
	}
	return filepath.Join(p.spoolDir, topic)
}

type byteSize int64

func (b *byteSize) String() string { return humanize.IBytes(uint64(max(*b, 0))) }

func (b *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < 64<<10 || size > math.MaxInt64 {
		return errors.New("write a size of 64KiB or more, such as 500MB or 2GiB")
	}
	*b = byteSize(size)
	return nil
}
