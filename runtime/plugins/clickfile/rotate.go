package clickfile

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/internal/base/diskroom"
)

// rotator renames a click file that has grown large. In the background, it then
// compresses the earlier ones and deletes those past the number to keep.
type rotator struct {
	path string
	// size is that at which the file is rotated, and keep how many are kept. 0 is no limit.
	size int64
	keep uint

	log      *slog.Logger
	complain rate.Sometimes
	// tidying lets one tidy run at a time.
	tidying    sync.Mutex
	background sync.WaitGroup
}

// rotateIfLarge reports whether it moved the file. If that fails, the file grows on.
func (r *rotator) rotateIfLarge(ctx context.Context, file os.FileInfo) bool {
	if r.size == 0 || file.Size() < r.size {
		return false
	}
	// Moving a symbolic link would send clicks to another disk than the one that was chosen.
	if own, err := os.Lstat(r.path); err != nil || !own.Mode().IsRegular() {
		return false
	}
	rotated := clicklog.RotatedName(r.path, time.Now())
	if err := os.Rename(r.path, rotated); err != nil {
		r.complain.Do(func() { r.log.Warn("the click file cannot be rotated, so it keeps growing", "error", err) })
		return false
	}
	r.log.Info("rotated the click file", "to", rotated)
	r.background.Go(func() {
		if err := r.tidy(ctx); err != nil && ctx.Err() == nil {
			r.log.Warn("old click files could not be compressed or deleted", "error", err)
		}
	})
	return true
}

// tidy leaves the newest file plain, since a second server may still write one batch to it.
func (r *rotator) tidy(ctx context.Context) error {
	r.tidying.Lock()
	defer r.tidying.Unlock()
	names, err := clicklog.Rotated(r.path)
	if err != nil {
		return err
	}
	for ; r.keep > 0 && uint(len(names)) > r.keep; names = names[1:] {
		if err := os.Remove(names[0]); err != nil {
			return err
		}
		r.log.Warn("deleted the oldest clicks, as --clicks-keep asks", "file", names[0])
	}
	for _, name := range names[:max(len(names)-1, 0)] {
		if !strings.HasSuffix(name, clicklog.Gzipped) {
			err = errors.Join(err, compress(ctx, name))
		}
	}
	return err
}

// partialPrefix starts the name of a gzipped copy that is not yet whole.
const partialPrefix = ".compressing-"

// removePartialCopies removes what a crash left. If another process is at work on one,
// it fails, keeps the plain file, and tries again at its next rotation.
func removePartialCopies(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partialPrefix) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// roomyFile is a file that stops growing where click files do.
type roomyFile struct{ *os.File }

func (f roomyFile) Write(p []byte) (int, error) {
	if err := diskroom.Check(f.Name(), int64(len(p))); err != nil {
		return 0, err
	}
	return f.File.Write(p)
}

// compress replaces a file by its gzipped copy, once that is whole and on the disk.
func compress(ctx context.Context, name string) error {
	plain, err := os.Open(name) //nolint:gosec // the user names the file
	if err != nil {
		return err
	}
	defer plain.Close()
	defer context.AfterFunc(ctx, func() { _ = plain.Close() })() // ends the copy

	partial, err := os.CreateTemp(filepath.Dir(name), partialPrefix+"*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name()) // it is gone if all went well
	buffered := bufio.NewWriterSize(roomyFile{partial}, 1<<20)
	zipped := gzip.NewWriter(buffered)
	_, err = io.Copy(zipped, plain)
	err = errors.Join(err, zipped.Close(), buffered.Flush(), partial.Chmod(fileMode), partial.Sync(), partial.Close())
	if err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), name+clicklog.Gzipped); err != nil {
		return err
	}
	_ = plain.Close() // Windows removes no open file
	return os.Remove(name)
}
