package spool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const smallLimit = 8 << 10

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string, limit int64) *Spool {
	t.Helper()
	s, err := Open(dir, limit)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// crash lets go of the files, and tidies nothing.
func (s *Spool) crash() {
	s.seal()
	_, _ = s.cursor.Close(), s.lock.Close()
	s.segments = nil
}

func numbered(first, end int) (lines string) {
	for i := first; i < end; i++ {
		lines += fmt.Sprintf("{\"n\":%04d}\n", i)
	}
	return lines
}

func add(t testing.TB, s *Spool, lines string) {
	t.Helper()
	if stored, err := s.Append([]byte(lines)); err != nil || stored != len(lines) {
		t.Fatalf("stored %d of %d bytes: %v", stored, len(lines), err)
	}
}

func drain(t testing.TB, s *Spool) (all string, allDamaged int) {
	t.Helper()
	for {
		lines, damaged, err := s.Peek()
		must(t, err)
		if len(lines) == 0 && damaged == 0 {
			return all, allDamaged
		}
		all, allDamaged = all+string(lines), allDamaged+damaged
		must(t, s.Ack())
	}
}

func wantDrained(t *testing.T, s *Spool, want string, wantDamaged int) {
	t.Helper()
	if got, damaged := drain(t, s); got != want || damaged != wantDamaged {
		t.Fatalf("got %d damaged and\n%s\nwant %d damaged and\n%s", damaged, got, wantDamaged, want)
	}
}

func segmentBytes(t *testing.T, dir string) (all []byte) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "0*"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		all = append(all, data...)
	}
	return all
}

func TestCrashRepeatsOnlyWhatWasNotAcknowledged(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, smallLimit)
	add(t, s, numbered(0, 10))
	wantDrained(t, s, numbered(0, 10), 0)
	add(t, s, numbered(10, 200))
	_, _, _ = s.Peek()
	s.crash()

	s = open(t, dir, smallLimit)
	if s.Recovered() != 190 {
		t.Errorf("recovered %d", s.Recovered())
	}
	add(t, s, numbered(200, 210))
	wantDrained(t, s, numbered(10, 210), 0)
	must(t, s.Close())
	if left := segmentBytes(t, dir); len(left) > 0 {
		t.Errorf("left behind: %s", left)
	}

	// The cursor now names a segment that is gone, and must not hide a new one.
	s = open(t, dir, smallLimit)
	add(t, s, numbered(0, 3))
	s.crash()
	wantDrained(t, open(t, dir, smallLimit), numbered(0, 3), 0)
}

func TestLimitHoldsAndSpaceComesBack(t *testing.T) {
	dir := t.TempDir()
	s, lines := open(t, dir, smallLimit), numbered(0, 1000)
	for range 3 {
		stored, err := s.Append([]byte(lines))
		if size := len(segmentBytes(t, dir)); !errors.Is(err, ErrFull) || size > smallLimit || size < smallLimit-20 {
			t.Fatalf("%d bytes on disk, error %v", size, err)
		}
		wantDrained(t, s, lines[:stored], 0)
	}
}

func TestTornRecordCostsItselfAlone(t *testing.T) {
	whole := appendRecord(appendRecord(nil, []byte(numbered(0, 1))), []byte(numbered(1, 2)))
	for end := len(whole)/2 + 1; end < len(whole)-1; end++ {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, segmentName(1)), whole[:end], 0o600))
		s := open(t, dir, smallLimit)
		add(t, s, numbered(2, 3))
		wantDrained(t, s, numbered(0, 1)+numbered(2, 3), 1)
	}
}

func TestDamageInTheMiddleCostsOneRecord(t *testing.T) {
	for name, damage := range map[string]string{"a wrong digit": "7777", "more than a chunk": strings.Repeat("\x00", chunkBytes+10)} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := open(t, dir, smallLimit)
			add(t, s, numbered(0, 3))
			s.crash()
			damaged := bytes.Replace(segmentBytes(t, dir), []byte(":0001"), []byte(":"+damage), 1)
			must(t, os.WriteFile(filepath.Join(dir, segmentName(1)), damaged, 0o600))
			wantDrained(t, open(t, dir, smallLimit), numbered(0, 1)+numbered(2, 3), 1)
		})
	}
}

func TestRemovedSegmentIsCounted(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, smallLimit)
	add(t, s, numbered(0, 5))
	must(t, os.Remove(filepath.Join(dir, segmentName(1))))
	wantDrained(t, s, "", 5)
	add(t, s, numbered(5, 6))
	wantDrained(t, s, numbered(5, 6), 0)
}

func TestFailedWriteLeavesTheRestWhole(t *testing.T) {
	s := open(t, t.TempDir(), smallLimit)
	add(t, s, numbered(0, 2))
	must(t, s.active.Close())
	if stored, err := s.Append([]byte(numbered(2, 4))); stored != 0 || err == nil || errors.Is(err, ErrFull) {
		t.Fatalf("stored %d, error %v", stored, err)
	}
	add(t, s, numbered(4, 6))
	wantDrained(t, s, numbered(0, 2)+numbered(4, 6), 0)
}

func TestRefusals(t *testing.T) {
	shared, newer := t.TempDir(), t.TempDir()
	open(t, shared, smallLimit)
	must(t, os.WriteFile(filepath.Join(newer, "0000000000000001.v2"), nil, 0o600))
	for dir, want := range map[string]string{shared: "in use", newer: "newer Turnout"} {
		if _, err := Open(dir, smallLimit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// testdata/v1 stands for spools in the field, and must never be written anew. Its
// first record is acknowledged and its last is torn.
func TestReadsAndWritesVersion1(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	wantDrained(t, open(t, dir, smallLimit), numbered(1, 4), 1)

	dir = t.TempDir()
	add(t, open(t, dir, smallLimit), numbered(0, 4))
	if got, golden := segmentBytes(t, dir), segmentBytes(t, "testdata/v1"); len(got) == 0 ||
		!bytes.HasPrefix(golden, got) {
		t.Errorf("wrote\n%s\nwant the start of\n%s", got, golden)
	}
}

func FuzzReader(f *testing.F) {
	record := appendRecord(nil, []byte("text"))
	f.Add(bytes.Repeat(record, 3), position{1, int64(len(record))}.record())
	f.Add(append(record[:len(record):len(record)], "\n\n00000000 \n0123"...), []byte("cursor"))
	f.Add(record, position{1, 3}.record())
	f.Add(record, position{1, -3}.record())
	f.Add(record, position{9, 1 << 40}.record())
	f.Fuzz(func(t *testing.T, segment, cursor []byte) {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, segmentName(1)), segment, 0o600))
		must(t, os.WriteFile(filepath.Join(dir, cursorName), cursor, 0o600))
		s := open(t, dir, 1<<30)
		add(t, s, "new\n")
		all, damaged := drain(t, s)
		old, found := strings.CutSuffix(all, "new\n")
		if !found || strings.Count(old, "\n")+damaged != s.Recovered() {
			t.Fatalf("recovered %d, but read %q and %d damaged", s.Recovered(), all, damaged)
		}
		for line := range strings.Lines(old) {
			if !bytes.Contains(segment, bytes.TrimSuffix(appendRecord(nil, []byte(line)), newline)) {
				t.Fatalf("%q was never written", line)
			}
		}
	})
}
