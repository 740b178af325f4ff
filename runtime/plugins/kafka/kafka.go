// Package kafka sends clicks to Kafka or Redpanda. With a spool, they outlast an
// outage of the broker and a restart of the server.
package kafka

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/kafkaclient"
	"github.com/turnout-edge/turnout/clicks/spool"
	"github.com/turnout-edge/turnout/runtime"
)

// Plugin returns the sink behind --clicks kafka://HOST:PORT/TOPIC.
func Plugin() runtime.Plugin {
	p := &plugin{sinks: map[string]int{}}
	return runtime.Plugin{Name: "kafka", Sink: p.open}
}

type plugin struct {
	sinks map[string]int // how many have been opened, by topic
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
	if host.Spool != "" {
		if disk, err = spool.Open(filepath.Join(host.Spool, p.folder(target.Topic)), host.SpoolSize); err != nil {
			producer.Close()
			return nil, fmt.Errorf("--spool: %w", err)
		}
	}
	s := spool.Forward(producer, disk, log)
	host.OnReadiness(func() string {
		if s.Stalled() {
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
	return topic
}
