package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/spool"
)

const (
	// A stopping server waits this long for the broker: longer for clicks that
	// would be lost than for those that the next start will send.
	memoryGrace = 5 * time.Second
	spoolGrace  = 2 * time.Second
	// stallTime is how long a send may take before readiness mentions it.
	stallTime = 3 * time.Second
)

// sink stores every click before sending it, so that a request costs the same
// whether the broker is there or not.
type sink struct {
	producer *producer
	disk     *spool.Spool // or nil
	memory   memory
	// lanes are tried in order: the spool's if there is one, then memory's.
	lanes   []*lane
	damaged atomic.Int64

	closing  chan struct{}
	abort    context.CancelFunc
	log      *slog.Logger
	complain rate.Sometimes
}

var _ clicks.Forwarder = (*sink)(nil)

// lane is a backlog with a goroutine that empties it.
type lane struct {
	backlog
	grace       time.Duration
	added, done chan struct{}
	sendingFrom atomic.Pointer[time.Time]
}

func newSink(producer *producer, disk *spool.Spool, log *slog.Logger) *sink {
	ctx, abort := context.WithCancel(context.Background())
	s := &sink{
		producer: producer, disk: disk, closing: make(chan struct{}), abort: abort,
		log: log, complain: rate.Sometimes{Interval: time.Minute},
	}
	if disk != nil {
		if disk.Recovered() > 0 {
			log.Info("sending the clicks that were left in the spool", "clicks", disk.Recovered())
		}
		s.addLane(ctx, disk, spoolGrace)
	}
	s.addLane(ctx, &s.memory, memoryGrace)
	return s
}

func (s *sink) addLane(ctx context.Context, b backlog, grace time.Duration) {
	l := &lane{backlog: b, grace: grace, added: make(chan struct{}, 1), done: make(chan struct{})}
	s.lanes = append(s.lanes, l)
	go s.forward(ctx, l)
}

func (s *sink) Write(_ context.Context, batch clicks.Batch) (taken int, err error) {
	stored := 0
	for _, l := range s.lanes {
		if err != nil {
			s.warn("the spool cannot be written, so clicks wait in memory", err)
		}
		var n int
		n, err = l.Append(batch[stored:])
		select {
		case l.added <- struct{}{}:
		default:
		}
		stored += n
		if err == nil || errors.Is(err, spool.ErrFull) {
			break
		}
	}
	return batch[:stored].Len(), err
}

func (s *sink) forward(ctx context.Context, l *lane) {
	defer close(l.done)
	for last := false; ctx.Err() == nil; {
		lines, damaged, err := l.Peek()
		switch {
		case err != nil:
			s.warn("the spool cannot be read", err)
			pause(ctx)
		case len(lines) > 0 || damaged > 0:
			s.send(ctx, l, lines, damaged)
		case last:
			return
		default:
			select {
			case <-l.added:
			case <-s.closing:
				last = true // after one more look: a Write may have come just before
			}
		}
	}
}

func (s *sink) send(ctx context.Context, l *lane, lines []byte, damaged int) {
	l.sendingFrom.Store(new(time.Now()))
	defer l.sendingFrom.Store(nil)
	if s.producer.send(ctx, lines) != nil {
		return
	}
	if damaged > 0 {
		s.damaged.Add(int64(damaged))
		s.log.Warn("dropped damaged records of the spool", "records", damaged)
	}
	if err := l.Ack(); err != nil {
		s.warn("the spool cannot note what was sent, so a restart may send it again", err)
	}
}

func (s *sink) warn(message string, err error) {
	s.complain.Do(func() { s.log.Warn(message, "error", err) })
}

func (s *sink) stalled() bool {
	return slices.ContainsFunc(s.lanes, func(l *lane) bool {
		from := l.sendingFrom.Load()
		return from != nil && time.Since(*from) > stallTime
	})
}

func (s *sink) Progress() (recovered, delivered, dropped int64) {
	if s.disk != nil {
		recovered = int64(s.disk.Recovered())
	}
	return recovered, s.producer.delivered.Load(), s.producer.refused.Load() + s.damaged.Load()
}

func (s *sink) Close(ctx context.Context) (err error) {
	close(s.closing)
	for _, l := range s.lanes {
		select {
		case <-l.done:
		case <-time.After(l.grace):
		case <-ctx.Done():
		}
	}
	s.abort()
	s.producer.client.Close() // only this ends a send that is in flight
	for _, l := range s.lanes {
		<-l.done
	}
	if lost := s.memory.len(); lost > 0 {
		err = fmt.Errorf("%d clicks did not reach Kafka; a working --spool would have kept them", lost)
	}
	if s.disk != nil {
		err = errors.Join(err, s.disk.Close())
	}
	return err
}
