package spool

import (
	"bytes"
	"errors"
	"os"

	"github.com/turnout-edge/turnout/internal/base/diskroom"
)

// ErrFull says that the spool has reached its limit.
var ErrFull = errors.New("the spool is full")

// segmentBytes is the size at which a segment is closed. Disk space is freed a whole segment at a time.
func (s *Spool) segmentBytes() int64 { return min(s.limit/8, 16<<20) }

// Append stores lines, and returns how many of their bytes are safely on disk:
// always whole lines, and all of them unless there is an error.
func (s *Spool) Append(lines []byte) (stored int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for stored < len(lines) {
		room := s.segmentBytes()
		if s.active != nil {
			room -= s.segments[len(s.segments)-1].size
		}
		taken, records := s.encode(lines[stored:], room)
		if records == 0 {
			return stored, ErrFull
		}
		if err := diskroom.Check(s.lock.Path(), int64(len(s.encoded))); err != nil {
			return stored, err
		}
		if err := s.write(records); err != nil {
			return stored, err
		}
		stored += taken
		if int64(len(s.encoded)) >= room {
			s.seal()
		}
	}
	return stored, nil
}

// encode makes records of lines until they fill room, or would pass the limit.
func (s *Spool) encode(lines []byte, room int64) (taken int, records int64) {
	s.encoded = s.encoded[:0]
	for line := range bytes.Lines(lines) {
		if s.size+int64(len(s.encoded)+overhead+len(line)) > s.limit {
			break
		}
		s.encoded = appendRecord(s.encoded, line)
		taken += len(line)
		records++
		if int64(len(s.encoded)) >= room {
			break
		}
	}
	return taken, records
}

// write appends s.encoded, which holds that many records, to the active segment and syncs it.
func (s *Spool) write(records int64) error {
	if s.active == nil {
		if err := s.startSegment(); err != nil {
			return err
		}
	}
	seg := s.segments[len(s.segments)-1]
	_, err := s.active.Write(s.encoded)
	if err == nil {
		err = s.active.Sync()
	}
	if err != nil {
		// Take back the partial write. If that fails too, the next process repeats a few lines at worst.
		_ = s.active.Truncate(seg.size)
		s.seal()
		if seg.size == 0 {
			_ = os.Remove(s.path(seg))
			s.segments = s.segments[:len(s.segments)-1]
		}
		return err
	}
	written := int64(len(s.encoded))
	seg.size += written
	seg.records += records
	s.size += written
	return nil
}

// startSegment never reopens an old segment, so nothing follows a torn record.
func (s *Spool) startSegment() error {
	s.last++
	seg := &segment{number: s.last}
	file, err := os.OpenFile(s.path(seg), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	s.active = file
	s.segments = append(s.segments, seg)
	if dir, err := os.Open(s.dir); err == nil {
		_ = dir.Sync() // keeps the new name through a power cut; Windows cannot do it
		_ = dir.Close()
	}
	return nil
}

// seal closes the active segment, so that the next append starts a new one.
func (s *Spool) seal() {
	if s.active != nil {
		_ = s.active.Close() // every write to it has been synced
		s.active = nil
	}
}
