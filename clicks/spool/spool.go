// Package spool is a bounded queue of lines on disk that outlives its process.
//
// A line is handed out until it is acknowledged, so a crash can repeat lines but
// not lose them, and damage costs only the records that it touches.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/gofrs/flock"
)

// ErrInUse says that a spool is open elsewhere.
var ErrInUse = errors.New("is in use by another process")

// Spool serves one goroutine that appends and one that reads.
type Spool struct {
	dir       string
	limit     int64
	lock      *flock.Flock
	cursor    *os.File
	recovered int

	mu       sync.Mutex
	segments []*segment // oldest first
	size     int64      // of all segments
	last     int64      // the highest segment number ever used
	active   *os.File   // the last segment, while it takes appends
	encoded  []byte

	peeked       struct{ bytes, records int64 }
	chunk, lines []byte
}

type segment struct {
	number, size int64
	// offset is where its unacknowledged records start, and records their number.
	offset, records int64
}

// Open opens the spool in dir, making it if need be. Its segments will hold at
// most limit bytes. One process at a time can have it open.
func Open(dir string, limit int64) (*Spool, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	s := &Spool{dir: dir, limit: limit, lock: flock.New(filepath.Join(dir, lockName))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s %w; give each its own folder", dir, ErrInUse)
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Spool) load() (err error) {
	if s.cursor, err = os.OpenFile(filepath.Join(s.dir, cursorName), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	record, err := io.ReadAll(io.LimitReader(s.cursor, int64(len(position{}.record()))))
	if err != nil {
		return err
	}
	start := parsePosition(record)
	s.last = start.segment
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := segmentPattern.FindStringSubmatch(entry.Name())
		if name == nil {
			continue
		} else if name[2] != version {
			return fmt.Errorf(
				"%s was written by a newer Turnout; run that one until it has sent its clicks, or use another folder", s.dir)
		}
		number, _ := strconv.ParseInt(name[1], 10, 64) // sixteen digits fit
		seg := &segment{number: number}
		if number == start.segment {
			seg.offset = start.offset
		}
		if err := s.measure(seg); err != nil {
			return err
		}
		s.segments = append(s.segments, seg)
		s.size += seg.size
		s.last = max(s.last, number)
		s.recovered += int(seg.records)
	}
	return nil
}

// measure finds a segment's size and counts its records, a torn last one too.
func (s *Spool) measure(seg *segment) error {
	file, err := os.Open(s.path(seg))
	if err != nil {
		return err
	}
	defer file.Close()
	if seg.size, err = file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	seg.offset = min(seg.offset, seg.size)
	buffer := make([]byte, 64<<10)
	for at := seg.offset; at < seg.size; {
		read := buffer[:min(int64(len(buffer)), seg.size-at)]
		if _, err := file.ReadAt(read, at); err != nil {
			return err
		}
		seg.records += int64(bytes.Count(read, newline))
		at += int64(len(read))
		if at == seg.size && !bytes.HasSuffix(read, newline) {
			seg.records++
		}
	}
	return nil
}

func (s *Spool) path(seg *segment) string { return filepath.Join(s.dir, segmentName(seg.number)) }

// Recovered returns how many records were waiting when the spool was opened.
func (s *Spool) Recovered() int { return s.recovered }

// Close releases the spool. What was not acknowledged stays in it.
func (s *Spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seal()
	return errors.Join(s.removeFinished(), s.cursor.Close(), s.lock.Close())
}
