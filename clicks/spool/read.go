package spool

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// chunkBytes bounds what Peek returns, and so what a crash can repeat.
const chunkBytes = 4 << 20

// Peek returns the oldest lines, valid until the next Peek, and how many records
// among them were damaged. If there are neither, the spool is empty.
func (s *Spool) Peek() (lines []byte, damaged int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peeked.bytes, s.peeked.records = 0, 0
	if err := s.removeFinished(); err != nil || len(s.segments) == 0 {
		return nil, 0, err
	}
	seg := s.segments[0]
	chunk, err := s.readChunk(seg)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) {
		// Someone removed the file or cut it short.
		if len(s.segments) == 1 {
			s.seal()
		}
		s.peeked.bytes, s.peeked.records = seg.size-seg.offset, seg.records
		return nil, int(seg.records), nil
	} else if err != nil {
		return nil, 0, err
	}
	s.lines = s.lines[:0]
	s.peeked.bytes = int64(len(chunk))
	for record := range bytes.Lines(chunk) {
		s.peeked.records++
		if text, intact := parseRecord(record); intact {
			s.lines = append(append(s.lines, text...), '\n')
		} else {
			damaged++
		}
	}
	return s.lines, damaged, nil
}

// readChunk returns whole records, and at the segment's end also a torn one.
func (s *Spool) readChunk(seg *segment) ([]byte, error) {
	if seg.offset == seg.size {
		return nil, nil
	}
	file, err := os.Open(s.path(seg))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for {
		length := int(min(seg.size-seg.offset, chunkBytes))
		s.chunk = slices.Grow(s.chunk[:0], length)[:length]
		if _, err := file.ReadAt(s.chunk, seg.offset); err != nil {
			return nil, err
		}
		if seg.offset+int64(length) == seg.size {
			return s.chunk, nil
		}
		if end := bytes.LastIndexByte(s.chunk, '\n'); end >= 0 {
			return s.chunk[:end+1], nil
		}
		seg.offset += int64(length) // no record is this long; its end will count as damaged
	}
}

// Ack removes what Peek last returned. An error means only that the next process
// may see those lines again.
func (s *Spool) Ack() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.peeked.bytes == 0 {
		return nil
	}
	seg := s.segments[0]
	seg.offset += s.peeked.bytes
	seg.records -= s.peeked.records
	s.peeked.bytes, s.peeked.records = 0, 0
	_, err := s.cursor.WriteAt(position{seg.number, seg.offset}.record(), 0)
	return errors.Join(err, s.removeFinished())
}

// removeFinished deletes the segments that are fully acknowledged, except one that still takes appends.
func (s *Spool) removeFinished() error {
	for len(s.segments) > 0 {
		seg := s.segments[0]
		if seg.offset < seg.size || len(s.segments) == 1 && s.active != nil {
			break
		}
		if err := os.Remove(s.path(seg)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.segments = s.segments[1:]
		s.size -= seg.size
	}
	return nil
}
