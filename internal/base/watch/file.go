package watch

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"
)

// How long a changed file must stay still before it counts as finished.
const (
	settleWait = 100 * time.Millisecond
	// StillWait is for a file whose writer may only be pausing. It outlasts a stall of 2 seconds.
	StillWait = 2500 * time.Millisecond
)

const (
	// endingBytes is the least of a file's end that is remembered, to tell later whether it is gone.
	endingBytes = 64
	// searchedBytes bounds the search for a file's old ending, back from its new end.
	searchedBytes = 4 << 20
)

// writer is what is known of whoever last changed a file.
type writer int

const (
	writerUnknown writer = iota
	writerOpen
	writerClosed
	writerRenamed
)

// file is the state of one watched file. A nil FileInfo stands for no file.
type file struct {
	name string
	// told is the last version that the watcher's owner was told of.
	told version
	// postponed is set if the owner wants to be told of it again once it is still.
	postponed bool
	// usedEnding is the ending of the last version that existed and that the owner took.
	usedEnding []byte

	// seen is the file at the last poll, which was first seen at seenAt. It is the
	// last of sightings different ones since told.
	seen      os.FileInfo
	seenAt    time.Time
	sightings int

	// entry is where the kernel's events name the file. It is zero until looked up.
	entry folderEntry
}

// version is a file as it was at one time.
type version struct {
	info os.FileInfo
	// target is where symbolic links led.
	target string
	ending []byte
	// digest is of the content. It is 0 for the first version, which needs no confirming.
	digest               uint64
	open, confirmed, cut bool
}

// folderEntry is a name in a folder that the kernel watches.
type folderEntry struct {
	folder int
	name   string
}

func (f *file) see(info os.FileInfo) {
	if sameVersion(info, f.seen) {
		return
	}
	if !os.SameFile(info, f.seen) {
		f.entry = folderEntry{} // a symbolic link may now lead elsewhere
	}
	f.seen = info
	f.seenAt = time.Now()
	f.sightings++
	f.postponed = false
}

// inspect returns the version that was last seen, without its digest.
func (f *file) inspect() version {
	tail := f.readEnd(searchedBytes)
	v := version{info: f.seen, ending: endingOf(tail)}
	v.target, _ = filepath.EvalSymlinks(f.name) // it is "" for no file
	v.cut = f.seen != nil && endsLine(f.usedEnding) && !endsLine(tail) &&
		!bytes.Contains(tail, bytes.TrimSpace(f.usedEnding))
	return v
}

// endingOf returns an end of the text that is found nowhere else in it. A generator may end all its links alike.
func endingOf(text []byte) []byte {
	for length := endingBytes; ; length *= 2 {
		ending := text[max(len(text)-length, 0):]
		trimmed := bytes.TrimSpace(ending)
		if length >= len(text) || bytes.Index(text, trimmed) >= len(text)-length {
			return bytes.Clone(ending)
		}
	}
}

// inspectAgain is for a file that may have been unreadable when it was told of.
func (f *file) inspectAgain() {
	if f != nil && sameVersion(f.seen, f.told.info) {
		now := f.inspect()
		f.told.ending = now.ending
		f.told.cut = now.cut
	}
}

// tell takes the version that was last seen as the one that the owner is told of.
func (f *file) tell(w writer) {
	before := f.told
	if !sameVersion(f.seen, before.info) {
		f.told = f.inspect()
		f.told.digest = f.digest()
		f.told.confirmed = f.seen != nil && (f.wasMovedIn(w, before) || f.told.repeats(before))
	}
	f.told.open = w == writerOpen
	f.postponed = false
	f.sightings = 0
}

// wasMovedIn reports whether the file was renamed or symlinked into place. Without
// word from the kernel, that is taken to be so of another file that came all at once.
func (f *file) wasMovedIn(w writer, before version) bool {
	switch {
	case w == writerRenamed:
		return true
	case before.info == nil:
		link, err := os.Lstat(f.name)
		return err == nil && link.Mode()&os.ModeSymlink != 0 && w == writerUnknown
	case f.told.target != before.target:
		return true
	}
	return w == writerUnknown && f.sightings == 1 && !os.SameFile(f.seen, before.info) && !f.told.cut
}

// repeats reports whether a content was saved again, or was confirmed and has only a new mode.
func (v version) repeats(before version) bool {
	if before.info == nil || before.open || v.digest != before.digest {
		return false
	}
	return before.confirmed || !v.info.ModTime().Equal(before.info.ModTime())
}

// finished reports whether the changed file has been still for long enough.
func (f *file) finished(w writer) bool {
	still := time.Since(f.seenAt)
	if w == writerOpen || f.postponed || w == writerUnknown && f.mayBeHalfway() {
		return still >= StillWait
	}
	return still >= settleWait
}

// mayBeHalfway guesses from the text alone whether a writer is still at work.
func (f *file) mayBeHalfway() bool {
	if f.seen == nil {
		return false
	}
	tail := f.readEnd(searchedBytes)
	ending := f.told.ending
	lostNewline := !endsLine(tail) && (f.told.info == nil || endsLine(ending))
	if !os.SameFile(f.seen, f.told.info) {
		return lostNewline // it is new, or was most likely renamed into place, so its size says nothing
	}
	return !bytes.Contains(tail, bytes.TrimSpace(ending)) && (lostNewline || f.seen.Size() < f.told.info.Size())
}

func endsLine(text []byte) bool { return bytes.HasSuffix(text, []byte("\n")) }

// open returns nil if the file cannot be read. Whoever loads it reports why.
func (f *file) open() *os.File {
	if f.seen == nil || !f.seen.Mode().IsRegular() { // opening a pipe could block
		return nil
	}
	opened, _ := os.Open(f.name)
	return opened
}

// readEnd returns up to limit of the file's last bytes.
func (f *file) readEnd(limit int64) []byte {
	opened := f.open()
	if opened == nil {
		return nil
	}
	defer opened.Close()
	end, _ := io.ReadAll(io.NewSectionReader(opened, max(f.seen.Size()-limit, 0), limit))
	return end
}

func (f *file) digest() uint64 {
	hash := xxhash.New()
	if opened := f.open(); opened != nil {
		defer opened.Close()
		_, _ = io.Copy(hash, opened)
	}
	return hash.Sum64()
}

func stat(name string) os.FileInfo {
	info, err := os.Stat(name)
	if err != nil {
		return nil
	}
	return info
}

func sameVersion(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
