package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/clicks/spool"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/runtime"
)

const (
	defaultSpool = "spool"
	// spoolPrefix has a character that no Kafka topic has, since those name the other folders of the spool.
	spoolPrefix = "origin@"
	// sendTimeout allows for a store that is busy with an erase.
	sendTimeout = time.Minute
)

// sender is the spool.Sender of an origin.
type sender struct {
	origin             origin.ClickSink
	log                *slog.Logger
	complain           *rate.Sometimes
	delivered, refused atomic.Int64
}

func (s *sender) Send(ctx context.Context, lines []byte) error {
	for len(lines) > 0 {
		part := clicks.Batch(lines).Cut(origin.MaxClickBytes)
		call, cancel := context.WithTimeout(ctx, sendTimeout)
		rejected, err := s.origin.StoreClicks(call, part)
		cancel()
		switch {
		case err == nil:
			s.delivered.Add(int64(part.Len() - rejected))
			s.refused.Add(int64(rejected))
			lines = lines[len(part):]
		case ctx.Err() != nil:
			return ctx.Err()
		default:
			s.complain.Do(func() { s.log.Warn("the origin is not taking clicks; they will wait", "error", err) })
			spool.Pause(ctx)
		}
	}
	return nil
}

func (s *sender) Progress() (delivered, refused int64) { return s.delivered.Load(), s.refused.Load() }

func (*sender) Close() {} // a Send ends with its context

// sink sends a process's own clicks, and beside them those that others have left.
type sink struct {
	*spool.Forwarder
	stop   context.CancelFunc
	others sync.WaitGroup
}

func (p *plugin) openSink(_ context.Context, host *runtime.Host, target string) (clicks.Sink, error) {
	if target != "" || p.clicks == nil {
		return nil, fmt.Errorf("%w: write --clicks origin, beside --origin or --api", runtime.ErrUsage)
	}
	prefix := filepath.Join(cmp.Or(host.Spool, defaultSpool), spoolPrefix)
	disk, err := spool.OpenFree(prefix, host.SpoolSize)
	if err != nil {
		return nil, fmt.Errorf("--spool: %w", err)
	}
	complain := &rate.Sometimes{Interval: time.Minute}
	ofOthers := &sender{origin: p.clicks, log: host.Log, complain: complain}
	s := &sink{Forwarder: spool.Forward(&sender{origin: p.clicks, log: host.Log, complain: complain}, disk, host.Log)}
	var running context.Context
	running, s.stop = context.WithCancel(context.Background())
	s.others.Go(func() { spool.SendLeftovers(running, prefix, ofOthers.Send, host.Log) })
	if host.LocalOrigin != nil && !slices.Contains(host.Clicks, "file:"+clicklog.DefaultFile) {
		// So that a few clicks are all there when the server is first asked, and many do not keep it out of use.
		taking, taken := context.WithTimeout(running, 20*time.Second)
		host.NotReadyWhile(func() bool { return taking.Err() == nil })
		s.others.Go(func() {
			defer taken()
			takeInFiles(running, filepath.Join(filepath.Dir(prefix), takenList), ofOthers, host.Log)
		})
	}
	host.OnReadiness(func() string {
		if s.Stalled() {
			return "the origin is not taking clicks"
		}
		return ""
	})
	return s, nil
}

func (s *sink) Close(ctx context.Context) error {
	s.stop()
	s.others.Wait()
	return s.Forwarder.Close(ctx)
}
