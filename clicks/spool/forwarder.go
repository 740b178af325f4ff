package spool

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
)

const (
	// A stopping server waits this long for the receiver: longer for clicks that
	// would be lost than for those that the next start will send.
	memoryGrace = 5 * time.Second
	spoolGrace  = 2 * time.Second
	// stallTime is how long a send may take before readiness mentions it.
	stallTime = 3 * time.Second
)

// Sender takes lines to where they are going.
type Sender interface {
	// Send returns once each line has been taken, or refused for good. It fails only if ctx ends.
	Send(ctx context.Context, lines []byte) error
	// Progress returns how many lines have been taken and refused. It must not block.
	Progress() (delivered, refused int64)
	// Close ends a Send that is under way.
	Close()
}

// Forwarder is a sink that stores every click before sending it, so that a request costs the same
// whether the receiver is there or not.
type Forwarder struct {
	sender Sender
	disk   *Spool // or nil
	memory memory
	// lanes are tried in order: the spool's if there is one, then memory's.
	lanes   []*lane
	damaged atomic.Int64

	closing  chan struct{}
	abort    context.CancelFunc
	log      *slog.Logger
	complain rate.Sometimes
}

var _ clicks.Forwarder = (*Forwarder)(nil)

// lane is a backlog with a goroutine that empties it.
type lane struct {
	backlog
	grace       time.Duration
	added, done chan struct{}
	sendingFrom atomic.Pointer[time.Time]
}

// Forward starts sending. Without a spool, clicks wait in memory.
func Forward(sender Sender, disk *Spool, log *slog.Logger) *Forwarder {
	ctx, abort := context.WithCancel(context.Background())
	s := &Forwarder{
		sender: sender, disk: disk, closing: make(chan struct{}), abort: abort,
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

func (s *Forwarder) addLane(ctx context.Context, b backlog, grace time.Duration) {
	l := &lane{backlog: b, grace: grace, added: make(chan struct{}, 1), done: make(chan struct{})}
	s.lanes = append(s.lanes, l)
	go s.forward(ctx, l)
}

// Write implements clicks.Sink.
func (s *Forwarder) Write(_ context.Context, batch clicks.Batch) (taken int, err error) {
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
		if err == nil || errors.Is(err, ErrFull) {
			break
		}
	}
	return batch[:stored].Len(), err
}

func (s *Forwarder) forward(ctx context.Context, l *lane) {
	defer close(l.done)
	for last := false; ctx.Err() == nil; {
		lines, damaged, err := l.Peek()
		switch {
		case err != nil:
			s.warn("the spool cannot be read", err)
			Pause(ctx)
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

func (s *Forwarder) send(ctx context.Context, l *lane, lines []byte, damaged int) {
	l.sendingFrom.Store(new(time.Now()))
	defer l.sendingFrom.Store(nil)
	if s.sender.Send(ctx, lines) != nil {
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

func (s *Forwarder) warn(message string, err error) {
	s.complain.Do(func() { s.log.Warn(message, "error", err) })
}

// Stalled reports whether a send has been waiting for some seconds.
func (s *Forwarder) Stalled() bool {
	return slices.ContainsFunc(s.lanes, func(l *lane) bool {
		from := l.sendingFrom.Load()
		return from != nil && time.Since(*from) > stallTime
	})
}

// Progress implements clicks.Forwarder.
func (s *Forwarder) Progress() (recovered, delivered, dropped int64) {
	if s.disk != nil {
		recovered = int64(s.disk.Recovered())
	}
	delivered, refused := s.sender.Progress()
	return recovered, delivered, refused + s.damaged.Load()
}

// Close implements clicks.Sink.
func (s *Forwarder) Close(ctx context.Context) (err error) {
	close(s.closing)
	for _, l := range s.lanes {
		select {
		case <-l.done:
		case <-time.After(l.grace):
		case <-ctx.Done():
		}
	}
	s.abort()
	s.sender.Close()
	for _, l := range s.lanes {
		<-l.done
	}
	if lost := s.memory.len(); lost > 0 {
		err = fmt.Errorf("%d clicks were not sent; a working --spool would have kept them", lost)
	}
	if s.disk != nil {
		err = errors.Join(err, s.disk.Close())
	}
	return err
}

// Pause waits before something is tried again.
func Pause(ctx context.Context) {
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
}
