// Package clickfile writes clicks as JSON lines, to a file or to standard output.
package clickfile

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/internal/base/diskroom"
	"github.com/turnout-edge/turnout/runtime"
)

const (
	// fileMode lets log shippers read by group.
	fileMode        = 0o640
	defaultRotation = 1 << 30
	leastRotation   = 64 << 10
)

type plugin struct {
	// rotation is nil unless --clicks-rotate is given.
	rotation *int64
	keep     uint
}

// Plugin returns the sink behind --clicks file:PATH.
func Plugin() runtime.Plugin {
	p := &plugin{}
	return runtime.Plugin{Name: "file", Flags: p.flags, Sink: p.open}
}

func (p *plugin) flags(flags *flag.FlagSet) {
	flags.Func("clicks-rotate",
		"start a new click file at this `SIZE`, or 0 for never (default 1GiB for clicks.jsonl, else 0)", p.setRotation)
	flags.UintVar(&p.keep, "clicks-keep", 0, "delete all but the newest `N` rotated click files; 0 keeps them all")
}

func (p *plugin) setRotation(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size != 0 && size < leastRotation || size > math.MaxInt64 {
		return errors.New("write a size of 64KiB or more, such as 500MB or 2GiB, or 0 for never")
	}
	p.rotation = new(int64(size))
	return nil
}

// rotationOf leaves alone, unless asked, a file that the user chose and may have plans for.
func (p *plugin) rotationOf(path string) int64 {
	switch {
	case p.rotation != nil:
		return *p.rotation
	case path == clicklog.DefaultFile:
		return defaultRotation
	}
	return 0
}

func (p *plugin) open(_ context.Context, host *runtime.Host, path string) (clicks.Sink, error) {
	if path == "" {
		return nil, fmt.Errorf("%w: name the file, as in file:clicks.jsonl", runtime.ErrUsage)
	}
	sink := &fileSink{path: path, rotator: &rotator{
		path:     path,
		size:     p.rotationOf(path),
		keep:     p.keep,
		log:      host.Log,
		complain: rate.Sometimes{Interval: time.Hour},
	}}
	if p.keep > 0 && sink.rotator.size == 0 {
		host.Log.Warn("--clicks-keep does nothing without --clicks-rotate", "file", path)
	}
	host.OnReload(func() { sink.reopen.Store(true) })
	if err := sink.open(); err != nil {
		return nil, fmt.Errorf("%w; choose another file, or --clicks none", err)
	}
	removePartialCopies(filepath.Dir(path))
	sink.closed, sink.markClosed = context.WithCancel(context.Background())
	return sink, nil
}

// StdoutPlugin returns the sink behind --clicks stdout.
func StdoutPlugin() runtime.Plugin {
	return runtime.Plugin{
		Name: "stdout",
		Sink: func(_ context.Context, host *runtime.Host, target string) (clicks.Sink, error) {
			if target != "" {
				return nil, fmt.Errorf("%w: stdout takes no target", runtime.ErrUsage)
			}
			return &stream{out: host.Stdout}, nil
		},
	}
}

// stream writes lines. A line that a full disk tore is ended before the next,
// so that it costs one click and not two.
type stream struct {
	out  io.Writer
	torn bool
}

func (s *stream) Write(_ context.Context, batch clicks.Batch) (int, error) {
	if s.torn {
		if _, err := io.WriteString(s.out, "\n"); err != nil {
			return 0, err
		}
	}
	n, err := s.out.Write(batch)
	s.torn = n > 0 && batch[n-1] != '\n'
	return batch[:n].Len(), err
}

func (*stream) Close(context.Context) error { return nil }

// fileSink follows its path: once the file is moved, by its rotator or by logrotate,
// it starts a new one.
type fileSink struct {
	stream
	path   string
	file   *os.File
	info   os.FileInfo
	reopen atomic.Bool

	rotator *rotator
	// closed ends the rotator's work in the background. The next rotation takes it up again.
	closed     context.Context
	markClosed context.CancelFunc
}

func (s *fileSink) open() error {
	file, err := os.OpenFile(s.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	last := []byte{'\n'}
	if info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1) // if this fails, the line is taken as whole
	}
	if s.file != nil {
		_ = s.file.Close() // every write to it has reported its own result
	}
	s.file = file
	s.info = info
	s.stream = stream{out: file, torn: last[0] != '\n'}
	return nil
}

func (s *fileSink) Write(ctx context.Context, batch clicks.Batch) (int, error) {
	now, err := os.Stat(s.path)
	moved := err != nil || !os.SameFile(now, s.info) || s.rotator.rotateIfLarge(s.closed, now)
	if s.reopen.Swap(false) || moved {
		if err := s.open(); err != nil {
			return 0, err
		}
	}
	if s.info.Mode().IsRegular() {
		if err := diskroom.Check(s.path, int64(len(batch))); err != nil {
			return 0, err
		}
	}
	return s.stream.Write(ctx, batch)
}

func (s *fileSink) Close(context.Context) error {
	s.markClosed()
	s.rotator.background.Wait()
	return s.file.Close()
}
