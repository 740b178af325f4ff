package spool

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// leftoverCheck is how soon a process finds what a stopped one has left.
const leftoverCheck = time.Second

// OpenFree opens the first of the spools prefix1, prefix2 and so on that no other process has open.
func OpenFree(prefix string, limit int64) (*Spool, error) {
	for number := 1; ; number++ {
		if s, err := Open(prefix+strconv.Itoa(number), limit); !errors.Is(err, ErrInUse) {
			return s, err
		}
	}
}

// SendLeftovers sends what stopped processes have left in the other spools of a prefix, until ctx ends.
func SendLeftovers(ctx context.Context, prefix string, send func(context.Context, []byte) error, log *slog.Logger) {
	for ctx.Err() == nil {
		folders, _ := os.ReadDir(filepath.Dir(prefix)) // OpenFree has made it
		for _, folder := range folders {
			dir := filepath.Join(filepath.Dir(prefix), folder.Name())
			if !strings.HasPrefix(folder.Name(), filepath.Base(prefix)) || !hasSegments(dir) {
				continue
			}
			if left, err := Open(dir, 0); err == nil {
				log.Info("sending the clicks that another process left in its spool", "clicks", left.Recovered())
				if err := errors.Join(left.sendAll(ctx, send), left.Close()); err != nil && ctx.Err() == nil {
					log.Warn("a spool cannot be emptied", "error", err)
				}
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(leftoverCheck):
		}
	}
}

func hasSegments(dir string) bool {
	files, _ := os.ReadDir(dir) // a folder that cannot be listed cannot be sent
	return slices.ContainsFunc(files, func(file os.DirEntry) bool { return segmentPattern.MatchString(file.Name()) })
}

func (s *Spool) sendAll(ctx context.Context, send func(context.Context, []byte) error) error {
	for {
		lines, damaged, err := s.Peek()
		if err != nil || len(lines) == 0 && damaged == 0 {
			return err
		}
		if err := send(ctx, lines); err != nil {
			return err
		}
		if err := s.Ack(); err != nil {
			return err
		}
	}
}
